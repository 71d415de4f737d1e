"""An edition's pages in reading order, which the build leaves in the site for `book pdf`."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from book.pages.source.page import page_url

CONTENTS_PATH = "contents.json"


@dataclass(frozen=True)
class Item:
    url: str
    title: str
    depth: int


@dataclass(frozen=True)
class Contents:
    site_url: str | None
    items: list[Item]

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def read(cls, edition: Path) -> "Contents":
        fields = json.loads((edition / CONTENTS_PATH).read_text("utf-8"))
        return cls(fields["site_url"], [Item(**item) for item in fields["items"]])


def reading_order(nav: list[dict[str, Any]], depth: int = 0) -> Iterator[Item]:
    """From MkDocs's `nav`. A folder's index stands at the folder's depth."""
    for entry in nav:
        for title, target in entry.items():
            if isinstance(target, list):
                yield from reading_order(target, depth + 1)
            else:
                yield Item(page_url(target), title, depth - target.endswith("/index.md"))


def pdf_name(lang: str) -> str:
    return f"framework-{lang}.pdf"
