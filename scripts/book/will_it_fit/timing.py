"""The whole model's time over a grid of sizes, by the predictor's own prices and queue."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from book.predictor.advice.trust import HOSTS, kind_of_work
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.layouts import strides_for
from book.predictor.pricing.timing import NO_KERNEL, Time, host_seconds, kernel_time, queued
from book.predictor.routing import reads_experts, with_experts_reached
from book.predictor.trace import Cost, Operation, Tensor, Trace
from book.will_it_fit.polynomials import (
    POWERS,
    Polynomial,
    Size,
    fitted,
    terms_at,
    terms_in,
    value_at,
)
from book.will_it_fit.stretches import Copies, Stretch, copies_of, layer_of

Versions = tuple[Operation, ...]  # of one operation, at each traced size
CALL = Cost("elementwise")
OF_BATCH = POWERS.index((1, 0, 0))
OF_PARAMETERS = frozenset(map(POWERS.index, [(0, 0, 0), (0, 0, 1)]))  # weights, and adapters


@cache
def layout_at(shapes: tuple[tuple[int, ...], ...], strides: tuple[int, ...], size: Size) -> Any:
    shape: Any = tuple(round(value_at(fitted(v), size), 6) for v in zip(*shapes, strict=True))
    return shape, strides_for(shape, (shapes[0], strides))


def work_of(versions: Versions) -> tuple[Polynomial, Polynomial]:
    """Its FLOP and its bytes, which most likely grow as its tensors do."""
    forms = zip(*(op.reads + op.writes for op in versions), strict=True)
    sizes = {tuple(form.elements for form in tensor) for tensor in forms}
    likely = frozenset().union(*(terms_in(fitted(each)) for each in sizes)) or OF_PARAMETERS
    flops, moved = zip(*((op.cost.flops, op.cost.bytes) for op in versions), strict=True)
    return fitted(flops, likely=likely), fitted(moved, likely=likely)


def resized(versions: Versions, work: tuple[Polynomial, Polynomial], size: Size) -> Operation:
    def tensor(*forms: Tensor) -> Tensor:
        storage, _, strides, dtype, itemsize = forms[0]
        shape, strides = layout_at(tuple([form.shape for form in forms]), strides, size)
        return Tensor(storage, shape, strides, dtype, itemsize)

    flops: Any = value_at(work[0], size)
    moved: Any = value_at(work[1], size)
    reads = tuple(map(tensor, *(version.reads for version in versions)))
    writes = tuple(map(tensor, *(version.writes for version in versions)))
    cost = replace(versions[0].cost, flops=flops, bytes=moved)
    op = replace(versions[0], cost=cost, reads=reads, writes=writes)
    return with_experts_reached(op, versions[0]) if reads_experts(op) else op


class Price(NamedTuple):
    seconds: np.ndarray  # by card and by size
    work: np.ndarray  # the same, without the overhead
    launches: Any  # by size, if they differ


@dataclass
class Prices:
    """Most kernels recur in other layers and jobs, and at other sizes with as many tokens."""

    cards: Sequence[Machine]
    sizes: Sequence[Size]
    known: dict[Any, Price] = field(default_factory=dict)

    @cached_property
    def terms(self) -> np.ndarray:
        return np.array([terms_at(size) for size in self.sizes])

    def of(self, versions: Versions) -> Price:
        first = versions[0]
        key = first.phase == "update", first.cost, *[t[1:] for t in first.reads + first.writes]
        key += (versions[1].cost.bytes,)
        return self.known.get(key) or self.known.setdefault(key, self.price(versions))

    def price(self, versions: Versions) -> Price:
        work = work_of(versions)
        terms = self.terms[:, [*terms_in(work[0]) | terms_in(work[1])]].astype(np.float32)
        is_single = self.terms[:, [OF_BATCH]] <= 1  # a kernel has no loop over a batch of one
        _, distinct, places = np.unique(
            np.hstack([terms, is_single]), axis=0, return_index=True, return_inverse=True
        )
        operations = [resized(versions, work, self.sizes[number]) for number in distinct]
        times = [kernel_time(op, card) for op in operations for card in self.cards]
        seconds = np.array([(t.seconds, t.memory + t.arithmetic) for t in times], np.float32)
        whole, own = seconds.reshape(len(distinct), -1, 2)[places.ravel()].T.copy()
        launches = np.array([op.cost.launches for op in operations], np.float32)[places.ravel()]
        return Price(whole, own, launches if np.ptp(launches) else float(launches[0]))


@dataclass(frozen=True)
class Piece:
    """An operation that others wait for, or a run of those that the queue may take as one."""

    operation: Operation
    kernel_seconds: Any  # by card and size
    calls: float  # the host's time, in plain calls
    awaits: int = 0  # for a wait: how many collectives ago its own was started


def whole_share(trace: Trace, copies: Copies) -> tuple[float, float]:
    """How many times more bytes and tensors the whole model's update has than this one's."""
    state = [s for s in trace.storages if s.role == "optimizer"]
    times = [copies_of(layer_of(storage.module), copies) for storage in state]
    if not state:
        return 1, 1
    return float(np.average(times, weights=[s.bytes for s in state])), float(np.mean(times))


def plain_calls(cost: Cost, card: Machine, is_training: bool) -> float:
    """The host's time for an operation, where that for a plain call is 1."""
    return host_seconds(cost, card, is_training) / host_seconds(CALL, card, is_training)


def pieces_of(
    traces: Sequence[Trace], stretches: list[Stretch], copies: Copies, prices: Prices
) -> tuple[list[Piece], dict[str, Any]]:
    """Also the device's seconds in each kind of work."""
    card, whole = prices.cards[0], []
    started: dict[int, int] = {}
    kinds: dict[str, Any] = defaultdict(float)
    more_bytes, more_tensors = whole_share(traces[0], copies)
    is_training = stretches[-1].phase == "update"
    for stretch in stretches:
        pieces: list[Piece] = []
        seconds: Any = 0.0
        calls = 0.0
        for index in stretch.indices:
            op = traces[0].operations[index]
            cost = op.cost
            kernel: Any = 0.0
            if cost.kind not in NO_KERNEL:
                versions = tuple([trace.operations[index] for trace in traces])
                kernel, work, launches = prices.of(versions)
                cost = replace(cost, launches=launches) if cost.waits else cost
                if op.phase == "update":
                    kernel, work = kernel * more_bytes, work * more_bytes
                kinds[kind_of_work(cost, card)] += stretch.copies * op.repeats * work
            if op.phase == "update":
                cost = replace(
                    cost, calls=round(cost.calls * more_tensors if cost.calls > 1 else 1)
                )
            own = plain_calls(cost, card, is_training)
            if not (cost.waits or cost.kind in ("collective", "wait")):
                if cost.kind not in NO_KERNEL:
                    seconds = seconds + op.repeats * kernel
                calls += op.repeats * own
                continue
            if cost.kind == "collective":
                started[op.writes[0].storage] = len(started)
                sent = tuple(trace.operations[index].cost.bytes for trace in traces)
                moved: Any = np.float32(prices.terms @ fitted(sent, likely=OF_PARAMETERS))
                op = replace(op, cost=replace(cost, bytes=moved))
            awaits = len(started) - started.get(op.reads[0].storage, -1) if op.reads else 0
            pieces += [Piece(Operation("run", op.phase, "", CALL), seconds, calls)]
            pieces += [Piece(op, kernel, op.repeats * own, awaits)]
            seconds, calls = 0.0, 0.0
        pieces.append(Piece(Operation("run", stretch.phase, "", CALL), seconds, calls))
        whole += pieces * stretch.copies
    return [piece for piece in whole if np.any(piece.calls)], kinds


def seconds_on_cards(
    traces: Sequence[Trace], stretches: list[Stretch], copies: Copies, prices: Prices
) -> tuple[Any, dict[str, Any]]:
    """With the usual host, a fast one and a slow one; then by card and by size. Also the
    seconds in each kind of work, by card and by size: the rest is overhead."""
    operations: list[Operation] = []
    kernels = []
    card, collectives, owed = prices.cards[0], 0, 0.0
    is_training = stretches[-1].phase == "update"
    pieces, kinds = pieces_of(traces, stretches, copies, prices)
    for piece in [*pieces, Piece(Operation("run", "", "", CALL), 0.0, 0.0)]:
        op, is_run = piece.operation, piece.operation.cost is CALL
        # A run's kernels start while the host makes its calls, so the next piece pays them.
        calls, owed = (owed, piece.calls) if is_run else (owed + piece.calls, 0.0)
        cost = replace(op.cost, launches=1, calls=1)
        launches: Any = calls / plain_calls(cost, card, is_training) / op.repeats
        collectives += cost.kind == "collective"
        buffer = Tensor(collectives + 1 - max(1, piece.awaits), (), (), "uint8", 1)
        cost = replace(cost, launches=launches)
        operations.append(replace(op, cost=cost, reads=(buffer,), writes=(buffer,)))
        kernels.append(Time(arithmetic=piece.kernel_seconds))
    hosts: Any = np.array(
        [[[c.call_seconds * h] for c in prices.cards] for h in (1, *HOSTS)], np.float32
    )
    links: Any = np.array([[card.link_bandwidth] for card in prices.cards], np.float32)
    every_card = replace(card, call_seconds=hosts, link_bandwidth=links)
    added: list[Any] = queued(operations, kernels, every_card, np.maximum)
    stalls = [
        t.memory[0] for op, t in zip(operations, added, strict=True) if op.cost.kind == "wait"
    ]
    return sum(time.seconds for time in added), kinds | {"wait": sum(stalls)}
