"""Run a few jobs at once, where they can share this process's memory by forking."""

import multiprocessing
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from book.errors import BookError

T = TypeVar("T")


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def side_by_side(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """The first runs in this process. No other outlives the call."""
    first, *others = jobs
    with ExitStack() as stack:
        if can_fork():
            others = [stack.enter_context(forked(job)) for job in others]
        return [job() for job in (first, *others)]


@contextmanager
def forked(job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Starts the job, and gives the function that waits for its result."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def result() -> T:
        try:
            value: T = receiver.recv()
        except EOFError:
            raise BookError("a process of the build ended before it had finished") from None
        if isinstance(value, Exception):
            raise value
        return value

    with tempfile.TemporaryDirectory(prefix="book-") as folder, receiver:
        process = context.Process(target=report, args=(job, folder, receiver, sender))
        process.start()
        sender.close()
        try:
            yield result
        finally:
            process.kill()
            process.join()


def report(
    job: Callable[[], object], folder: str, receiver: Connection, sender: Connection
) -> None:
    receiver.close()  # so that sending fails if the build has been killed
    tempfile.tempdir = folder
    with suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            value = job()
        except Exception as error:
            error.add_note(traceback.format_exc())
            value = error
        sys.stdout.flush()
        sender.send(value)
