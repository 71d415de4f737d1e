"""A lab as the site shows it: plain Markdown, with the same cells as its notebook."""

import textwrap

from book.pages.expansion import DirectiveExpander
from book.pages.labs.cells import Cell, lab_parts
from book.pages.labs.links import lab_links
from book.pages.labs.predictions import Prediction, prediction_form
from book.pages.source.page import Fence, Text
from book.pages.views.markup import fence, html_block
from book.pages.views.page_view import PageView


def lab_markdown(expander: DirectiveExpander) -> str:
    page, lines = expander.page, []
    parts = lab_parts(page, expander.index)
    first = next((part for part in parts if isinstance(part, Prediction)), None)
    for part in parts:
        with page.blame(part.line):
            if isinstance(part, Text):
                lines.append(expander.inline(part.text, part.line))
            elif isinstance(part, Fence):
                lines.append(textwrap.indent(fence(part.info, part.body), part.indent))
            elif isinstance(part, Prediction):
                form = prediction_form(part, expander.view, part is first)
                lines.append(f"\n{html_block(form)}\n")
            else:
                lines.append(f"\n{cell_markdown(part, expander.view)}\n")
    lines[0] += f"\n\n{html_block(lab_links(expander.view, page))}\n"
    return f"{page.front_matter}{chr(10).join(lines)}\n\n{expander.machine_note()}\n"


def cell_markdown(cell: Cell, view: PageView) -> str:
    code = fence("python", cell.code)
    if cell.folded_as:
        return f'??? standalone "{cell.folded_as}"\n\n{textwrap.indent(code, "    ")}'
    if cell.output_of is None:
        return code
    output = view.listing_output if cell.output_of.kind == "listing" else view.result
    return f"{code}\n\n{html_block(output(cell.output_of))}"
