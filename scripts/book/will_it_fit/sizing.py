"""A job's traces at each of the traced sizes, from only the first where that is enough.

Jobs differ in the order of their operations and in what they keep, but seldom in their sizes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.passes.interpolate import are_alike
from book.predictor.trace import Cost, Operation, Tensor, Trace
from book.will_it_fit.polynomials import TRACED_SIZES

BATCH, LENGTH, WIDTH = TRACED_SIZES[0]  # a model's own sizes are seldom multiples of these
SMALL = 2**20  # below it, a number that varies may equal one that does not
Values = dict[int, tuple[int, ...]]  # at each traced size, by the value at the first


def numbers_in(op: Operation) -> Iterator[int]:
    yield from (op.cost.flops, op.cost.bytes)
    yield from (n for tensor in op.reads + op.writes for n in tensor.shape)


@dataclass
class Sizer:
    numbers: Values = field(default_factory=dict)
    storages: Values = field(default_factory=dict)  # apart, since they are rounded
    latest: list[Trace] = field(default_factory=list)  # which serve every number of devices

    def traces(self, steps: Sequence[Any], card: Machine) -> list[Trace]:
        first = steps[0].unshared(card)
        if not self.latest or self.latest[0] is not first:
            self.latest = self.unshared(first, steps, card)
        return [steps[0].shared_out(trace, card) for trace in self.latest]

    def unshared(self, first: Trace, steps: Sequence[Any], card: Machine) -> list[Trace]:
        if self.knows(first):
            return [first, *(self.resized(first, place) for place in range(1, len(steps)))]
        traces = [first, *(step.unshared(card) for step in steps[1:])]
        if not all(are_alike(first, trace) for trace in traces[1:]):
            raise BookError(f"{steps[0].flags()} runs other operations at another size")
        for operations in zip(*(trace.operations for trace in traces), strict=True):
            for values in zip(*map(numbers_in, operations), strict=True):
                n = values[0]
                is_telling = n > SMALL or any(n % size == 0 for size in TRACED_SIZES[0])
                self.numbers[n] = values if is_telling else (n,) * len(values)
        for versions in zip(*(trace.storages for trace in traces), strict=True):
            self.storages[versions[0].bytes] = tuple(each.bytes for each in versions)
        return traces

    def knows(self, trace: Trace) -> bool:
        """All that grows with the batch or the rank."""
        growing = (
            numbers
            for numbers in (list(numbers_in(op)) for op in trace.operations)
            if any(n == WIDTH or n and n % BATCH == 0 for n in numbers[2:])
        )
        adapters = {t.storage for op in trace.operations for t in op.writes if WIDTH in t.shape}
        return all(n in self.numbers for numbers in growing for n in numbers) and all(
            storage.bytes in self.storages
            for number, storage in enumerate(trace.storages)
            if storage.role == "activations"
            or number in adapters
            or (storage.role == "temporaries" and storage.bytes % BATCH == 0)
        )

    def resized(self, trace: Trace, place: int) -> Trace:
        def at(n: int) -> int:
            return self.numbers[n][place] if n in self.numbers else n

        @cache
        def shape_at(shape: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(map(at, shape))

        @cache
        def cost_at(cost: Cost) -> Cost:
            return replace(cost, flops=at(cost.flops), bytes=at(cost.bytes))

        def tensors(some: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            return tuple([Tensor(t.storage, shape_at(t.shape), *t[2:]) for t in some])

        def operation(op: Operation) -> Operation:
            if op.cost.kind == "view":
                return op
            cost = cost_at(op.cost)
            return replace(op, cost=cost, reads=tensors(op.reads), writes=tensors(op.writes))

        storages = [
            replace(storage, bytes=self.storages[storage.bytes][place])
            if storage.bytes in self.storages
            else storage
            for storage in trace.storages
        ]
        return replace(trace, operations=[*map(operation, trace.operations)], storages=storages)
