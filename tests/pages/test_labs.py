"""The labs, run as a student would run them."""

import random
import re
from contextlib import contextmanager

import nbformat
import pytest
from nbclient import NotebookClient

from book.pages.labs.cells import Cell, is_heading, lab_parts
from book.pages.labs.links import notebook_path
from book.pages.source.page import Page, page_names
from book.project import LANGUAGES, Project
from book.snippets.index import index_snippets
from support import ROOT

PROJECT = Project(ROOT)
INDEX = index_snippets(PROJECT)
PAGES = [Page.read(PROJECT, lang, name) for name in page_names(PROJECT) for lang in LANGUAGES]
LABS = [page for page in PAGES if page.is_lab]
ENGLISH = [lab for lab in LABS if lab.lang == "en"]
# These compile or start processes, so they run again only once.
SLOW = re.compile(r"torch\.compile\(|compile_checked\(|DataLoader\(")
# Edits, most of them "Try" tasks: the cell, what it must then print, and the changes.
TRIES = {
    "1": [
        ("dispatch_tax", "tax_large = 1.0%", {"KERNEL_US = 100": "KERNEL_US = 1485"}),
        (
            "call_cost",
            "per_call",
            {"add_(1.0)": "add_(ONE)", "CALLS =": "ONE = torch.ones(())\nCALLS ="},
        ),
        ("overhead_law", "small_mlp = 346", {"= 2.6": "= 0.26"}),
        ("many_operations", "balance = 33 333", {"US = 15": "US = 3"}),
        ("paper_model", " 92.", {"= 32, 784": "= 4096, 784"}),
        (
            "step_operations",
            "backward_ratio = 2.00×",
            {"batch, INPUTS,": "batch, INPUTS, requires_grad=True,"},
        ),
        (
            "step_width",
            "this run lacks: '16'",
            {"4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096": "256"},
        ),
    ],
    "2": [
        (
            "graph_nodes",
            "(5, 256)",
            {"nodes()": "nodes()\nprint(read_nodes(capture_block(), torch.zeros(5, 256)))"},
        ),
        ("dead_code", "removed = 1", {"reversed(": "list("}),
        ("fusion_groups", "groups = 6", {"operator.sub, ": ""}),
        ("fusion_traffic", "32.0 MB → 4.00 MB", {"10**6": "10**6, dtype=torch.float16"}),
        ("compile_benefit", "training = 1.0", {"000, 2)": "000, 861)"}),
        ("compile_fallacy", "once_slowdown = 1.0×", {'"once": (10_000': '"once": (1_340_000'}),
    ],
    "3": [
        ("tape_entries", "dy_dx = 2.00", {"+= entry": "= entry"}),
        ("dual_numbers", "derivative = 3.9452", {"Dual(at, 1.0)": "Dual(at, 2.0)"}),
        ("mode_cost", "480", {"SHAPES = [": "SHAPES = [(20, 5), "}),
        (
            "checkpoint_segments",
            "best_segments = 4",
            {"= 36,": "= 16,", "3, 6, 12, 18, 36": "4, 8, 16"},
        ),
        ("resnet_activations", "saved = 15.", {"empty(64": "empty(181"}),
        ("large_models", "complete_7b = 56 GB", {"4 + 8": "4"}),
        ("frozen_budget", "cards_hundredth = 3", {"FROZEN_BYTES = 2": "FROZEN_BYTES = 1"}),
        ("administrative_tax", "tax = 77.1 GB", {"layer: int = 1,": "layer: int = 10,"}),
        ("batch_pitfall", "largest_batch = 14", {"hidden, scores\n": "hidden, 0\n"}),
    ],
    "4": [
        ("copy_cost", "bandwidth = ", {"4, 29": "4, 19"}),
        ("int8", "levels = 4", {"OUTLIER = 5.0": "OUTLIER = 50.0"}),
        ("pipeline_rate", "uint8_rate = 4817", {"= 1000": "= 8000", "224 * 224": "448 * 448"}),
        ("keyword_spotter", "wide_int8_flash = 999 924", {"64, 320": "64, 488"}),
    ],
    "5": [
        ("operation_log", "intensity = 0.50", {"= 64, 256": "= 1, 256"}),
        ("fake_tensors", "peak = 80.0 GB", {"optim.AdamW": "optim.SGD"}),
        ("priced_step", "gap = ", {"max(op.flops / rate,": "(op.flops / rate +"}),
        ("at_the_peak", "total = 30.6 GB", {"= 8, 1024": "= 2, 4096"}),
        ("own_network", "later_peak = 15.5 GB", {"= 64, 224": "= 299, 224"}),
    ],
}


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
        figures = sum("image/png" in output.get("data", {}) for output in outputs)
        return text.replace("\u00a0", " ") + "[figure]" * figures

    with client.setup_kernel():
        yield run_cell


def job(cell, printed):
    """What must be the same in every run: all of a model, and the names in a measurement."""
    if cell.output_of and not cell.output_of.needs_record:
        return printed
    return re.findall(r"^  (\w+) = ", printed, re.M), printed.count("[figure]"), bool(printed)


@pytest.mark.parametrize("lab", ENGLISH, ids=label)
def test_after_one_run_every_cell_does_its_own_job_in_any_order(lab, tmp_path):
    cells = cells_of(lab)
    quick = [cell for cell in cells if not SLOW.search(cell.code)]
    with kernel(tmp_path) as run_cell:
        first = {cell: run_cell(cell.code) for cell in cells}
        assert "| torch 2." in first[cells[0]]
        assert [cell.line for cell in cells if not cell.folded_as and not first[cell]] == []
        for cell in reversed(cells):
            assert job(cell, run_cell(cell.code)) == job(cell, first[cell]), cell.line
        for name, answer, edits in TRIES.get(number(lab), []):
            (code,) = (c.code for c in cells if c.output_of and c.code.endswith(f"_{name}()"))
            for old, new in edits.items():
                assert code.count(old) == 1, (name, old)
                code = code.replace(old, new)
            assert answer in run_cell(code), name
        # Neither those edits nor the loss of every other name may reach another cell.
        for cell in random.Random(0).sample(quick, len(quick)):
            run_cell(SPOIL_NAMES)
            assert job(cell, run_cell(cell.code)) == job(cell, first[cell]), cell.line


SPOIL_NAMES = """
for _name in set(globals()) - {"lab_helpers", "get_ipython", "In", "Out"}:
    if not _name.startswith(("_", "run_")):
        globals()[_name] = None
"""


@pytest.mark.parametrize("lab", ENGLISH, ids=label)
def test_both_languages_run_the_same_code(lab):
    vietnamese = cells_of(Page.read(PROJECT, "vi", lab.name))
    assert [cell.code for cell in vietnamese[1:]] == [cell.code for cell in cells_of(lab)[1:]]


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


@pytest.mark.parametrize(
    ("lab", "items"), [("1", 8), ("2", 10), ("3", 17), ("4", 16), ("5", 5)]
)
def test_a_lab_has_all_its_items_and_each_asks_before_it_shows(lab, items):
    sections = {}
    for part in lab_parts(lab_numbered(lab, "en"), INDEX):
        if is_heading(part):
            events = sections.setdefault(part.text.split()[1], [])
        elif isinstance(part, Cell):
            events += ["output"] if part.output_of else []
        elif getattr(part, "text", "").startswith("**Predict:**"):
            events.append("predict")
    openings = {tag: (e[0], e[-1]) for tag, e in sections.items() if tag.startswith(f"L{lab}.")}
    assert openings == {f"L{lab}.{n}": ("predict", "output") for n in range(1, items + 1)}
