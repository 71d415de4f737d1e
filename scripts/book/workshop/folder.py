"""The way in for the downloaded folder, which has a file for each task and each finale."""

import tokenize
from pathlib import Path

from .checking import check, run_finale
from .running import Verdict, printing
from .tasks import STAGES, Task, tasks, tasks_of


def stage_folder(stage: str) -> str:
    return f"{STAGES.index(stage) + 1}_{stage}"


def task_file(task: Task) -> str:
    return f"{stage_folder(task.stage)}/{tasks_of(task.stage).index(task) + 1}_{task.id}.py"


def finale_file(stage: str) -> str:
    return f"{stage_folder(stage)}/finale.py"


def read_source(path: Path) -> str:
    with tokenize.open(path) as file:  # as Python would: a byte-order mark, any line ending
        return file.read()


def read_work(root: Path) -> dict[str, str]:
    """A file that cannot be read is left out here, and fails in its own test."""
    work = {}
    for task in tasks().values():
        try:
            work[task.id] = read_source(root / task_file(task))
        except (OSError, SyntaxError, UnicodeError):
            continue
    return work


def check_file(root: Path, task_id: str, lang: str) -> Verdict:
    source = read_source(root / task_file(tasks()[task_id]))
    with printing(lang):
        return check(task_id, source, read_work(root), lang)


def run_finale_file(root: Path, stage: str, lang: str) -> Verdict:
    with printing(lang):
        return run_finale(stage, read_source(root / finale_file(stage)), read_work(root), lang)
