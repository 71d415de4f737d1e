"""One job on several cards, from a few traces for each generation of them."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol, runtime_checkable

from book.errors import BookError
from book.predictor.advice.prediction import Prediction
from book.predictor.hardware.machine import Machine
from book.predictor.passes.interpolate import are_alike, has_idle_experts, interpolated
from book.predictor.passes.quantize import DIRECT_ROWS, reads_packed
from book.predictor.trace import Trace
from book.predictor.workload import Workload

ANCHORS = 2, 10  # a batch of 1 can take other operations, since it is always contiguous


@runtime_checkable
class Choosing(Protocol):
    """A workload that may choose its kernels by the card and the batch."""

    def is_card_specific(self, machine: Machine) -> bool: ...


@dataclass(frozen=True)
class Interpolated:
    """A workload that traces only its own batch, a batch of 1 and two anchors."""

    inner: Workload
    traces: dict[Hashable, Trace] = field(default_factory=dict)
    with_costs: bool = False  # the search for the largest batch needs only the memory

    @property
    def batch(self) -> int | None:
        return self.inner.batch

    @property
    def batch_dim(self) -> int | None:
        return self.inner.batch_dim

    def traced(self, machine: Machine, batch: int | None) -> Trace:
        key = machine.generation, batch if self.batch_dim is not None else None
        if key not in self.traces:
            self.traces[key] = self.inner.trace(machine, batch)
        return self.traces[key]

    def trace(self, machine: Machine, batch: int | None = None) -> Trace:
        if isinstance(self.inner, Choosing) and self.inner.is_card_specific(machine):
            return self.inner.trace(machine, batch)
        if not (self.batch and batch) or batch in (1, self.batch):
            return self.traced(machine, batch or self.batch)
        low = max(ANCHORS[0], self.batch)
        if batch > DIRECT_ROWS >= low and reads_packed(self.traced(machine, low)):
            low = DIRECT_ROWS + 1  # from where bitsandbytes runs other kernels
        high = low + ANCHORS[1] - ANCHORS[0]
        first, second = self.traced(machine, low), self.traced(machine, high)
        if not are_alike(first, second) or self.with_costs and has_idle_experts(first):
            return self.traced(machine, batch)
        return interpolated(first, second, (batch - low) / (high - low), self.with_costs)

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


def compare(workload: Workload, machines: list[Machine], job: Job) -> list[Row]:
    shared = Interpolated(workload)
    shared.trace(machines[0])  # a script's batch is known only once it has run
    if job.examples and not workload.batch:
        raise BookError("--examples needs the size of the batch, which cannot be told here")
    return [row_for(shared, machine, job) for machine in machines]


def row_for(workload: Interpolated, machine: Machine, job: Job) -> Row:
    report = Prediction(workload, machine, workload.trace(machine))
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
        priced = Prediction(
            workload, machine, replace(workload, with_costs=True).trace(machine, batch)
        )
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
