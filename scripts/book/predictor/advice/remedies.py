"""What would help, and by how much: the same step, changed in one way and traced again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.memory import verdict_on
from book.predictor.pricing.timing import seconds_of
from book.predictor.trace import PRODUCTS, Trace
from book.predictor.workload import Workload

PAGES = {
    "autocast": "chapter/05-differentiation/precision/#recipe",
    "checkpointing": "chapter/05-differentiation/memory-wave/#checkpointing",
    "accumulation": "chapter/05-differentiation/controls/#accumulation",
    "fused_optimizer": "your-model/4-slow-step/#faults",
    "half": "chapter/06-abstraction/dtypes/#formats",
    "static_cache": "chapter/04-execution/eager/#cuda-graphs",
    "fsdp": "your-model/7-devices/#fully-shard",
    "fusion": "chapter/04-execution/fusion/#arithmetic",
    "cuda_graphs": "chapter/04-execution/eager/#cuda-graphs",
}


@dataclass(frozen=True)
class Remedy:
    name: str
    page: str  # that teaches it, below the root of an edition
    setting: str = ""  # such as the dtype
    seconds: float | None = None
    peak_bytes: int | None = None
    is_bound: bool = False  # the best that it could do, and not a trace of it
    failure: str = ""  # why it could not be traced
    verdict: str | None = None


def remedies_for(workload: Workload, machine: Machine, base: Trace) -> Iterator[Remedy]:
    def bound(name: str, seconds: float) -> Remedy:
        return Remedy(name, PAGES[name], seconds=seconds, is_bound=True)

    products = [op for op in base.operations if op.cost.kind in PRODUCTS]
    for name, setting, changed in workload.variants(machine, base):
        try:
            trace = changed.trace(machine)
        except BookError as error:
            yield Remedy(name, PAGES[name], setting, failure=str(error))
        else:
            seconds = seconds_of(trace.operations, machine)
            remedy = Remedy(name, PAGES[name], setting, seconds, trace.peak_bytes)
            yield replace(remedy, verdict=verdict_on(trace, machine))
    # At best, the two passes keep only their products, and attention's scores stay on the chip.
    products = [
        replace(op, cost=replace(op.cost, bytes=0)) if op.cost.kind == "batched" else op
        for op in products
    ]
    update = [op for op in base.operations if op.phase == "update"]
    if products:
        yield bound("fusion", seconds_of(products + update, machine))
    if machine.is_gpu:
        yield bound(
            "cuda_graphs", seconds_of(base.operations, replace(machine, call_seconds=0))
        )
