"""One published measurement. To check another kind of step, yield more of these."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from book.files import digest, write_file
from book.predictor.trace import Trace


@dataclass(frozen=True)
class Run:
    kind: str  # its row in the table of errors
    family: str  # of models: a whole family is left out of the fit that it is judged by
    name: str
    card: str
    make: partial[Trace]  # its function's name and its arguments name the trace in the cache
    seconds: float | None = None
    peak_bytes: float | None = None  # `max_memory_allocated`
    did_fit: bool | None = None
    memory_bytes: float | None = None  # of the card that it ran on, if that is not `card`
    is_relative: bool = False  # the timer had more in it: only ratios within the family count
    follows: str = ""  # the name of the run that this one changes in one way
    examples: int = 1  # in its batch, where that is the change
    after: Callable[[Trace], Trace] = lambda trace: trace  # a pass, which is not cached

    def trace(self, cache: Path) -> Trace:
        path = cache / f"{digest(self.make.func.__qualname__, repr(self.make.args))}.pickle"
        if not path.exists():
            write_file(path, pickle.dumps(self.make()))
        return self.after(pickle.loads(path.read_bytes()))
