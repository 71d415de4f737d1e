"""Trim Material's stylesheets, which every page loads, to what the built site can use.

A selector stays unless it needs a class or an attribute's value that no page has and no script
mentions. A custom property, such as an icon, stays unless nothing reads it.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from book.files import read_text, write_file

STYLESHEETS = "**/assets/stylesheets/*.min.css"
SKIPPED = {"stylesheets", "lunr", "workers"}  # those stylesheets, and scripts that see no page
DATA = {"by-machine", "models", "pyodide"}  # large scripts, which at most carry markup
WORD = re.compile(r"[\w-]+")
# Escaped quotes too, for the markup that a script carries.
ATTRIBUTE = re.compile(rb' ((?:class|dir|style|data-md-[\w-]+)=\\?"[^"]*)')
INLINE = re.compile(rb"<(?:script|style)>(.*?)</(?:script|style)>", re.DOTALL)
STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
TOKEN = re.compile(rf"""(?:{STRING}|/\*.*?\*/|url\([^"')]*\)|[^{{}};])*[{{}};]""", re.DOTALL)
PARENTHESES = re.compile(r"\([^()]*\)")
NEEDED = re.compile(r"\.([\w-]+)|\[data-md-[\w-]+=\"?([\w-]+)\"?\]")
DIRECTION = re.compile(r'\bdir=\\?"?(\w+)')


@dataclass
class Vocabulary:
    words: set[str]
    beginnings: tuple[str, ...]  # of names that a script completes
    directions: set[str]  # of writing: scripts ask for it, but only pages set it

    def __contains__(self, name: str) -> bool:
        return name in self.words or name.startswith(self.beginnings)


@lru_cache(maxsize=2048)  # after an edit, few pages have changed
def markup_and_code_in(content: bytes) -> tuple[set[bytes], set[bytes]]:
    return {*ATTRIBUTE.findall(content)}, {*INLINE.findall(content)}


def vocabulary_of(site: Path) -> Vocabulary:
    markup: set[bytes] = set()
    code: set[bytes] = set()
    for folder, subfolders, names in os.walk(site):
        subfolders[:] = [name for name in subfolders if name not in SKIPPED]
        is_data = not DATA.isdisjoint(Path(folder).relative_to(site).parts)
        for name in (name for name in names if name.endswith((".html", ".js", ".css"))):
            content = Path(folder, name).read_bytes()
            is_code = not (is_data or name.endswith(".html"))
            attributes, scripts = (set(), {content}) if is_code else markup_and_code_in(content)
            markup |= attributes
            code |= scripts
    tags = b" ".join(markup).decode(errors="replace")
    text = f"{tags} {b' '.join(code).decode(errors='replace')}"
    beginnings = re.findall(r"(?<![\w-])([a-z][\w-]*[-_])(?:\$\{|[\"'] ?\+)", text)
    return Vocabulary({*WORD.findall(text)}, tuple({*beginnings}), {*DIRECTION.findall(tags)})


def possible_selectors(selectors: str, known: Vocabulary) -> str:
    """What is in parentheses, as in `:not(.x)`, need not exist."""
    plain = re.sub(STRING, lambda found: re.sub(r"[.,()]", "_", found[0]), selectors)
    while PARENTHESES.search(plain):
        plain = PARENTHESES.sub(lambda found: " " * len(found[0]), plain)
    return ",".join(
        selectors[each.start() : each.end()]
        for each in re.finditer("[^,]+", plain)
        if all((a or b) in known for a, b in NEEDED.findall(each[0]))
        and known.directions.issuperset(DIRECTION.findall(each[0]))
    )


def possible_rules(tokens: Iterator[str], known: Vocabulary) -> list[str]:
    """Up to the end of the block that the tokens are in, and without its brace."""
    kept = []
    for token in tokens:
        text, end = token[:-1], token[-1]
        if end == "{":
            is_selector = not text.lstrip().startswith(("@", "/*")) and not text.endswith("%")
            head = possible_selectors(text, known) if is_selector else text
            if (body := possible_rules(tokens, known)) and head:
                kept += [head + "{", *body, "}"]
        elif text:
            kept.append(text + ";")
        if end == "}":
            break
    return kept


def trimmed(sheets: list[str], known: Vocabulary) -> list[str]:
    rules = [possible_rules(iter(TOKEN.findall(sheet)), known) for sheet in sheets]
    read = set(re.findall(r"var\((--[\w-]+)", "".join(map("".join, rules))))

    def is_needed(part: str) -> bool:
        name = part.partition(":")[0]
        return not name.startswith("--") or name in read or name in known

    return ["".join(filter(is_needed, parts)).replace(";}", "}") for parts in rules]


def trim_stylesheets(site: Path) -> None:
    """The editions have the same ones, and keep the same rules."""
    paths = sorted(site.glob(STYLESHEETS))
    sheets = {path.name: read_text(path) for path in paths}
    lighter = dict(zip(sheets, trimmed([*sheets.values()], vocabulary_of(site)), strict=True))
    for path in paths:
        write_file(path, lighter[path.name])
