"""Nothing that looks like Markdown or LaTeX may survive into a page's rendered prose."""

import re
from collections.abc import Iterator

from bs4 import NavigableString, Tag

from book.pages.source.page import Page
from book.pages.source.slips import line_at, prose_of

CONTEXT = r"[^\n*_`\[<{&\\…]{0,12}"  # tells a slip from a correct use elsewhere on the page
MARKS = {
    rf"\$\$|\$[A-Za-z\\]{CONTEXT}|(?<![\w:\\])\\[A-Za-z]{{2,}}\b{CONTEXT}": "a formula stands "
    r"between two $, or between two $$ with a blank line above and below; a dollar is \$",
    r"\[\^[^\]\s]+\]": "this footnote is not defined",
    r"(?<![\w\]])\[[^\[\]\n]+\]\[[^\[\]\n^]*\]": "this link's reference is not defined",
    rf"(?<!\S)[!?]{{2,}}\+? +\w{CONTEXT}": 'a box starts a line, as !!! tip "Title"',
    r"\| *:?-{3,}:? *\|": "a table needs a blank line above it, and as many rules as headers",
    r"\{:? *[#.][A-Za-z][\w-]* *\}?": "an id or class is in braces, and ends its heading, "
    "after an ordinary space",
    rf"`{CONTEXT}": "a backtick has no partner",
    rf"<!--{CONTEXT}": "this comment is never closed with -->",
}


def prose_in(element: Tag) -> Iterator[str]:
    for child in element.children:
        if type(child) is NavigableString:
            yield str(child)
        elif isinstance(child, Tag) and child.name not in ("code", "pre", "math", "script"):
            yield from prose_in(child)


def leftovers(page: Page, rendered: Tag) -> list[str]:
    """Only what the author wrote counts: text from a record may look like anything."""
    source, shown = prose_of(page), "".join(prose_in(rendered)).replace("\u00a0", " ")
    found = [
        (line_at(source, mark.start()), f"'{mark[0].strip()}' is printed as typed: {remedy}")
        for pattern, remedy in MARKS.items()
        for mark in re.finditer(pattern, source)
        if mark[0].strip() in shown
    ]
    return [page.slip(line, remedy) for line, remedy in dict(reversed(found)).items()]
