"""Run a function in a process and a folder of its own, with a time limit."""

import contextlib
import faulthandler
import gc
import importlib
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from book.errors import BookError
from book.measure.surroundings import decoded_again, inherited_by_new_processes, job_environment
from book.project import Project

T = TypeVar("T")

# Imported once by the fork server. None of them touches a device, which would break forking.
PRELOADED = [
    *("torch", "torch._dynamo", "matplotlib.pyplot", "matplotlib.backends.backend_svg"),
    "book.cli",  # with it, all of the book's own code that a job needs
]
GRACE_SECONDS = 5


def process_context() -> Any:
    if (
        os.environ.get("BOOK_START_METHOD", "fork" if sys.platform == "linux" else "spawn")
        != "fork"
    ):
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    return context


def run_isolated(
    label: str,
    job: Callable[[], T],
    time_limit: float,
    environment: Mapping[str, str] | None = None,
) -> T:
    with Isolated(label, job, time_limit, environment) as process:
        result: T = process.result()
        return result


@dataclass
class Isolated:
    """`with` starts the job. Leaving the block ends it and every process that it started."""

    label: str
    job: Callable[[], Any]
    time_limit: float
    environment: Mapping[str, str] | None = None

    def __enter__(self) -> "Isolated":
        context, surroundings = process_context(), job_environment()
        with contextlib.ExitStack() as cleanup, inherited_by_new_processes(surroundings):
            temporary = tempfile.TemporaryDirectory(prefix="book-", ignore_cleanup_errors=True)
            self.folder = Path(cleanup.enter_context(temporary))
            arguments = (
                self.job,
                self.folder,
                self.time_limit,
                {**os.environ, **(self.environment or {}), **surroundings},
                context.get_start_method(),
            )
            self.process = context.Process(target=child_main, args=arguments)
            self.process.start()
            self.cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        with self.cleanup:
            if sys.platform != "win32":
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
            self.process.join()

    def result(self) -> Any:
        self.process.join(self.time_limit + GRACE_SECONDS)
        outcome = self.folder / "outcome"
        if outcome.exists():
            value = pickle.loads(outcome.read_bytes())
            if isinstance(value, BookError):
                raise BookError(f"{self.label}: {value}")
            return value
        log = self.folder / "stderr"
        trace = log.read_text("utf-8", "replace")[-6000:].rstrip() if log.exists() else ""
        code = self.process.exitcode
        if code is None or "Timeout (" in trace:
            fate = f"did not finish within {self.time_limit:g} s"
        elif code < 0:
            fate = f"was killed by {signal.Signals(-code).name}"
            fate += ", perhaps for want of memory" if code == -9 else ""
        else:
            fate = "failed" if trace else f"exited with status {code} before it had finished"
        raise BookError(f"{self.label} {fate}\n{trace}".rstrip())


def import_snippet(project: Project, snippet_id: str) -> ModuleType:
    """Inside a job only: in the build's process, topics would shadow other modules."""
    sys.dont_write_bytecode = True
    if (folder := decoded_again(project.snippets)) not in sys.path:
        sys.path.insert(0, folder)
    return importlib.import_module(snippet_id.replace("/", "."))


def printed_so_far() -> str:
    """Inside a job: what it has written to standard output."""
    sys.stdout.flush()
    os.lseek(1, 0, os.SEEK_SET)
    return os.read(1, os.fstat(1).st_size).decode("utf-8", "replace").replace("\r\n", "\n")


def end_with_the_build(folder: Path) -> None:
    """Inside a job: a build that was killed outright cannot end its jobs."""
    if build := multiprocessing.parent_process():
        build.join()
        shutil.rmtree(folder, ignore_errors=True)
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)  # this job's own session
        os._exit(1)


def child_main(
    job: Callable[[], Any],
    folder: Path,
    time_limit: float,
    environment: dict[str, str],
    method: str,
) -> None:
    if sys.platform != "win32":
        os.setsid()
    # Left as "forkserver", a snippet's own workers could not find its classes.
    multiprocessing.set_start_method("fork" if method == "forkserver" else "spawn", force=True)
    sys.path[:] = map(decoded_again, sys.path)
    os.environ.clear()  # the fork server's may be out of date
    os.environ.update(
        environment, MPLBACKEND="agg", PYTHONUTF8="1", PYTHONDONTWRITEBYTECODE="1"
    )
    tempfile.tempdir = None  # the fork server may have settled on another
    threading.Thread(target=end_with_the_build, args=[folder], daemon=True).start()
    for descriptor, name in [(1, "stdout"), (2, "stderr")]:
        os.dup2(os.open(folder / name, os.O_RDWR | os.O_CREAT | os.O_APPEND), descriptor)
        stream = os.fdopen(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False)
        setattr(sys, name, stream)
    (folder / "work").mkdir()
    os.chdir(folder / "work")
    gc.freeze()  # or a collection would walk all of torch's objects in the middle of a timing
    faulthandler.enable()
    faulthandler.dump_traceback_later(time_limit, exit=True)
    try:
        try:
            value = job()
        except BookError as error:
            value = error
        (folder / "partial").write_bytes(pickle.dumps(value))
        (folder / "partial").replace(folder / "outcome")
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)  # a thread or pool that the job left behind must not hold the build up
