"""Small pieces of HTML and Markdown. Text reaches a page only through `escape`."""

import re
from collections.abc import Sequence

from book.pages.source.page import CODE_SPAN

UNITS = "[kKMGT]i?B|[kMGT]?FLOP|[nµm]?s|B"
BREAKABLE = re.compile(
    CODE_SPAN + rf"|\$[^$]+\$+|\{{\{{.*?\}}\}}|(?P<gap>(?<=\d) (?=\d{{3}}\b|(?:{UNITS})\b))"
)


def escape(text: object) -> str:
    """Inert as HTML, as Markdown and as maths, and all on one line."""
    return re.sub(r"""[<>&"'`*_\[\]{}\\|$~^\n\r]""", lambda m: f"&#{ord(m[0])};", str(text))


def with_code(text: str) -> str:
    """Escaped, with `backticks` as code."""
    pieces = text.split("`")
    return "".join(
        f"<code>{escape(p)}</code>" if i % 2 else escape(p) for i, p in enumerate(pieces)
    )


def tag(name: str, content: str = "", /, **attributes: object) -> str:
    """`content` is HTML already. In an attribute's name, _ stands for -; None leaves it out."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{quote(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return (
        f"<{name}{listed}>"
        if name in ("img", "input")
        else f"<{name}{listed}>{content}</{name}>"
    )


def quote(value: object) -> str:
    """An attribute keeps the underscores inside a word, so that an id can be searched for."""
    return re.sub(r"(?<=\w)&#95;(?=\w)", "_", escape(value))


def table(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> str:
    def line(name: str, cells: Sequence[str]) -> str:
        pairs = zip(cells, numeric, strict=True)
        return tag(
            "tr", "".join(tag(name, c, class_="number" if n else None) for c, n in pairs)
        )

    body = "".join(line("td", row) for row in rows)
    return tag("table", tag("thead", line("th", header)) + tag("tbody", body))


def fence(info: str, body: str) -> str:
    marks = "`" * max([3, *(len(run) + 1 for run in re.findall(r"^\s*(`{3,})", body, re.M))])
    return f"{marks}{info}\n{body.rstrip()}\n{marks}"


def html_block(html: str) -> str:
    """Markdown takes raw HTML only at the margin, but takes a fence at any depth."""
    return fence("book-html", html)


def keep_numbers_together(markdown: str) -> str:
    """No-break spaces in 134 000 and 256 KB, so that writers can type plain ones."""
    return BREAKABLE.sub(lambda match: "\u00a0" if match["gap"] else match[0], markdown)
