"""Read a Jupyter notebook as one Markdown text, in which each code cell is a fence."""

import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class SourceCell:
    line: int  # its first, in the Markdown
    code: str | None  # None for text, and for an empty cell
    tags: tuple[str, ...]
    is_folded: bool


@dataclass(frozen=True)
class NotebookFile:
    markdown: str
    cells: tuple[SourceCell, ...]
    fault: str | None = None

    @property
    def code_cells(self) -> list[SourceCell]:
        return [cell for cell in self.cells if cell.code]

    def cell_number(self, line: int) -> int:
        return max(1, sum(cell.line <= line for cell in self.cells))


def read_notebook(text: str) -> NotebookFile:
    """Its stored outputs are left out: the build makes its own."""
    markdown, cells = "", []
    try:
        for cell in json.loads(text)["cells"]:
            source = "".join(cell["source"]).replace("\r\n", "\n")
            source = unicodedata.normalize("NFC", source).lstrip("\n").rstrip()
            code = source if source and cell["cell_type"] == "code" else None
            metadata = cell.get("metadata", {})
            tags = tuple(map(str, metadata.get("tags", ())))
            cells.append(SourceCell(markdown.count("\n") + 1, code, tags, is_folded(metadata)))
            shown = fenced(code) if code else with_images(source, cell.get("attachments", {}))
            markdown += f"{shown}\n\n" if shown else ""
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        fault = f"this is not a notebook of format 4 ({error!r}): save it again from Jupyter"
        return NotebookFile("", (), fault)
    return NotebookFile(markdown, tuple(cells))


def is_folded(metadata: dict[str, Any]) -> bool:
    """Jupyter and Colab each say so in their own way."""
    hidden = metadata.get("jupyter", {}).get("source_hidden")
    return bool(hidden) or metadata.get("cellView") == "form"


def fenced(code: str) -> str:
    marks = max(["``", *re.findall("`+", code)], key=len) + "`"
    return f"{marks}python\n{code}\n{marks}"


def with_images(text: str, attachments: dict[str, dict[str, Any]]) -> str:
    """An image that was pasted into the cell."""
    for name, versions in attachments.items():
        for media_type, content in versions.items():
            address = f"data:{media_type};base64,{''.join(''.join(content).split())}"
            text = text.replace(f"(attachment:{name}", f"({address}")
    return text
