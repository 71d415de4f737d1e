"""Run each notebook, or reuse its last run. Editions with the same code share one."""

import re
import time
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

from book.console import print_message
from book.errors import BookError
from book.files import cache_errors, digest, read_cached, read_text, write_cached
from book.measure.isolation import run_isolated
from book.measure.machine import OPTIONAL_PACKAGES, host_facts, installed_versions
from book.pages.labs.links import repository
from book.pages.notebooks.kernel import Execution, execute
from book.pages.source.notebook_file import NotebookFile
from book.pages.source.page import Page
from book.project import Project
from book.results.gathering import predictor_key

TIME_LIMIT = 600  # seconds, for a cell
LIBRARIES = ("torch", "numpy", "matplotlib", "ipykernel", "ipython", "mkdocs_jupyter", "nbc")
IMPORTS_THE_BOOK = re.compile(r"^\s*(from|import) book\b", re.MULTILINE)


def run_notebooks(project: Project, pages: Iterable[Page], fresh: bool) -> None:
    """Afterwards the cache has each. The first that fails stops the build."""
    notebooks = {page: page.notebook for page in pages if page.notebook and not page.slips}
    for path in (cache_path(project, n) for n in notebooks.values() if fresh):
        with cache_errors(path):
            path.unlink(missing_ok=True)
    for page, notebook in notebooks.items():
        execution_of(project, page, notebook)


def execution_of(project: Project, page: Page, notebook: NotebookFile) -> Execution:
    if not (cells := notebook.code_cells):
        return Execution()
    if fields := read_cached(path := cache_path(project, notebook)):
        return Execution(**fields)
    # On the CPU, so that the page does not depend on the builder's card.
    environment = {"CUDA_VISIBLE_DEVICES": ""}
    job, start = partial(execute, cells, TIME_LIMIT), time.perf_counter()
    done = run_isolated(page.file, job, TIME_LIMIT * len(cells) + 120, environment)
    if done.fault:
        raise BookError(page.slip(cells[len(done.outputs)].line, done.fault))
    write_cached(path, asdict(done))
    print_message(f"{page.file}: ran in {time.perf_counter() - start:.1f} s")
    return done


def uses_the_book(notebook: NotebookFile) -> bool:
    return any(IMPORTS_THE_BOOK.search(cell.code or "") for cell in notebook.cells)


def cache_path(project: Project, notebook: NotebookFile) -> Path:
    code = [(cell.code, cell.tags) for cell in notebook.code_cells]
    package = uses_the_book(notebook) and (predictor_key(), repository())
    return project.cache / "notebooks" / digest(code, surroundings_key(), package)


@cache
def surroundings_key() -> str:
    versions = installed_versions(*LIBRARIES, *OPTIONAL_PACKAGES)
    return digest(host_facts(), versions, read_text(Path(__file__).with_name("kernel.py")))
