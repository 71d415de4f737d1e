"""A page as a file to download, in Markdown that any viewer or assistant can read."""

import re

from book.pages.source.page import HEADING, Page, Text

LOCAL_LINK = re.compile(r"\]\(#([\w-]+)\)")


def plain_markdown(page: Page) -> str:
    """Without front matter or ids. A link to a heading takes GitHub's anchor for it."""
    anchors = {
        anchor: re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
        for _, text, anchor in page.headings()
    }
    lines = page.source.split("\n")
    for part in page.parts:
        if isinstance(part, Text):
            heading = HEADING.fullmatch(part.text)
            text = f"{heading[1]} {heading[2]}" if heading else part.text
            lines[part.line - 1] = LOCAL_LINK.sub(
                lambda m: f"](#{anchors.get(m[1], m[1])})", text
            )
    return "\n".join(lines[page.front_matter.count("\n") :]).lstrip("\n")
