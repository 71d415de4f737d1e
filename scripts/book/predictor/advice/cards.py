"""One job on several cards, from a few traces for each generation of them."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol, runtime_checkable

from book.errors import BookError
from book.garbage import no_full_collections
from book.predictor.advice.prediction import Prediction
from book.predictor.hardware.machine import Machine
from book.predictor.passes.interpolate import are_alike, interpolated
from book.predictor.trace import Trace
from book.predictor.workload import Workload

REACH = 1000  # times the gap between two traced batches; further on, rounded sizes would show
LEAST_ANCHOR = 10  # in smaller batches, a sum's buffer is still growing towards its limit


@runtime_checkable
class Choosing(Protocol):
    def kernels(self, machine: Machine, batch: int) -> Hashable:
        """Differs wherever cards of one generation, or two batches, get other kernels."""


@dataclass(frozen=True)
class Interpolated:
    """A workload that traces two batches for each choice of kernels, and draws a line."""

    inner: Workload
    traces: dict[Hashable, dict[int, Trace]] = field(default_factory=dict)  # then by batch
    with_costs: bool = False  # the search for the largest batch needs only the memory

    @property
    def batch(self) -> int | None:
        return self.inner.batch

    @property
    def batch_dim(self) -> int | None:
        return self.inner.batch_dim

    def alike(self, machine: Machine, batch: int) -> dict[int, Trace]:
        kernels = isinstance(self.inner, Choosing) and self.inner.kernels(machine, batch)
        return self.traces.setdefault((machine.generation, kernels), {})

    def trace(self, machine: Machine, batch: int | None = None) -> Trace:
        batch = batch or self.batch
        size = batch if batch and self.batch_dim is not None else 1
        known = self.alike(machine, size)
        if size in known:
            return known[size]
        *lower, high = sorted(known) or [size]
        # A batch of 1 is always contiguous, so it may take other operations than the next.
        for low in lower[:2] if size not in (1, self.batch) else ():
            share = (high - size) / (high - low)
            is_in_reach = abs(share) <= REACH and (size < high or high >= LEAST_ANCHOR)
            if is_in_reach and are_alike(known[high], known[low]):
                return interpolated(known[high], known[low], share, self.with_costs)
        trace = self.inner.trace(machine, batch)
        self.alike(machine, size)[size] = trace  # the first trace tells which choices there are
        return trace

    def variants(self, machine: Machine, base: Trace) -> Iterator[tuple[str, str, Workload]]:
        return iter(())


@dataclass(frozen=True)
class Job:
    examples: int | None = None  # in all, over every epoch
    prices: Mapping[str, float] = field(default_factory=dict)  # of one card for an hour
    devices: int = 1
    accumulate: int = 1
    keeps_batch: bool = False  # the reader chose it, so no card gets a larger one


@dataclass(frozen=True)
class Row:
    report: Prediction  # at the reader's batch
    batch: int | None = None  # at which the rest is priced
    examples_per_second: float | None = None
    hours: tuple[float, float] | None = None  # both the same, where no range is known
    cost: tuple[float, float] | None = None


@no_full_collections()
def compare(workload: Workload, machines: list[Machine], job: Job) -> list[Row]:
    shared = Interpolated(workload)
    shared.trace(machines[0])  # a script's batch is known only once it has run
    if job.examples and not workload.batch:
        raise BookError("--examples needs the size of the batch, which cannot be told here")
    rows, guess = [], None
    for machine in machines:
        report = Prediction(shared, machine, shared.trace(machine), first_guess=guess)
        rows.append(row_for(report, replace(shared, with_costs=True), job))
        guess = report.largest_batch or guess
    return rows


def row_for(report: Prediction, workload: Workload, job: Job) -> Row:
    machine = report.machine
    together = job.devices * job.accumulate
    batch = report.largest_batch
    if report.fits is not False and (job.keeps_batch or batch is None):
        batch = workload.batch
    if not batch:
        return Row(report)
    if job.examples and workload.batch_dim is not None:
        batch = min(batch, -(-job.examples // together))
    priced = report
    if batch != workload.batch:
        priced = Prediction(workload, machine, workload.trace(machine, batch))
    rate = batch * together / priced.seconds
    if not job.examples:
        return Row(report, batch, rate)
    low, high = priced.seconds_range or (priced.seconds, priced.seconds)
    steps = job.examples / (batch * together)
    hours = low * steps / 3600, high * steps / 3600
    if (price := job.prices.get(machine.name)) is None:
        return Row(report, batch, rate, hours)
    cost = hours[0] * price * job.devices, hours[1] * price * job.devices
    return Row(report, batch, rate, hours, cost)
