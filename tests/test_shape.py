"""The folders tell the way of the data, and nothing imports against it."""

import ast

import pytest

from book.project import PACKAGE
from support import INDEX, python

BASICS = {"console", "errors", "files", "garbage", "project", "workshop"}
STEPS = ["snippets", "measure", "records", "results", "pages", "site", "pdf"]


def imported_by(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize("step", [*STEPS, "predictor"])
def test_a_step_imports_only_earlier_steps_and_only_site_knows_mkdocs(step):
    earlier = STEPS[: STEPS.index(step)] if step in STEPS else []
    imports = list(imported_by(step))
    assert {name[1] for name in imports if name[0] == "book"} <= {
        *BASICS,
        *earlier,
        step,
        "explain",
    }
    assert any(name[0] == "mkdocs" for name in imports) == (step == "site")


def test_no_lesson_is_a_library():
    """But an experiment may run the program that a listing teaches."""
    imported = {file for name in INDEX.sources for file in INDEX[name].files[:-1]}
    assert [file.id for file in imported if file.kind not in ("helper", "listing")] == []


def test_a_build_leaves_a_readers_modules_alone(small):
    small.write("mine/helpers.py", "MINE = True")
    script = (
        "import sys, book.cli; before = list(sys.path)\n"
        "assert 'torch' not in sys.modules\n"
        "assert book.cli.main(['build']) == book.cli.main(['data']) == 0\n"
        "assert sys.path == before\n"
        "sys.path.append('mine'); import helpers; print(helpers.MINE)"
    )
    done = python("-c", script, cwd=small.root)
    assert done.stdout.endswith("True\n"), done.stdout
