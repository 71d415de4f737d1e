"""A lab as the site shows it: plain Markdown, with the same cells as its notebook."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from book.pages.expansion import DirectiveExpander
from book.pages.labs.cells import Cell, LabPart, lab_parts
from book.pages.labs.links import lab_links
from book.pages.labs.predictions import Prediction, prediction_form
from book.pages.source.page import Fence, Text
from book.pages.views.markup import fence, html_block


def lab_markdown(expander: DirectiveExpander) -> str:
    view, parts = expander.view, lab_parts(expander.page, expander.index)
    first = next((part for part in parts if isinstance(part, Prediction)), None)

    def below(part: Cell | Prediction) -> str:
        if isinstance(part, Prediction):
            return prediction_form(part, view, part is first)
        if (snippet := part.output_of) is None:
            return ""
        return (
            view.listing_output(snippet) if snippet.kind == "listing" else view.result(snippet)
        )

    return cells_markdown(expander, parts, below)


def cells_markdown(
    expander: DirectiveExpander,
    parts: Sequence[LabPart],
    html_of: Callable[[Any], str],
    note: str = "",
) -> str:
    """`html_of` gives what stands below a cell, or in the place of a prediction."""
    page, lines = expander.page, []
    for part in parts:
        with page.blame(part.line):
            if isinstance(part, Text):
                lines.append(expander.inline(part.text, part.line))
            elif isinstance(part, Fence):
                lines.append(textwrap.indent(fence(part.info, part.body), part.indent))
            else:
                code = f"{cell_markdown(part)}\n\n" if isinstance(part, Cell) else ""
                html = html_of(part)
                lines.append(f"\n{code}{html and html_block(html)}\n")
    lines[0] += f"\n\n{html_block(lab_links(expander.view, page))}\n"
    return f"{page.front_matter}{chr(10).join(lines)}\n\n{note}{expander.machine_note()}\n"


def cell_markdown(cell: Cell) -> str:
    code = fence("python", cell.code)
    if cell.folded_as:
        return f'??? standalone "{cell.folded_as}"\n\n{textwrap.indent(code, "    ")}'
    return code
