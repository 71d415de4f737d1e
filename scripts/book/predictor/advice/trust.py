"""How far to trust a prediction: the error that was measured on steps like this one."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from book.predictor.hardware.catalogue import GPUS
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.gpu import precision_of
from book.predictor.pricing.timing import Time
from book.predictor.trace import PRODUCTS, Trace

ACCURACY = Path(__file__).with_name("accuracy.json")  # written by the benchmark


@dataclass(frozen=True)
class Error:
    """Shares of the measured figure."""

    mean: float
    worst: float
    cases: int


@dataclass(frozen=True)
class Trust:
    precision: str  # in which most of the products' arithmetic is done
    time: Error | None  # None: there is no measurement for such a machine and step
    memory: Error | None
    caveats: tuple[str, ...]  # each is a key of `words`
    seconds_range: tuple[float, float] | None = None


def trust_in(trace: Trace, times: list[Time], machine: Machine) -> Trust:
    flops: Counter[str] = Counter()
    for cost in (operation.cost for operation in trace.operations):
        if cost.kind in PRODUCTS:
            flops[precision_of(cost, machine)] += cost.flops
    precision = max(flops, key=flops.__getitem__, default="float32")
    kinds = {operation.cost.kind for operation in trace.operations}
    is_host_bound = sum(t.overhead for t in times) > 0.25 * sum(t.seconds for t in times)
    caveats = {
        "host bound": machine.is_gpu and is_host_bound,
        "convolutions": machine.is_gpu and bool(kinds & {"convolution", "depthwise"}),
        "fused attention": machine.is_gpu and "attention" in kinds,
        "recurrent": machine.is_gpu
        and bool({"LSTM", "GRU", "RNN"} & set(trace.modules.values())),
        "emulated": machine.is_gpu and "bfloat16" in flops and not machine.is_ampere,
        "float64": "float64" in flops,
    }
    measured = json.loads(ACCURACY.read_bytes())
    # The GPU timings are of large transformers. The CPU's need every constant to be measured.
    is_unlike = caveats["host bound"] or caveats["convolutions"] or caveats["recurrent"]
    is_checked = machine in GPUS.values() if machine.is_gpu else bool(machine.kernel_flops)
    time = measured["time"].get(f"{machine.name} {precision}")
    memory = measured["memory"].get(f"{machine.device} {precision}")
    return Trust(
        precision,
        Error(**time) if time and is_checked and not is_unlike else None,
        Error(**memory) if memory else None,
        tuple(name for name, applies in caveats.items() if applies),
    )
