"""How to make a step fit: for each way of training it, the fastest combination of remedies."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import isqrt
from typing import Protocol, runtime_checkable

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.passes.shard import STATE
from book.predictor.pricing.memory import safe_bytes, verdict_on
from book.predictor.pricing.timing import seconds_of
from book.predictor.trace import Trace
from book.predictor.workload import Workload

MOST_TRACES = 10
RECOMPUTING = 1.2  # checkpointing makes a step at least this much longer
# These save memory, and cost little or no time.
ALWAYS = ("half", "autocast", "fused_optimizer", "fsdp")
CODE = {
    "autocast": 'with torch.autocast("cuda", torch.{}): loss = ...',
    "fused_optimizer": "torch.optim.{optimizer}(model.parameters(), ..., fused=True)",
    "fsdp": "for part in (*blocks, model): fully_shard(part)",
    "checkpointing": "for block in blocks: x = checkpoint(block, x, use_reentrant=False)",
    "accumulation": "for part in batch.chunk({0}): (loss_of(part) / {0}).backward()",
    "chunks": "for part in batch.chunk({}): model(part)",
}


@runtime_checkable
class Splittable(Protocol):
    def split(self, parts: int) -> Workload:
        """With its batch in so many equal parts, whose gradients are accumulated."""


@runtime_checkable
class Configurable(Protocol):
    """A workload that the command's flags describe whole."""

    def flags(self) -> str: ...

    def state_bytes(self, machine: Machine) -> float:
        """At least what its weights, gradients and optimizer take on one device."""

    def alternatives(self) -> Iterator[tuple[str, Workload]]:
        """Those that change what is learnt or computed, the mildest first."""


@dataclass(frozen=True)
class Plan:
    change: str  # to what is learnt: "", "parts", "adamw_8bit", "lora", "qlora", "quantize"
    instructions: tuple[str, ...]  # one line of flags, or lines of code
    seconds: float  # for all the examples of the original step
    peak_bytes: int


Changes = tuple[tuple[str, str], ...]  # remedies, each with its setting


def plans_for(workload: Workload, machine: Machine, base: Trace) -> list[Plan]:
    """Each was traced, and fits. There are none for a step that fits as it is."""
    if verdict_on(base, machine) in (None, "fits"):
        return []
    search = Search(workload, machine, base)
    plans = [search.fastest("", workload)]
    if plans[0] and plans[0].change:
        plans.insert(0, Search(workload, machine, base, may_split=False).fastest("", workload))
    for change, other in workload.alternatives() if isinstance(workload, Configurable) else ():
        is_needless = {"adamw_8bit": any(plans), "qlora": plans[-1] and not search.recomputes}
        if not (is_needless.get(change) or change in [plan.change for plan in plans if plan]):
            with suppress(BookError):  # as for a model with no layers to adapt
                plans.append(search.fastest(change, other))
    return [plan for plan in plans if plan]


class Search:
    def __init__(
        self, workload: Workload, machine: Machine, base: Trace, may_split: bool = True
    ) -> None:
        self.may_split = may_split
        self.workload, self.machine, self.base = workload, machine, base
        self.room = safe_bytes(base, machine) or 0
        self.trains = any(op.phase == "backward" for op in base.operations)
        self.traces_left = MOST_TRACES
        self.recomputes = False  # whether the latest plan needs checkpointing

    def fastest(self, change: str, workload: Workload) -> Plan | None:
        workload, changes = self.with_remedies(workload, ALWAYS)
        if self.state_bytes(workload, changes) > self.room:
            return None
        plain, whole_seconds = self.in_fewest_parts(change, workload, changes)
        saving, more = self.with_remedies(workload, ("checkpointing",))
        self.recomputes = False
        if not more or plain and plain.seconds <= RECOMPUTING * whole_seconds:
            return plain
        plans = plain, self.in_fewest_parts(change, saving, changes + more)[0]
        best = min(filter(None, plans), key=lambda plan: plan.seconds, default=None)
        self.recomputes = best is not plain
        return best

    def with_remedies(
        self, workload: Workload, names: tuple[str, ...]
    ) -> tuple[Workload, Changes]:
        changes: Changes = ()
        for wanted in names:
            for name, setting, changed in workload.variants(self.machine, self.base):
                if name == wanted:
                    workload, changes = changed, (*changes, (name, setting))
                    break
        return workload, changes

    def state_bytes(self, workload: Workload, changes: Changes) -> float:
        if isinstance(workload, Configurable):
            return workload.state_bytes(self.machine)
        state = self.base.live_bytes_of(s for s in self.base.storages if s.role in STATE)
        return 0 if "fsdp" in dict(changes) else state[-1]

    def in_fewest_parts(
        self, change: str, workload: Workload, changes: Changes
    ) -> tuple[Plan | None, float]:
        """And the time of the whole batch at once, which no split of it can beat."""
        batch, whole_seconds, whole = workload.batch or 1, 0.0, self.base
        most = batch  # no larger part can fit
        may_split = self.may_split and isinstance(workload, Splittable)
        for size in divisors(batch) if may_split else [batch]:
            if size > most:
                continue
            parts = batch // size
            split = workload.split(parts) if parts > 1 else workload  # type: ignore[attr-defined]
            if (trace := self.traced(split)) is None:
                break
            seconds = seconds_of(trace.operations, self.machine) * (1 if self.trains else parts)
            if parts == 1:
                whole, whole_seconds = trace, seconds
            if verdict_on(trace, self.machine) == "fits":
                if parts > 1:
                    changes += (("accumulation" if self.trains else "chunks", str(parts)),)
                optimizer = self.base.assumed.get("optimizer", "").partition(",")[0]
                lines = tuple(CODE[name].format(s, optimizer=optimizer) for name, s in changes)
                lines = (split.flags(),) if isinstance(split, Configurable) else lines
                if not change and parts > 1 and mixes_examples(whole, trace, parts):
                    change = "parts"
                return Plan(change, lines, seconds, trace.peak_bytes), whole_seconds
            most = int(size * self.share_that_fits(trace))
        return None, whole_seconds

    def traced(self, workload: Workload) -> Trace | None:
        if workload is self.workload:
            return self.base
        self.traces_left -= 1
        try:
            return workload.trace(self.machine) if self.traces_left >= 0 else None
        except BookError:  # the table of remedies says why
            return None

    def share_that_fits(self, trace: Trace) -> float:
        """Of the batch, at best: if all but the state shrank with it."""
        state = trace.live_bytes_of(s for s in trace.storages if s.role in STATE)
        room = safe_bytes(trace, self.machine) or 0
        room = max(room, self.room)
        moments = zip(trace.live_bytes, state, strict=True)
        return min(
            ((room - fixed) / max(1, live - fixed) for live, fixed in moments), default=1
        )


def mixes_examples(whole: Trace, part: Trace, parts: int) -> bool:
    """As batch norm does; or a contrastive loss, whose work grows faster than the batch."""

    def work(trace: Trace) -> Counter[tuple[str, str]]:
        flops: Counter[tuple[str, str]] = Counter()
        for op in trace.operations:
            flops[op.module, op.name] += op.cost.flops * (op.phase == "forward")
        return flops

    together = work(whole)
    pairs = (together[key] > 1.2 * parts * flops > 0 for key, flops in work(part).items())
    return "statistics" in whole.assumed or any(pairs)


def divisors(number: int) -> list[int]:
    """The largest first."""
    small = [n for n in range(1, isqrt(number) + 1) if number % n == 0]
    return sorted({*small, *(number // n for n in small)}, reverse=True)
