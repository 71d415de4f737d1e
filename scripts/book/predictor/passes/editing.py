"""Insert operations and storages into a trace, and renumber the lifetimes once at the end."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from math import inf

from book.predictor.trace import FOREVER, Operation, Storage, Tensor, Trace

TICK = 2**-20  # between two inserted operations; the original ones are at whole moments


class Editor:
    """Works on copies. Storage number `n` lives from moment `first[n]` to `last[n]`."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.operations: dict[float, Operation] = dict(enumerate(trace.operations))
        self.storages = [replace(storage) for storage in trace.storages]
        self.first: list[float] = [s.born or -inf for s in trace.storages]
        self.last: list[float] = [
            inf if s.died == FOREVER else s.died - 1 for s in trace.storages
        ]
        self.latest: dict[int, float] = {}

    def insert(self, before: int, operation: Operation) -> float:
        """After whatever was already inserted there. Gives the new operation's moment."""
        moment = self.latest[before] = self.latest.get(before, before - 1) + TICK
        self.operations[moment] = operation
        return moment

    def allocate(
        self, size: int, role: str, module: str, first: float = -inf, last: float = inf
    ) -> Tensor:
        self.storages.append(Storage(size, role, module, 0))
        self.first.append(first)
        self.last.append(last)
        return Tensor(len(self.storages) - 1, (size,), (1,), "uint8", 1)

    def finish(self, **assumed: str) -> Trace:
        moments = sorted(self.operations)
        for storage, first, last in zip(self.storages, self.first, self.last, strict=True):
            storage.born = bisect_left(moments, first)
            died = FOREVER if last == inf else bisect_right(moments, last)
            storage.died = max(storage.born, died)
        return replace(
            self.trace,
            operations=[self.operations[moment] for moment in moments],
            storages=self.storages,
            assumed=self.trace.assumed | assumed,
        )
