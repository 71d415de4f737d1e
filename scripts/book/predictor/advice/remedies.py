"""What would help, and by how much: the same step, changed in one way and priced again."""

from collections.abc import Iterator
from dataclasses import dataclass

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.passes.fuse import as_compiled, replayed
from book.predictor.pricing.memory import verdict_on
from book.predictor.pricing.timing import seconds_of
from book.predictor.trace import Trace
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
    def priced(name: str, setting: str, trace: Trace) -> Remedy:
        seconds, verdict = seconds_of(trace.operations, machine), verdict_on(trace, machine)
        return Remedy(name, PAGES[name], setting, seconds, trace.peak_bytes, verdict=verdict)

    for name, setting, changed in workload.variants(machine, base):
        try:
            yield priced(name, setting, changed.trace(machine))
        except BookError as error:
            yield Remedy(name, PAGES[name], setting, failure=str(error))
    if not any(op.compiled for op in base.operations):
        yield priced("fusion", "(torch.compile)", as_compiled(base))
    if machine.is_gpu and not base.cuda_graphs:  # if the whole step could be captured
        seconds = seconds_of([replayed(op) for op in base.operations], machine)
        yield Remedy("cuda_graphs", PAGES["cuda_graphs"], seconds=seconds, is_bound=True)
