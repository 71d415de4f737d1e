"""The predictor's shape: data between its steps, and torch only where it must be."""

import ast
import inspect
import re
import sys
from graphlib import TopologicalSorter

import numpy
import torch
from torch import nn

from book import explain
from book.predictor.trace import Trace
from book.project import PACKAGE
from support import python

FILES = sorted((PACKAGE / "predictor").rglob("*.py"))


def module_of(file):
    return ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{each.name}" for each in node.names))


def test_no_import_goes_in_a_circle():
    imports = {module_of(file): set(imported_by(file)) for file in FILES}
    assert imports.keys() <= set(TopologicalSorter(imports).static_order())


def test_private_names_of_torch_are_in_one_file():
    private = re.compile(r"torch[\w.]*\._(?!_)[a-zA-Z]|from torch\S* import _")
    assert [f.name for f in FILES if private.search(f.read_text("utf-8"))] == ["internals.py"]


def test_explain_is_a_plain_function():
    assert inspect.isfunction(explain)
    assert list(inspect.signature(explain).parameters)[:9] == [
        *("model", "inputs", "loss", "optimizer", "autocast", "machine", "measure"),
        *("batch_dim", "accumulate"),
    ]


def test_a_saved_trace_is_priced_without_torch(tmp_path):
    layer = nn.TransformerEncoderLayer(64, 4, batch_first=True)
    report = explain(layer, torch.ones(2, 8, 64), torch.sum, torch.optim.Adam, machine="t4")
    assert Trace.from_json(report.trace.to_json()) == report.trace
    (tmp_path / "trace.json").write_text(report.trace.to_json())
    program = f"""
import sys, pathlib, book.predictor.command, book.predictor.report
from book.predictor.hardware.catalogue import find_machine
from book.predictor.pricing.timing import seconds_of
from book.predictor.trace import Trace
trace = Trace.from_json(pathlib.Path({str(tmp_path / "trace.json")!r}).read_text())
print(round(seconds_of(trace.operations, find_machine("t4")), 9), "torch" in sys.modules)"""
    assert python("-c", program).stdout.split() == [str(round(report.seconds, 9)), "False"]


def test_the_command_needs_only_torch_and_numpy(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import torch\nbuild = lambda: (torch.nn.Linear(8, 8), torch.ones(2, 8), torch.sum)"
    )
    needed = {torch.__name__, numpy.__name__, "book", "torchgen", "functorch"}
    needed |= {"sympy", "mpmath", "networkx", "jinja2", "markupsafe", "fsspec", "filelock"}
    needed |= {"typing_extensions", "setuptools", *sys.stdlib_module_names}  # torch's own
    program = f"""
import sys
class Bare:
    def find_spec(name, path, target=None):
        if path is None and name not in {sorted(needed)} and name[0] != "_":
            return None
        specs = (finder.find_spec(name, path, target) for finder in finders)
        return next(filter(None, specs), None)
finders, sys.meta_path = sys.meta_path, [Bare]
from book.cli import main
sys.exit(main(["explain", "mine.py:build", "--train", "--machine", "t4"]))"""
    done = python("-c", program, cwd=tmp_path)
    assert done.stdout.startswith("A training step on t4"), done.stderr
