"""The lines that copy to or from the GPU, or wait for it, and what each costs."""

from collections import defaultdict
from dataclasses import dataclass, replace

from book.predictor.hardware.machine import Machine
from book.predictor.pricing.timing import Time, kernel_times, queued
from book.predictor.trace import Trace

LINES = 20  # each is priced by a run of the queue


@dataclass(frozen=True)
class Transfer:
    line: str
    kind: str  # "to_device", "to_host" or "wait"
    calls: int
    bytes: int
    seconds: float  # that it would add to the step if it were the only one


def transfers_in(trace: Trace, machine: Machine) -> list[Transfer]:
    """One wait can hide another, so each line is priced with the others taken out."""
    operations, places = trace.operations, defaultdict(list)
    for number, op in enumerate(operations):
        if op.line:
            places[op.line, op.name if op.name.startswith("to_") else "wait"].append(number)
    kernels = kernel_times(operations, machine) if places else []
    every = {number for numbers in places.values() for number in numbers}

    def seconds_with(kept: list[int]) -> float:
        changed, times = list(operations), list(kernels)
        for n in every.difference(kept):
            changed[n] = replace(changed[n], cost=replace(changed[n].cost, waits=False))
            times[n] = Time() if changed[n].cost.kind == "transfer" else times[n]
        return sum(time.seconds for time in queued(changed, times, machine))

    found, without = [], seconds_with([]) if places else 0
    for key, numbers in list(places.items())[:LINES]:
        ops = [operations[n] for n in numbers]
        moved = sum(op.cost.bytes * op.repeats for op in ops if op.cost.kind == "transfer")
        added = max(0.0, seconds_with(numbers) - without)
        found.append(Transfer(*key, sum(op.repeats for op in ops), moved, added))
    return sorted(found, key=lambda transfer: -transfer.seconds)
