"""A notebook as the site shows it: its text as any page's, and each cell with its outputs."""

import base64
import mimetypes
import re

from bs4 import BeautifulSoup, Tag

from book.errors import BookError
from book.files import digest
from book.measure.machine import host_facts, package_version
from book.pages.expansion import DirectiveExpander
from book.pages.labs.cells import Cell, LabPart, check_lab, is_blank
from book.pages.labs.page import cells_markdown
from book.pages.notebooks.kernel import Execution
from book.pages.source.notebook_file import NotebookFile
from book.pages.source.page import Directive, Page
from book.pages.views.markup import escape, tag
from book.pages.views.page_view import PageView
from book.pages.views.words import word

EMBEDDED = re.compile(r"data:([\w/+.-]+);base64,(.*)", re.DOTALL)


def notebook_parts(page: Page, notebook: NotebookFile) -> list[LabPart]:
    """The first is the title. A fence that is left is prose."""
    check_lab(page)
    folded = word(page.lang, "folded cell")
    cells = {
        c.line: Cell(c.line, c.code or "", folded if c.is_folded else None)
        for c in notebook.code_cells
    }
    parts: list[LabPart] = []
    for part in page.parts:
        if isinstance(part, Directive):
            with page.blame(part.line):
                raise BookError(f"a notebook takes no '{part.verb}': put the code in a cell")
        if parts or not is_blank(part):
            parts.append(cells.pop(part.line, part))
    for swallowed in cells:
        with page.blame(swallowed):
            raise BookError("a code fence in the text above this cell is never closed")
    return parts


def notebook_markdown(
    expander: DirectiveExpander, notebook: NotebookFile, execution: Execution
) -> str:
    view = expander.view
    outputs = dict(zip((c.line for c in notebook.code_cells), execution.html, strict=True))

    def below(cell: Cell) -> str:
        label = tag("div", escape(view.word("output")), class_="output-label")
        content = "".join(in_the_sites_form(output, view) for output in outputs[cell.line])
        return content and tag("div", label + content, class_="output cell-output")

    origin = view.word("notebook ran", host_facts()["cpu"], package_version("torch"))
    note = tag("p", escape(origin), class_="machine-note")
    return cells_markdown(expander, notebook_parts(view.page, notebook), below, note)


def in_the_sites_form(output: str, view: PageView) -> str:
    soup = BeautifulSoup(output, "html.parser")
    if soup.select("script, iframe, link, [src^=http], [src^='//']"):
        raise BookError(
            "its output needs a script or another host, which no page may: "
            "show text, a table or an image"
        )
    for formula in soup.select(".jp-RenderedLatex"):
        return tag(
            "div", rf"\[{escape(formula.text.strip().strip('$'))}\]", class_="arithmatex"
        )
    for printed in soup.select(".jp-RenderedText pre"):
        return tag("pre", tag("samp", escape(printed.text.rstrip())), tabindex=0)
    for image in soup.select("img[src^='data:']"):
        move_to_a_file(image, view)
    for table in soup.select("table"):
        table.attrs = {}  # the theme styles a table that has no class
    return "".join(wrapper.decode_contents() for wrapper in soup.find_all(recursive=False))


def move_to_a_file(image: Tag, view: PageView) -> None:
    """It keeps the page light, and both editions share it."""
    if embedded := EMBEDDED.fullmatch(str(image["src"])):
        path = f"figures/{digest(embedded[2])}{mimetypes.guess_extension(embedded[1])}"
        image["src"] = view.own.link_to(path, base64.b64decode(embedded[2]))
