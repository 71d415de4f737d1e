"""The whole model's time over a grid of sizes, by the predictor's own prices and queue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from book.predictor.hardware.machine import Machine
from book.predictor.pricing.timing import NO_KERNEL, Time, host_seconds, kernel_time, queued
from book.predictor.trace import Cost, Operation, Tensor, Trace
from book.will_it_fit.polynomials import POWERS, Size, fitted, value_at
from book.will_it_fit.stretches import Stretch, copies_of, layer_of

Versions = tuple[Operation, ...]  # of one operation, at each traced size
CALL = Cost("elementwise")


@cache
def layout_at(shapes: tuple[tuple[int, ...], ...], strides: tuple[int, ...], size: Size) -> Any:
    """A shape, and strides that keep its dimensions in their order and just as dense."""
    old = shapes[0]
    shape = tuple(round(value_at(values, size), 6) for values in zip(*shapes, strict=True))
    new: list[float] = list(strides)
    order = sorted(
        (d for d, n in enumerate(old) if n > 1 and strides[d]), key=strides.__getitem__
    )
    for inner, outer in pairwise(order):
        new[outer] = new[inner] * shape[inner] * (strides[outer] / strides[inner] / old[inner])
    return shape, tuple(new)


def resized(versions: Versions, size: Size) -> Operation:
    def at(*values: int) -> Any:
        return values[0] if len(set(values)) == 1 else value_at(values, size)

    def tensor(*forms: Tensor) -> Tensor:
        shapes = tuple(form.shape for form in forms)
        shape, strides = layout_at(shapes, forms[0].strides, size)
        return forms[0]._replace(shape=shape, strides=strides)

    first, costs = versions[0], [version.cost for version in versions]
    flops, moved = at(*(c.flops for c in costs)), at(*(c.bytes for c in costs))
    return replace(
        first,
        cost=replace(first.cost, flops=flops, bytes=moved),
        reads=tuple(map(tensor, *(version.reads for version in versions))),
        writes=tuple(map(tensor, *(version.writes for version in versions))),
    )


@dataclass
class Prices:
    """Most kernels recur in other layers and jobs, and at other sizes with as many tokens."""

    cards: Sequence[Machine]
    sizes: Sequence[Size]
    known: dict[Any, np.ndarray] = field(default_factory=dict)

    def kernel_seconds(self, versions: Versions) -> np.ndarray:
        """By card, then by size."""
        key = tuple(
            (op.cost, op.phase == "update", *(t[1:] for t in op.reads + op.writes))
            for op in versions
        )
        if key not in self.known:
            self.known[key] = self.price(versions)
        return self.known[key]

    def price(self, versions: Versions) -> np.ndarray:
        work = [tuple(getattr(op.cost, n) for op in versions) for n in ("flops", "bytes")]
        used = [p for i, p in enumerate(POWERS) if any(fitted(each)[i] for each in work)]
        seconds: dict[tuple[float, ...], list[float]] = {}
        columns = []
        for size in self.sizes:
            terms = tuple(round(size[0] ** i * size[1] ** j, 3) for i, j in used)
            terms += (size[0] > 1,)  # a kernel has no loop over a batch of one
            if terms not in seconds:
                operation = resized(versions, size)
                seconds[terms] = [kernel_time(operation, card).seconds for card in self.cards]
            columns.append(seconds[terms])
        return np.array(columns).T


@dataclass(frozen=True)
class Piece:
    """An operation that others wait for, or a run of those that the queue may take as one."""

    operation: Operation
    kernel_seconds: Any  # by card and size
    calls: float  # the host's time, in plain calls
    awaits: int = 0  # for a wait: how many collectives ago its own was started


def whole_share(trace: Trace, copies: int) -> tuple[float, float]:
    """How many times more bytes and tensors the whole model's update has than this one's."""
    state = [s for s in trace.storages if s.role == "optimizer"]
    times = [copies_of(layer_of(storage.module), copies) for storage in state]
    if not state:
        return 1, 1
    return np.average(times, weights=[s.bytes for s in state]), float(np.mean(times))


def plain_calls(cost: Cost, card: Machine, stretches: list[Stretch]) -> float:
    """The host's time for an operation, where that for a plain call is 1."""
    is_training = stretches[-1].phase == "update"
    return host_seconds(cost, card, is_training) / host_seconds(CALL, card, is_training)


def pieces_of(
    traces: Sequence[Trace], stretches: list[Stretch], prices: Prices
) -> Iterator[Piece]:
    card = prices.cards[0]
    started: dict[int, int] = {}
    more_bytes, more_tensors = whole_share(traces[0], max(s.copies for s in stretches))
    for stretch in stretches:
        pieces: list[Piece] = []
        seconds: Any = 0.0
        calls = 0.0
        for index in stretch.indices:
            versions = tuple(trace.operations[index] for trace in traces)
            op = versions[0]
            cost = op.cost
            kernel: Any = 0.0 if cost.kind in NO_KERNEL else prices.kernel_seconds(versions)
            if op.phase == "update":
                tensors = cost.calls * more_tensors if cost.calls > 1 else 1
                cost, kernel = replace(cost, calls=round(tensors)), kernel * more_bytes
            own = plain_calls(cost, card, stretches)
            if not (cost.waits or cost.kind in ("collective", "wait")):
                seconds, calls = seconds + op.repeats * kernel, calls + op.repeats * own
                continue
            if cost.kind == "collective":
                started[op.writes[0].storage] = len(started)
            awaits = len(started) - started.get(op.reads[0].storage, -1) if op.reads else 0
            pieces += [Piece(Operation("run", op.phase, "", CALL), seconds, calls)]
            pieces += [Piece(op, kernel, op.repeats * own, awaits)]
            seconds, calls = 0.0, 0.0
        pieces.append(Piece(Operation("run", stretch.phase, "", CALL), seconds, calls))
        yield from pieces * stretch.copies


def seconds_on_cards(
    traces: Sequence[Trace], stretches: list[Stretch], prices: Prices, hosts: Sequence[float]
) -> np.ndarray:
    """By card, by host and by size. A host is its time for a call, where 1 is the usual."""
    operations: list[Operation] = []
    kernels = []
    card, collectives, owed = prices.cards[0], 0, 0.0
    pieces = [piece for piece in pieces_of(traces, stretches, prices) if piece.calls]
    for piece in [*pieces, Piece(Operation("run", "", "", CALL), 0.0, 0.0)]:
        op, is_run = piece.operation, piece.operation.cost is CALL
        # A run's kernels start while the host makes its calls, so the next piece pays them.
        calls, owed = (owed, piece.calls) if is_run else (owed + piece.calls, 0.0)
        cost = replace(op.cost, launches=1, calls=1)
        launches: Any = calls / plain_calls(cost, card, stretches) / op.repeats
        collectives += cost.kind == "collective"
        buffer = Tensor(collectives + 1 - max(1, piece.awaits), (), (), "uint8", 1)
        cost = replace(cost, launches=launches)
        operations.append(replace(op, cost=cost, reads=(buffer,), writes=(buffer,)))
        kernels.append(piece.kernel_seconds + np.zeros((len(prices.cards), len(prices.sizes))))
    totals = []
    for number, card in enumerate(prices.cards):
        times = [Time(arithmetic=kernel[number]) for kernel in kernels]
        calls_take: Any = card.call_seconds * np.array(hosts)[:, None]
        added = queued(operations, times, replace(card, call_seconds=calls_take), np.maximum)
        totals.append(sum(time.seconds for time in added))
    return np.array(totals)
