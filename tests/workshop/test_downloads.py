"""The built pages, and the notebook and the folder as a reader gets them."""

import os
import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from book.errors import BookError
from book.pages.source.page import Page, Text, page_names
from book.pages.workshop import runtime
from book.pages.workshop.blocks import FOLDER, NOTEBOOK
from book.pages.workshop.stages import stage_page
from book.project import LANGUAGES
from book.workshop.folder import task_file
from book.workshop.tasks import BLANK, STAGES, tasks, tasks_of
from support import PROJECT, ROOT, python


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_pages_hold_every_task_in_order_and_stay_short(lang):
    for stage in STAGES:
        shown = [
            (d.verb, d.arguments[0]) for d in stage_page(PROJECT, lang, stage).directives()
        ]
        own = [("task", task.id) for task in tasks_of(stage)]
        assert shown[1:-2] == [("given", stage), *own, ("finale", stage)]
        assert (shown[0][0], shown[-2][0]) == ("result", "listing")
    names = [name for name in page_names(PROJECT) if name.startswith("workshop/")]
    parts = [part for name in names for part in Page.read(PROJECT, lang, name).parts]
    prose = " ".join(part.text for part in parts if isinstance(part, Text))
    hints = " ".join(getattr(case, lang) for task in tasks().values() for case in task.cases)
    assert len(f"{prose} {hints}".split()) <= 8000
    assert f" {len(tasks())} " in Page.read(PROJECT, lang, "workshop/index.md").source


def test_the_notebook_checks_the_readers_cells_with_no_install(site, tmp_path, monkeypatch):
    notebook = nbformat.read(site / NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    magics = [source.partition("\n")[0] for source in code]
    assert [m.split()[1] for m in magics if m.startswith("%%task")] == list(tasks())
    assert not [cell for cell in notebook.cells if re.search(r"\{\{|\?\?\? ", cell.source)]
    stub = code[magics.index("%%task row_major")]
    sources = [
        code[0],
        stub,
        stub.replace(BLANK.rstrip(), "    return 1 +* 2"),
        "%solution row_major",
        "%%task row_major\n" + tasks()["row_major"].solution,
        code[magics.index("%%finale tensors")],
    ]
    notebook.cells = [nbformat.v4.new_code_cell(source) for source in sources]
    monkeypatch.delenv("PYTHONPATH", raising=False)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    _, blank, typo, solution, right, finale = (
        "".join(output.text for output in cell.outputs) for cell in notebook.cells
    )
    assert "NotImplementedError" in blank and "Có lỗi ở dòng 4" in typo
    assert tasks()["row_major"].solution in solution and right.startswith("✓")
    assert "copied 4,000,000" in finale and "có 1 bài chạy bằng mã của bạn" in finale


def test_the_folder_fails_as_it_comes_and_passes_with_the_solutions(site, tmp_path):
    shutil.unpack_archive(site / "en" / FOLDER, tmp_path / "bài làm")
    (folder,) = (tmp_path / "bài làm").iterdir()
    alone = {"cwd": folder, "PYTHONPATH": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    first = python("-m", "pytest", "-x", **alone).stdout
    assert "1 failed" in first and "in place of `raise NotImplementedError`" in first
    for number, task in enumerate(tasks().values()):
        assert (path := folder / task_file(task)).read_text("utf-8") == task.stub
        encoding, newline = [("utf-8", "\n"), ("utf-8-sig", "\r\n")][number % 2]
        path.write_text(f"# lời giải\n{task.solution}", encoding, newline=newline)
    assert f"{len(tasks())} passed" in python("-m", "pytest", **alone).stdout
    finale = python("finale.py", "fusion", **alone, PYTHONIOENCODING="cp1252").stdout
    assert "fused: calls 1" in finale and "Every earlier task ran on your own code" in finale


def test_the_script_fetches_the_version_that_the_pages_name():
    script = (ROOT / ".ci/fetch-pyodide").read_text("utf-8")
    assert re.findall(r"pyodide@([\d.]+)", script) == [runtime.PYODIDE_VERSION]


@pytest.mark.skipif(not os.environ.get("BOOK_PYODIDE"), reason="BOOK_PYODIDE is not set")
def test_the_buttons_give_the_downloads_true_size():
    sizes = [path.stat().st_size / 1e6 for path in runtime.pyodide_paths()]
    assert (round(sum(sizes[:-1])), round(sum(sizes))) == (
        runtime.PYTHON_MB,
        runtime.WITH_NUMPY_MB,
    )


def test_a_folder_without_the_runtime_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOK_PYODIDE", str(tmp_path))
    with pytest.raises(BookError, match="lacks pyodide.mjs: fill it with .ci/fetch-pyodide"):
        runtime.local_pyodide()


@pytest.mark.parametrize(
    ("directive", "said"),
    [("task rowmajor", "row_major"), ("finale tensor", "tensors"), ("workshop all", "'all'")],
)
def test_a_wrong_name_in_a_directive_is_a_slip(small, run, directive, said):
    small.write_page("index.md", f"# Title\n\n{{{{ {directive} }}}}\n")
    printed = run("build", status=1)
    assert "index.md, line 3" in printed and said in printed
