"""Cut the stages and their tasks from the framework's source, and read their checks."""

import ast
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
STAGES = ("tensors", "dispatch", "gradients", "modules", "memory", "capture", "fusion", "gpt")
MARK = "    # Your turn\n"
BLANK = "    raise NotImplementedError\n"


@dataclass(frozen=True)
class Case:
    run: str  # Python, whose last line gives a value
    expect: str  # an expression for that value, or for the class of the error to be raised
    mistake: list[str]  # a piece of the solution, and a typical slip that this case catches
    vi: str  # the hint, in each language
    en: str


@dataclass(frozen=True)
class Task:
    id: str  # the function's name
    stage: str
    source: str  # with its mark
    cases: list[Case]

    @property
    def stub(self) -> str:
        return self.source.partition(MARK)[0] + BLANK

    @property
    def solution(self) -> str:
        return self.source.replace(MARK, "")


def stage_source(stage: str) -> str:
    return (HERE / "framework" / f"{stage}.py").read_text("utf-8")


@cache
def tasks() -> dict[str, Task]:
    """By id, in the order in which the reader meets them."""
    found = {}
    for stage in STAGES:
        lines = stage_source(stage).splitlines(keepends=True)
        checks = tomllib.loads((HERE / "checks" / f"{stage}.toml").read_text("utf-8"))
        for node in ast.parse("".join(lines)).body:
            source = "".join(lines[node.lineno - 1 : node.end_lineno])
            if isinstance(node, ast.FunctionDef) and MARK in source:
                cases = [Case(**case) for case in checks[node.name]]
                found[node.name] = Task(node.name, stage, source, cases)
    return found


def tasks_of(stage: str) -> list[Task]:
    return [task for task in tasks().values() if task.stage == stage]


def given_code(stage: str) -> str:
    """The stage's file, with no solutions."""
    source = stage_source(stage)
    for task in tasks_of(stage):
        source = source.replace(task.source, task.stub.replace(BLANK, "    ...  # your task\n"))
    return source


def finale(stage: str) -> str:
    """Without its imports from the framework: in an editor, those names are there already."""
    source = (HERE / "finales" / f"{stage}.py").read_text("utf-8")
    return re.sub(r"(?m)(^from \.\.\S+ import (\([^)]*\)|.*)\n)+\n*", "", source)
