"""The labs, run as a student would run them."""

import random
import re
from contextlib import contextmanager

import nbformat
import pytest
from nbclient import NotebookClient

from book.pages.labs.cells import Cell, is_heading, lab_parts
from book.pages.labs.links import notebook_path
from book.pages.labs.predictions import Prediction
from book.pages.source.page import Fence, Page, page_names
from book.project import LANGUAGES
from lab_edits import END, OTHER_EDITS, TRIES
from support import INDEX, PROJECT

PAGES = [Page.read(PROJECT, lang, name) for name in page_names(PROJECT) for lang in LANGUAGES]
LABS = [page for page in PAGES if page.is_lab]
ENGLISH = [lab for lab in LABS if lab.lang == "en"]
# These compile or start processes, so they run again only when they are edited.
SLOW = re.compile(r"torch\.compile\(|compile_checked\(|DataLoader\(")
TROUBLE = "This cell stopped|this run lacks|Skipped"


def label(page):
    return f"{page.lang}/{page.name}"


def number(lab):
    return lab.name.removeprefix("labs/")[0]


def cells_of(lab):
    return [part for part in lab_parts(lab, INDEX) if isinstance(part, Cell)]


def lab_numbered(wanted, lang):
    return next(lab for lab in LABS if (number(lab), lab.lang) == (wanted, lang))


@contextmanager
def kernel(folder):
    """A function that runs a cell and gives its text, with a mark for each figure."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}})

    def run_cell(code):
        outputs = client.execute_cell(nbformat.v4.new_code_cell(code), 0).outputs
        text = "".join(output.text for output in outputs if output.get("name") == "stdout")
        text += "".join(o.data["text/plain"] for o in outputs if "execution_count" in o)
        figures = sum("image/png" in output.get("data", {}) for output in outputs)
        return "[figure]" * figures + text.replace("\u00a0", " ")

    with client.setup_kernel():
        yield run_cell


def job(cell, printed):
    """What must be the same in every run: all of a model, and the names in a measurement."""
    if cell.output_of and not cell.output_of.needs_record:
        return printed
    return re.findall(r"^  (\w+) = ", printed, re.M), printed.count("[figure]"), bool(printed)


def items_of(lab):
    """The parts under each heading, by its first word: "L3.1", or "Write" and the like."""
    items = {}
    for part in lab_parts(lab, INDEX):
        if is_heading(part):
            tag = part.text.split()[1]
            parts = items.setdefault(tag if tag not in items else part.text, [])
        parts.append(part)
    return items


def edited(parts, edit):
    (code,) = (
        part.code
        for part in parts
        if getattr(part, "output_of", None) and part.output_of.id.endswith(f"/{edit.snippet}")
    )
    for old, new in edit.changes.items():
        assert old == END or code.count(old) == 1, (edit.snippet, old)
        code = f"{code}\n{new}" if old == END else code.replace(old, new)
    return code


def with_solution(parts):
    """A task's cell, and that cell with the solution pasted in before its last line."""
    (cell,) = (part for part in parts if getattr(part, "output_of", None))
    (solution,) = (part.body for part in parts if isinstance(part, Fence))
    starter, _, call = cell.code.rpartition("\n")
    return cell, f"{starter}\n{solution}\n{call}"


def tasks_of(lab):
    return [p for p in items_of(lab).values() if any(isinstance(part, Fence) for part in p)]


@pytest.mark.parametrize("lab", ENGLISH, ids=label)
def test_after_one_run_every_cell_follows_its_own_edits_and_no_others(lab, tmp_path):
    cells, faults = cells_of(lab), []
    quick = [cell for cell in cells if not SLOW.search(cell.code)]
    with kernel(tmp_path) as run_cell:
        first = {cell: run_cell(cell.code) for cell in cells}
        assert "| torch 2." in first[cells[0]]
        assert [cell.line for cell in cells if not cell.folded_as and not first[cell]] == []
        assert [printed for printed in first.values() if re.search(TROUBLE, printed)] == []
        for tag, parts in items_of(lab).items():
            for edit in [*TRIES.get(tag, []), *OTHER_EDITS.get(tag, [])]:
                printed = run_cell(edited(parts, edit))
                wrong = [wanted for wanted in edit.prints if not re.search(wanted, printed)]
                wrong += re.findall("|".join(filter(None, [TROUBLE, edit.stale])), printed)
                faults += [f"{tag}: {wrong} in\n{printed}"] if wrong else []
        assert not faults, "\n\n".join(faults)
        for cell, solved in map(with_solution, tasks_of(lab)):
            assert "✗" in first[cell] and "Every check passes" not in first[cell]
            assert "Every check passes" in (printed := run_cell(solved)) and "✗" not in printed
        # Neither those edits nor the loss of every other name may reach another cell.
        for cell in random.Random(0).sample(quick, len(quick)):
            run_cell(SPOIL_NAMES)
            assert job(cell, run_cell(cell.code)) == job(cell, first[cell]), cell.line


def test_every_try_box_has_its_edit():
    boxes = {
        tag
        for lab in ENGLISH
        for tag, parts in items_of(lab).items()
        if any(getattr(part, "text", "") == '!!! question "Try"' for part in parts)
    }
    assert boxes == set(TRIES) >= set(OTHER_EDITS)


@pytest.mark.parametrize(("lab", "count"), [("3", 2), ("4", 2), ("6", 8)])
def test_no_open_cell_gives_a_solution_away(lab, count):
    page = lab_numbered(lab, "en")
    solutions = [
        part.body for task in tasks_of(page) for part in task if isinstance(part, Fence)
    ]
    assert len(solutions) == count
    shown = "\n".join(cell.code for cell in cells_of(page) if not cell.folded_as)
    blocks = [block for code in solutions for block in code.split("\n\n\n")]
    assert [b for b in blocks if re.search("^(def|class) ", b, re.M) and b in shown] == []


SPOIL_NAMES = """
for _name in set(globals()) - {"lab_helpers", "get_ipython", "In", "Out"}:
    if not _name.startswith(("_", "run_")):
        globals()[_name] = None
"""


@pytest.mark.parametrize("lab", ENGLISH, ids=label)
def test_both_languages_run_the_same_code(lab):
    vietnamese = cells_of(Page.read(PROJECT, "vi", lab.name))
    ours, theirs = (
        [cell.code.partition(", said=")[0] for cell in cells[1:]]  # less the claims' sentences
        for cells in (cells_of(lab), vietnamese)
    )
    assert ours == theirs


@pytest.mark.parametrize("lab", LABS, ids=label)
def test_the_download_holds_those_cells_and_their_outputs(site, lab):
    notebook = nbformat.read(site / notebook_path(lab), as_version=4)
    nbformat.validate(notebook)
    stored = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, made in zip(stored, cells_of(lab), strict=True):
        assert cell.source.endswith(made.code)
        assert bool(cell.outputs) == bool(made.output_of)
        assert not re.search("pip install|from helpers|from book|\nif __name__", cell.source)


def test_lab_2_finishes_in_vietnamese_with_no_compiler_and_no_jit_trace(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with kernel(tmp_path) as run_cell:
        # This release's compiler wraps torch.jit.trace on first use; one without it would not.
        run_cell("import torch\ntorch.compile(abs, backend='eager')\ndel torch.jit.trace")
        printed = "".join(run_cell(cell.code) for cell in cells_of(lab_numbered("2", "vi")))
    assert "Bỏ qua: cần trình biên dịch C++" in printed
    assert "no longer has torch.jit.trace" in printed
    assert "Các con số:" in printed and "In numbers" not in printed


def test_the_loader_is_skipped_with_no_data_and_no_network(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOK_DATA", str(tmp_path / "nothing"))
    set_up, *cells = cells_of(lab_numbered("4", "en"))
    loader = [cell for cell in cells if "run_tensors_loader()" in cell.code]
    with kernel(tmp_path) as run_cell:
        printed = "".join(run_cell(cell.code) for cell in [set_up, *loader])
    assert "Skipped: Could not download" in printed
    assert "urllib" not in set_up.code


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(
    ("lab", "count"), [("1", 8), ("2", 10), ("3", 17), ("4", 16), ("5", 5)]
)
def test_a_lab_has_all_its_items_and_each_takes_a_guess_before_it_shows(lab, count, lang):
    items = items_of(lab_numbered(lab, lang))
    for tag in (f"L{lab}.{n}" for n in range(1, count + 1)):
        events = [
            p for p in items[tag] if isinstance(p, Prediction) or getattr(p, "output_of", 0)
        ]
        assert (type(events[0]), type(events[-1])) == (Prediction, Cell), tag
        assert all(p.numbers or p.options for p in events if isinstance(p, Prediction)), tag


@pytest.mark.parametrize("lab", ENGLISH, ids=label)
def test_both_languages_take_the_same_guesses(lab):
    def answers(page):
        return [
            (
                [getattr(n.answer, "arguments", n.answer) for n in p.numbers],
                len(p.options),
                p.right,
            )
            for p in lab_parts(page, INDEX)
            if isinstance(p, Prediction)
        ]

    assert answers(lab) == answers(Page.read(PROJECT, "vi", lab.name))
