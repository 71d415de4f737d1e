"""Record a kernel that torch does not have on this machine."""

from collections.abc import Sequence

from torch import Tensor

from book.predictor.capture import internals
from book.predictor.capture.recorder import ACTIVE
from book.predictor.trace import Cost


def kernel(name: str, cost: Cost, reads: Sequence[Tensor], writes: Sequence[Tensor]) -> None:
    """For use inside a trace. Make the results with `new_empty`, and pass them as `writes`."""
    recorder = ACTIVE.get()
    with internals.no_function_modes():
        reads, writes = ([recorder.own(t) for t in each] for each in (reads, writes))
        for entry in map(recorder.ledger.of, [*reads, *writes]):
            if not entry.on_host:
                entry.charge()
        recorder.shapes.spoil(writes)
        recorder.append(name, cost, reads, writes, [])
