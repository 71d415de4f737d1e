"""The way in for the downloaded folder, which has a file for each task and each finale."""

import _thread
import signal
import threading
import tokenize
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .checking import check, passes, run_finale
from .running import Verdict, printing
from .tasks import STAGES, Task, tasks, tasks_of
from .words import word

TIME_LIMIT = 10  # seconds, for a task's checks


@contextmanager
def time_limit(lang: str) -> Iterator[None]:
    """Raises in whatever code is running, so that the verdict names a line of the loop."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(TIME_LIMIT):
            _thread.interrupt_main(signal.SIGTERM)  # Windows has no alarm signal

    def stop(*_: object) -> None:
        if not finished.is_set():
            raise TimeoutError(word(lang, "endless", TIME_LIMIT))

    before = signal.signal(signal.SIGTERM, stop)
    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        signal.signal(signal.SIGTERM, before)


def stage_folder(stage: str) -> str:
    return f"{STAGES.index(stage) + 1}_{stage}"


def task_file(task: Task) -> str:
    return f"{stage_folder(task.stage)}/{tasks_of(task.stage).index(task) + 1}_{task.id}.py"


def finale_file(stage: str) -> str:
    return f"{stage_folder(stage)}/finale.py"


def read_source(path: Path) -> str:
    with tokenize.open(path) as file:  # as Python would: a byte-order mark, any line ending
        return file.read()


def read_work(root: Path, lang: str) -> dict[str, str]:
    """A file that cannot be read is left out here, and fails in its own test."""
    work = {}
    for task in tasks().values():
        try:
            work[task.id] = read_source(root / task_file(task))
        except (OSError, SyntaxError, UnicodeError):
            continue
        with time_limit(lang):  # the verdict is kept, so a loop holds up no later task
            passes(task.id, work[task.id])
    return work


def check_file(root: Path, task_id: str, lang: str) -> Verdict:
    source, work = read_source(root / task_file(tasks()[task_id])), read_work(root, lang)
    with printing(lang), time_limit(lang):
        return check(task_id, source, work, lang)


def run_finale_file(root: Path, stage: str, lang: str) -> Verdict:
    with printing(lang):
        return run_finale(
            stage, read_source(root / finale_file(stage)), read_work(root, lang), lang
        )
