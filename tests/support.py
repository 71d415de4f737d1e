import os
import re
import runpy
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import pytest_codeblocks.plugin

from book.measure.isolation import printed_so_far, run_isolated
from book.project import Project
from book.snippets.index import index_snippets

ROOT = Path(__file__).resolve().parent.parent
PROJECT = Project(ROOT)
INDEX = index_snippets(PROJECT)
FIXTURES = ROOT / "tests" / "fixtures"
NOWHERE = "http://127.0.0.1:9"  # a mirror that refuses every connection


def start(*command, cwd=ROOT, **environment):
    return subprocess.Popen(
        [sys.executable, *map(str, command)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def python(*command, **options):
    """Run Python to its end; `stdout` holds both streams."""
    with start(*command, **options) as process:
        try:
            output, _ = process.communicate(timeout=900)
        finally:
            process.kill()
    return subprocess.CompletedProcess(command, process.returncode, output)


def book(*arguments, **options):
    return python("-m", "book", *arguments, **options)


def expectations(kind):
    """`PRINTS`, `SAYS` or `DISTORTIONS`, of every topic."""
    files = sorted((ROOT / "tests/content/expectations").glob("*.py"))
    return {k: v for path in files for k, v in runpy.run_path(str(path)).get(kind, {}).items()}


def run_as_script(source):
    Path("program.py").write_text(source, "utf-8")
    sys.path[:] = [
        entry for entry in sys.path if not Path(entry).is_relative_to(ROOT / "snippets")
    ]
    runpy.run_path("program.py", run_name="__main__")
    return printed_so_far()


def run_program(source, folder, **environment):
    """What it prints, alone in an empty folder. Forking spares the import of torch."""
    if "spawn" not in source:
        job = partial(run_as_script, source)
        return run_isolated("the program", job, 600, os.environ | environment)
    (folder / "program.py").write_text(source, "utf-8")
    done = python("program.py", cwd=folder, PYTHONPATH="", MPLBACKEND="agg", **environment)
    assert done.returncode == 0, done.stdout
    return done.stdout


def run_code_blocks(markdown):
    """Inside an isolated job: how many blocks pytest-codeblocks passed, and its report."""
    # A script or a notebook has a `__name__`, which pytest-codeblocks leaves out.
    pytest_codeblocks.plugin.exec = lambda code, _: exec(code, {"__name__": "block"})
    # JAX fixes its devices once a process, and one block asks for two.
    os.environ["JAX_NUM_CPU_DEVICES"] = "2"
    pytest.main(
        ["--codeblocks", "-q", "-p", "no:cacheprovider", "-p", "no:faulthandler", str(markdown)]
    )
    output = printed_so_far()
    passed = re.search(r"(\d+) passed", output)
    return int(passed[1]) if passed else 0, output
