"""The table of contents, from the folders and each page's `order`."""

from collections.abc import Sequence
from typing import Any

from book.pages.source.page import Page
from book.pages.views.words import word


def navigation(pages: Sequence[Page], folder: str = "") -> list[dict[str, Any]]:
    """In the form of MkDocs's `nav`. A folder takes its title and its place from its index."""
    children: dict[str, list[Page]] = {}
    for page in pages:
        children.setdefault(page.name.removeprefix(folder).partition("/")[0], []).append(page)
    entries = []
    for name, members in children.items():
        path = folder + name
        head = next((p for p in members if p.name in (path, f"{path}/index.md")), None)
        target = members[0].name if name.endswith(".md") else navigation(members, f"{path}/")
        order = head.meta.get("order", 0) if head else 0
        title = head.title if head else name
        if path == "index.md":  # its own title is the book's, which the header already shows
            title = word(members[0].lang, "home")
        entries.append(((name != "index.md", order, name), {title: target}))
    return [entry for _, entry in sorted(entries, key=lambda pair: pair[0])]
