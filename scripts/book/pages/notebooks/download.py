"""A notebook as a reader downloads it, or opens it in Colab: with the build's outputs."""

from nbformat import from_dict, v4

from book.pages.downloads import FOLDED
from book.pages.expansion import DirectiveExpander
from book.pages.labs.cells import Cell, LabPart
from book.pages.labs.links import repository
from book.pages.labs.notebooks import Notebook
from book.pages.notebooks.kernel import Execution
from book.pages.notebooks.page import notebook_parts
from book.pages.notebooks.running import uses_the_book
from book.pages.source.notebook_file import NotebookFile

INSTALL = """import importlib.util

if not importlib.util.find_spec("book"):  # as on Colab, which keeps its own torch
    %pip install --quiet --no-deps https://github.com/{}/archive/HEAD.zip"""


class Download(Notebook):
    def __init__(
        self, expander: DirectiveExpander, notebook: NotebookFile, execution: Execution
    ) -> None:
        super().__init__(expander)
        self.notebook = notebook
        self.executed = {
            cell.line: (cell, outputs)
            for cell, outputs in zip(notebook.code_cells, execution.outputs, strict=True)
        }

    def _parts(self) -> list[LabPart]:
        return notebook_parts(self.page, self.notebook)

    def _add_cell(self, cell: Cell) -> None:
        if cell.line == min(self.executed) and uses_the_book(self.notebook) and repository():
            self.cells.append(v4.new_code_cell(INSTALL.format(repository())))
        source, outputs = self.executed[cell.line]
        metadata = {"tags": list(source.tags), **(FOLDED if source.is_folded else {})}
        self.cells.append(
            v4.new_code_cell(cell.code, metadata=metadata, outputs=from_dict(outputs))
        )
