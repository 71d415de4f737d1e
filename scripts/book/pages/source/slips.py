"""Slips that Markdown would swallow, leaving a wrong page and no trace of them.

Those that leave a trace in the rendered prose are found by site/leftovers.py.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from pygments.lexers import get_all_lexers

from book.pages.source.page import DIRECTIVE, HEADING, Fence, Page, Text, directives_in

Slip = tuple[int, str]
NOT_PROSE = re.compile(
    r"\\[`$<{}|]|(?P<ticks>`+)(?!`)(?:.|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)|<!--(?s:.*?)-->"
)
FORMULA = re.compile(r"\$\$.*?\$\$|\$(?!\s)[^$\n]+?(?<!\s)\$", re.DOTALL)
BLOCK = re.compile(r" *(!!!|\?\?\?\+?|===[+!]*) ")
OPENS_A_BLOCK = re.compile(BLOCK.pattern + r"| *([-*+]|\d+\.|\[\^[^\]]+\]:) ")
TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?(?<!/)>")
VOID_TAGS = {"br", "hr", "img", "input", "wbr", "source", "col", "track"}
TABLE_RULE = re.compile(r" *\|?[-: ]+\|[-:| ]*")
PYTHON = ("python", "py", "python3", "py3")
WRONG_FORMS = {
    r"\{\{|\}\}|\{%|\{ *※|※ *\}|\{\s*[a-z]+ +[\w-]+/": "write a directive on one line, in "
    "lower case, as {{ value topic/name figure }}; or put the braces between backticks",
    r"\\\(.*?\\\)": "write a formula between $ signs",
    r"^(<{7}|>{7}) ": "this is left from a merge conflict",
    r'^ *(!!!|\?\?\?\+?) +[\w-]+ +(?!"|inline\b)\S': "put the title between double quotes",
}
# These are looked for with the directives and formulas still in place.
MISPLACED = {
    r"^# .*(\{\{|\$[^$]+\$)": "a page's title is plain text: it takes no value and no formula",
    r"!\[[^\]]*\{\{": "an image's description is plain text: it takes no value",
    r"((?<![^\n]\n)^[ >]*|^ *([-*+]|\d+\.|#+|\[\^[^\]]+\]:) +)(\{\{ *claim [^}]*\}\} *)+$": "a "
    "claim goes after its sentence",
}


def blanked(pattern: re.Pattern[str], text: str, mark: str = "…") -> str:
    return pattern.sub(lambda match: mark + "\n" * match[0].count("\n"), text)


def prose_of(page: Page) -> str:
    """The page line for line, less its code, comments and escaped signs."""
    lines = [""] * (page.source.count("\n") + 1)
    for part in page.parts:
        if isinstance(part, Text):
            lines[part.line - 1] = part.text
        elif isinstance(part, Fence) and part.info == "quiz":
            body = part.body.split("\n")
            lines[part.line : part.line + len(body)] = body
    return blanked(NOT_PROSE, "\n".join(lines))


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


@lru_cache(maxsize=4096)
def slips_in(page: Page) -> list[str]:
    prose = prose_of(page)
    lines = (blanked(DIRECTIVE, line, "※") for line in prose.split("\n"))
    plain = blanked(FORMULA, "\n".join(lines))
    found = [
        (line_at(text, match.start()), remedy)
        for text, rules in [(plain, WRONG_FORMS), (prose, MISPLACED)]
        for pattern, remedy in rules.items()
        for match in re.finditer(pattern, text, re.MULTILINE)
    ]
    found += [*fence_slips(page), *nesting_slips(page), *unpaired_tags(plain)]
    found += [*repeated_names(prose), *overfull_rows(prose), *prices(prose)]
    if not any(level == 1 for level, _, _ in page.headings()):
        found.append((1, "the page has no title: start it with '# Title'"))
    return [*page.slips, *(page.slip(*slip) for slip in found)]


def fence_slips(page: Page) -> Iterator[Slip]:
    for part in page.parts:
        if isinstance(part, Text) and re.match(r" *>[> ]*(```|~~~)", part.text):
            yield part.line, "a code fence cannot stand in a quotation"
    for fence in (part for part in page.parts if isinstance(part, Fence)):
        language = fence.info.strip("{.} ").partition(" ")[0].lower()
        if fence.info in ("python", "quiz", "text", "console", ""):
            continue
        if language in PYTHON:
            yield fence.line, "write exactly `python`, or the block is never tested"
        elif language == "quiz":
            yield fence.line, "write exactly `quiz`"
        elif not any(language in names for _, names, _, _ in get_all_lexers(plugins=False)):
            yield fence.line, f"unknown language '{fence.info}': try python, console or text"


def nesting_slips(page: Page) -> Iterator[Slip]:
    """A box needs something indented under it, and an indented block something to be in."""
    above: list[tuple[int, str]] = []  # the lines that the present one may be inside
    empty_box = None
    for part in page.parts:
        text = part.text.expandtabs(4) if isinstance(part, Text) else f"{part.indent}…"
        if not text.strip():
            if empty_box and above[-1][1].lstrip().startswith("!"):
                empty_box = None  # an open box may be a title alone
            continue
        depth = len(text) - len(text.lstrip())
        if empty_box and depth < above[-1][0] + 4:
            yield empty_box, "this box is empty: indent its text by four spaces"
        above = [entry for entry in above if entry[0] < depth]
        inside = above and above[-1][0] == depth - 4 and OPENS_A_BLOCK.match(above[-1][1])
        if depth and not inside and not isinstance(part, Text):
            yield (
                part.line,
                "indent a block by four spaces under a box or list item, or not at all",
            )
        margin = above[-1][0] + 4 * bool(OPENS_A_BLOCK.match(above[-1][1])) if above else 0
        if isinstance(part, Text) and depth >= margin + 4 and directives_in(text, part.line):
            yield part.line, "text that is indented this far is code: it takes no directive"
        above.append((depth, text))
        empty_box = part.line if BLOCK.match(text) else None


def unpaired_tags(plain: str) -> Iterator[Slip]:
    tags = [tag for tag in TAG.finditer(plain) if tag[2].lower() not in VOID_TAGS]
    closed = Counter(tag[2] for tag in tags if tag[1])
    for tag in (tag for tag in tags if not tag[1]):
        closed[tag[2]] -= 1
        if closed[tag[2]] < 0:
            remedy = f"<{tag[2]}> would be read as HTML: close it, or put it between backticks"
            yield line_at(plain, tag.start()), remedy


def prices(prose: str) -> Iterator[Slip]:
    for formula in FORMULA.finditer(prose):
        if prose[formula.end() : formula.end() + 1].isdigit():
            yield line_at(prose, formula.start()), r"this makes a formula: write a price as \$5"


def repeated_names(prose: str) -> Iterator[Slip]:
    seen = set()
    for number, line in enumerate(prose.split("\n"), 1):
        heading, note = HEADING.fullmatch(line), re.match(r" *(\[\^[^\]]+\]):", line)
        if name := (heading and heading[3] and f"{{#{heading[3]}}}") or (note and note[1]):
            if name in seen:
                yield number, f"{name} is defined twice on this page: rename one"
            seen.add(name)


def overfull_rows(prose: str) -> Iterator[Slip]:
    columns = None
    for number, line in enumerate(prose.split("\n"), 1):
        cells = line.strip().removeprefix("|").removesuffix("|").count("|") + 1
        if TABLE_RULE.fullmatch(line) or not line.strip():
            columns = cells if line.strip() else None
        elif columns and cells > columns:
            yield number, r"this row has more cells than its header: write a bar as \| or \vert"
