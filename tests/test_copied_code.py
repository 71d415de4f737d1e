"""Whatever a reader can copy from the site runs: blocks, standalone files and notebooks."""

import ast
import os
import re
from functools import partial

import nbformat
import pytest
import torch
from bs4 import BeautifulSoup
from filelock import FileLock
from pytest_codeblocks import extract_from_file

from book.measure.isolation import run_isolated
from book.pages.book import stage_edition
from book.pages.labs.cells import lab_parts
from book.pages.labs.links import notebook_path
from book.pages.source.page import Fence, Page, edition_url, page_names
from book.project import LANGUAGES, REFERENCE_MACHINE
from book.steps import BuildOptions, prepare_book
from support import INDEX, PROJECT, expectations, python, run_code_blocks, run_program

PAGES = [Page.read(PROJECT, lang, name) for name in page_names(PROJECT) for lang in LANGUAGES]
PRINTS, SAYS = expectations("PRINTS"), expectations("SAYS")
PLAIN_PAGES = [page for page in PAGES if not page.is_lab and not page.notebook]


def label(page):
    return f"{page.lang}/{page.name}"


@pytest.fixture(scope="session")
def expanded(site, shared_folder):
    folder = shared_folder / "expanded"
    with FileLock(shared_folder / "expanded.lock"):
        if not folder.exists():
            book, _ = prepare_book(PROJECT, BuildOptions(machine=REFERENCE_MACHINE))
            for lang in LANGUAGES:
                stage_edition(book, lang, folder / lang)
    return folder


def blocks_of(markdown):
    return [block.code for block in extract_from_file(markdown) if block.syntax == "python"]


def read_notebook(site, lab):
    return nbformat.read(site / notebook_path(lab), as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def is_solution(part):
    """pages/test_labs.py pastes each into its task."""
    return isinstance(part, Fence) and part.info == "python"


def escaped_blocks(html, tested):
    """The Python blocks that a page shows and that are not among those tested."""
    shown = BeautifulSoup(html, "html.parser").select(
        ".language-python code, .language-py code"
    )
    known = {ast.dump(ast.parse(code)) for code in tested}
    return [block.text for block in shown if ast.dump(ast.parse(block.text)) not in known]


@pytest.mark.parametrize("page", PAGES, ids=label)
def test_no_block_on_the_site_escapes_the_tests(site, expanded, page):
    if page.is_lab:
        tested = [cell.source for cell in code_cells(read_notebook(site, page))]
        tested += [part.body for part in lab_parts(page, INDEX) if is_solution(part)]
    elif page.notebook:  # the build has run them
        tested = [cell.code for cell in page.notebook.code_cells]
    else:  # the Vietnamese blocks are the ones that are run
        tested = blocks_of(expanded / LANGUAGES[0] / page.name)
    html = (site / edition_url(page.lang) / page.url / "index.html").read_text("utf-8")
    assert escaped_blocks(html, tested) == []
    assert html.count("language-python") == len(tested)


def test_the_census_catches_a_block_that_escaped():
    html = '<div class="language-python"><code>x = 1</code></div>'
    assert escaped_blocks(html, ["x = 1\n"]) == []
    assert escaped_blocks(html, ["x = 2\n"]) == ["x = 1"]


def has_code(page):
    verbs = {directive.verb for directive in page.directives()}
    return "```python" in page.source or verbs & {"listing", "code", "short"}


@pytest.mark.parametrize(
    "page",
    [p for p in PLAIN_PAGES if p.lang == LANGUAGES[0] and has_code(p)],
    ids=label,
)
def test_blocks_run_in_a_fresh_process_a_page(expanded, page):
    markdown = expanded / page.lang / page.name
    passed, output = run_isolated(
        page.name, partial(run_code_blocks, markdown), 600, os.environ
    )
    assert passed == len(blocks_of(markdown)), output


def test_a_block_that_raises_is_caught(tmp_path):
    (markdown := tmp_path / "bad.md").write_text(
        "```python\npass\n```\n\n??? x\n    ```python\n    1 / 0\n    ```\n"
    )
    passed, output = run_isolated("bad", partial(run_code_blocks, markdown), 120)
    assert passed == 1
    assert "division by zero" in output


def test_no_block_uses_a_name_that_it_does_not_define(expanded, tmp_path):
    """A lab's cells share a kernel, and pages/test_labs.py runs them in one."""
    for markdown in {expanded / LANGUAGES[0] / page.name for page in PLAIN_PAGES}:
        for number, code in enumerate(blocks_of(markdown)):
            (tmp_path / f"{markdown.parent.name}-{markdown.stem}-{number}.py").write_text(
                code, "utf-8"
            )
    (tmp_path / "control.py").write_text("def f():\n    return missing\n")
    found = python(
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--select=F821",
        "--output-format=concise",
        cwd=tmp_path,
    )
    assert [line.partition(":")[0] for line in found.stdout.splitlines() if "F821" in line] == [
        "control.py"
    ], found.stdout


def test_no_expectation_outlives_its_snippet():
    assert {name.split()[0] for name in PRINTS | SAYS} <= set(INDEX.ids)


def run_alone(site, snippet_id, folder, **environment):
    source = (site / "snippets" / f"{snippet_id}.py").read_text("utf-8")
    return run_program(source, folder, **environment)


@pytest.mark.parametrize("snippet_id", INDEX.ids)
def test_a_standalone_file_runs_in_an_empty_folder(site, results, snippet_id, tmp_path):
    printed = run_alone(site, snippet_id, tmp_path)
    snippet, spaced = INDEX[snippet_id], " ".join(printed.split())
    for text in SAYS.get(snippet_id, []):
        assert re.search(re.escape(text) + r"(?!\.?\d)", spaced), (text, printed)
    if snippet.kind == "listing":
        assert re.search(PRINTS.get(snippet_id, ""), printed), printed
        recorded = [o.record for o in results.available(snippet_id) if not o.is_earlier]
        lines = min((len(r.data["output"].splitlines()) for r in recorded), default=1)
        assert len(printed.splitlines()) >= lines > 0, printed
    elif "cpu" not in snippet.constant("DEVICES", ["cpu"]) and not torch.cuda.is_available():
        assert printed.strip().endswith("Skipped: needs a CUDA device")
    elif snippet_id == "scaling/distilgpt2" and "Skipped: " in printed:
        assert "Skipped: needs DistilGPT-2's weights: hf download" in printed
    else:
        drawing = results.available(snippet_id)[0].drawing
        for expected in [
            *(f"{name} = " for name in drawing.values),
            drawing.exhibits["en"].caption.replace("`", "")[:12],
        ]:
            assert expected in printed


@pytest.mark.parametrize(
    "snippet_id",
    [
        name
        for name in INDEX.ids
        if "require_compiler("
        in "".join(s.text for s in INDEX[name].measuring_code().statements)
        and "cpu" in INDEX[name].constant("DEVICES", ["cpu"])
    ],
)
def test_a_standalone_file_finishes_without_a_compiler(site, snippet_id, tmp_path):
    assert "Skipped: needs a" in run_alone(site, snippet_id, tmp_path, CXX="no-such-compiler")
