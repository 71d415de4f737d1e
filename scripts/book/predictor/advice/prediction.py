"""The answers, as data. `render` puts them into words."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from book.garbage import no_full_collections
from book.predictor.advice.batch import largest_batch
from book.predictor.advice.jobs import Generation, Traffic, generation_of, traffic_of
from book.predictor.advice.plan import Plan, plans_for
from book.predictor.advice.remedies import Remedy, remedies_for
from book.predictor.advice.transfers import Transfer, transfers_in
from book.predictor.advice.trust import Trust, trust_in
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.memory import verdict_on
from book.predictor.pricing.timing import Time, times_of
from book.predictor.trace import PRODUCTS, Operation, Trace
from book.predictor.workload import Workload

LIMITS = ("overhead", "memory", "arithmetic")


@dataclass(frozen=True)
class Totals:
    """The operations of one phase, module or name."""

    calls: int
    flops: int
    bytes: int
    peak_bytes: int  # the most that is alive, in all, while one of them runs
    seconds: float
    limits: dict[str, float]  # the seconds, split into overhead, memory and arithmetic

    @property
    def bound(self) -> str:
        return max(self.limits, key=self.limits.__getitem__)


@dataclass(frozen=True)
class Allocation:
    role: str
    module: str
    bytes: int


@dataclass(frozen=True)
class Comparison:
    """A real run on this machine, and what was predicted for this machine."""

    device: str
    seconds: float
    peak_bytes: int
    predicted_seconds: float
    predicted_peak_bytes: int


@dataclass(frozen=True, repr=False, eq=False)
class Prediction:
    """What a step costs. The largest batch and the remedies are traced when first asked for."""

    workload: Workload
    machine: Machine
    trace: Trace
    measured: Comparison | None = None
    first_guess: int | None = field(default=None, kw_only=True)  # at the largest batch

    @cached_property
    def times(self) -> list[Time]:
        return times_of(self.trace.operations, self.machine)

    def totals_by(self, key: Callable[[Operation], str]) -> dict[str, Totals]:
        groups = defaultdict(list)
        for index, operation in enumerate(self.trace.operations):
            groups[key(operation)].append(index)
        return {name: self.totals_of(indices) for name, indices in groups.items()}

    def totals_of(self, indices: list[int]) -> Totals:
        operations = [self.trace.operations[i] for i in indices]
        times, live = [self.times[i] for i in indices], self.trace.live_bytes
        limits = {name: sum(map(attrgetter(name), times)) for name in LIMITS}
        peak = max((live[i] for i in indices), default=self.trace.peak_bytes)
        flops = sum(op.cost.flops * op.repeats for op in operations)
        moved = sum(op.cost.bytes * op.repeats for op in operations)
        calls = sum(op.repeats for op in operations)
        return Totals(calls, flops, moved, peak, sum(limits.values()), limits)

    @cached_property
    @no_full_collections()
    def total(self) -> Totals:
        return self.totals_of(list(range(len(self.trace.operations))))

    @property
    def flops(self) -> int:
        return self.total.flops

    @property
    def product_flops(self) -> int:
        """Of matrix products, convolutions and attention alone, as most counters give it."""
        return sum(
            op.cost.flops * op.repeats
            for op in self.trace.operations
            if op.cost.kind in PRODUCTS
        )

    @property
    def bytes(self) -> int:
        return self.total.bytes

    @property
    def peak_bytes(self) -> int:
        return self.total.peak_bytes

    @property
    def seconds(self) -> float:
        return self.total.seconds

    @property
    def seconds_range(self) -> tuple[float, float] | None:
        """Meant to hold nine real runs in ten. None if nothing like this step was checked."""
        return self.trust.seconds_range

    @property
    def bound(self) -> str:
        return self.total.bound

    @property
    def verdict(self) -> str | None:
        return verdict_on(self.trace, self.machine)

    @property
    def fits(self) -> bool | None:
        return self.verdict == "fits" if self.verdict else None

    @property
    def assumed(self) -> dict[str, str]:
        batch, dim = self.workload.batch, self.workload.batch_dim
        known = (
            {"batch": str(batch), "batch_dim": str(dim)} if batch and dim is not None else {}
        )
        return (
            {"machine": self.machine.full_name or self.machine.name}
            | self.trace.assumed
            | known
        )

    @cached_property
    def by_phase(self) -> dict[str, Totals]:
        return self.totals_by(lambda operation: operation.phase)

    @property
    def by_module(self) -> dict[str, Totals]:
        """Each module's own operations, without its children's, so that they add up."""
        return self.totals_by(lambda operation: operation.module)

    @cached_property
    def by_operation(self) -> dict[str, Totals]:
        return self.totals_by(lambda operation: operation.name)

    @property
    def alive_at_peak(self) -> list[Allocation]:
        moment = self.trace.live_bytes.index(self.peak_bytes)
        sizes: Counter[tuple[str, str]] = Counter()
        for block in self.trace.storages:
            if block.born <= moment < block.died:
                sizes[block.role, block.module] += block.bytes
        return [Allocation(*key, size) for key, size in sizes.most_common() if size]

    @property
    def uncounted(self) -> dict[str, int]:
        """Calls of operations with no formula. Their bytes are counted, their FLOP are not."""
        return dict(Counter(o.name for o in self.trace.operations if o.cost.kind == "unknown"))

    @cached_property
    def transfers(self) -> list[Transfer]:
        return transfers_in(self.trace, self.machine)

    @cached_property
    def trust(self) -> Trust:
        return trust_in(self.trace, self.times, self.machine)

    @cached_property
    def largest_batch(self) -> int | None:
        return largest_batch(self.workload, self.machine, self.trace, self.first_guess)

    @cached_property
    def generation(self) -> Generation | None:
        return generation_of(self.workload, self.machine, self.trace)

    @property
    def traffic(self) -> Traffic | None:
        return traffic_of(self.trace, self.times, self.machine)

    @cached_property
    def plans(self) -> list[Plan]:
        return plans_for(self.workload, self.machine, self.trace)

    @cached_property
    def remedies(self) -> list[Remedy]:
        return list(remedies_for(self.workload, self.machine, self.trace))
