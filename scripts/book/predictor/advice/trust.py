"""How far to trust a prediction.

An error is quoted only if steps of this kind were checked, on this card, and nearly all of the
time is in kinds of operation that mattered in those steps. Nothing else is vouched for.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from book.predictor.hardware.catalogue import GPUS
from book.predictor.hardware.machine import CALIBRATED, DATA_SHEET, DISTURBED, Machine
from book.predictor.pricing.gpu import HALVES, precision_of, tensor_rate
from book.predictor.pricing.timing import Time, kernel_times, queued
from book.predictor.trace import PRODUCTS, Cost, Trace

ACCURACY = Path(__file__).with_name("accuracy.json")  # written by the benchmark
NEARLY_ALL = 0.9
# These three are judgements, since no published run varies one thing alone. A host's time for a
# call, as a multiple of the usual; and how much a range grows at each end.
HOSTS = (0.8, 1.4)
UNCHECKED_CARD, UNMEASURED_RATE = 1.05, 1.15
RATES = {"float32": "flops", "tf32": "tf32_flops", "16 bits": "half_flops"}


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
    time_is: str = "estimate"  # or "at least" or "at most", where a price is missing


@cache
def accuracy() -> dict[str, Any]:
    return json.loads(ACCURACY.read_bytes())


def format_of(precision: str) -> str:
    return "16 bits" if precision in HALVES else precision


def main_precision(trace: Trace, machine: Machine) -> str:
    flops: dict[str, int] = defaultdict(int)
    for op in trace.operations:
        if op.cost.kind in PRODUCTS:
            flops[precision_of(op.cost, machine)] += op.cost.flops * op.repeats
    return max(flops, key=flops.__getitem__, default="float32")


def kind_of_work(cost: Cost, machine: Machine) -> str:
    """Products are told apart by their format."""
    kind, precision = cost.kind, precision_of(cost, machine)
    is_emulated = precision == "bfloat16" and machine.is_gpu and not machine.is_ampere
    if kind in PRODUCTS:
        return f"{kind} in {'emulation' if is_emulated else format_of(precision)}"
    is_wide = precision.startswith(("float64", "complex")) and kind != "unknown"
    return f"{kind} in {precision}" if is_wide else kind


def shares_of(trace: Trace, times: list[Time], machine: Machine) -> dict[str, float]:
    """Of the time, for each kind of operation."""
    shares: dict[str, float] = defaultdict(float)
    total = sum(time.seconds for time in times) or 1
    for op, time in zip(trace.operations, times, strict=True):
        shares[kind_of_work(op.cost, machine)] += (time.memory + time.arithmetic) / total
        shares["overhead"] += time.overhead / total
        if op.cost.kind == "recurrent" and machine.is_gpu:
            # Its price leaves out a launch for each step, so a small share proves nothing.
            steps = op.reads[0].shape[0] * op.repeats
            shares["recurrent steps"] += steps * machine.call_seconds / total
    return shares


def kind_of(trace: Trace, machine: Machine) -> str:
    """The name under which the record keeps the errors of such steps."""
    number_format = format_of(main_precision(trace, machine))
    if not machine.is_gpu:
        return number_format
    products = [op.cost for op in trace.operations if op.cost.kind in PRODUCTS]
    convolutions = sum(cost.kind in ("convolution", "depthwise") for cost in products)
    phases = {op.phase for op in trace.operations}
    words = [
        number_format,
        "convolutions" if convolutions > 0.1 * len(products) else "products",
        "training"
        if "backward" in phases
        else "decoding"
        if "decode" in phases
        else "inference",
        "compiled" * any(op.compiled for op in trace.operations),
        "several devices" * any(op.cost.kind == "collective" for op in trace.operations),
    ]
    return ", ".join(filter(None, words))


def host_range(trace: Trace, machine: Machine) -> tuple[float, float]:
    """The step's time with a fast host and with a slow one. A calibration timed its own."""
    is_known = not machine.is_gpu or machine.sources.get("flops") == CALIBRATED
    kernels = kernel_times(trace.operations, machine)
    hosts = (
        replace(machine, call_seconds=machine.call_seconds * share)
        for share in ((1, 1) if is_known else HOSTS)
    )
    fast, slow = (sum(t.seconds for t in queued(trace.operations, kernels, h)) for h in hosts)
    return fast, slow


def doubt_about(machine: Machine, number_format: str, cards: list[str]) -> float | None:
    """How much wider the range is than on a checked card. None: its constants are unknown."""
    if machine.sources.get("flops") == CALIBRATED:
        return UNCHECKED_CARD if machine.is_gpu else 1
    if GPUS.get(machine.name) != machine:
        return None
    if machine.name in cards:
        return 1
    sources = machine.sources.get(RATES.get(number_format, "")), machine.sources["bandwidth"]
    return UNMEASURED_RATE if DATA_SHEET in sources else UNCHECKED_CARD


@dataclass(frozen=True)
class Evidence:
    """The checked steps of one kind, as they bear on one machine."""

    checked: dict[str, Any]
    doubt: float
    spanned: frozenset[str]  # a range is given if NEARLY_ALL of the time is in these kinds

    @property
    def spread(self) -> tuple[float, float]:
        """A range's ends, as multiples of the times with a fast and with a slow host."""
        low, high = self.checked["spread"]
        return low / self.doubt, high * self.doubt


def evidence_for(kind: str, precision: str, machine: Machine) -> Evidence | None:
    """`kind` is of the step."""
    steps = accuracy()["gpu" if machine.is_gpu else "cpu"]["steps"]
    checked = steps.get(kind)
    doubt = checked and doubt_about(machine, format_of(precision), checked["cards"])
    if not doubt:
        return None
    # A step may mix what was checked apart, such as FP32 attention between 16-bit products.
    network = kind.split(", ")[1:2]
    alike = (step for name, step in steps.items() if name.split(", ")[1:2] == network)
    spanned = frozenset(operation for step in alike for operation in step["operations"])
    return Evidence(checked, doubt, spanned | {"overhead"})  # a range allows for any host


def caveats_of(shares: dict[str, float], machine: Machine) -> tuple[str, ...]:
    def matters(word: str) -> bool:
        return sum(share for kind, share in shares.items() if word in kind) > 1 - NEARLY_ALL

    has_tensor_cores = machine.is_gpu and machine.capability >= 7
    applies = {
        "host bound": machine.is_gpu and shares["overhead"] > 0.25,
        "emulated": matters("emulation"),
        "busy": machine.sources.get("flops") == DISTURBED,
        "recurrent": machine.is_gpu and matters("recurrent"),
        "float64": machine.is_gpu and matters("float64") and not machine.double_flops,
        "no tensor rate": has_tensor_cores
        and any(
            matters(f"in {format_of(precision)}") and not tensor_rate(precision, machine)
            for precision in ("float16", "tf32")
        ),
    }
    return tuple(name for name, is_so in applies.items() if is_so)


def trust_in(trace: Trace, times: list[Time], machine: Machine) -> Trust:
    precision, shares = main_precision(trace, machine), shares_of(trace, times, machine)
    caveats = caveats_of(shares, machine)
    # An operation with no formula is priced by its bytes, so a small share proves nothing.
    if shares["unknown"] or {"recurrent", "float64"} & set(caveats):
        return Trust(precision, None, None, caveats, time_is="at least")
    if {"busy", "no tensor rate"} & set(caveats):
        return Trust(precision, None, None, caveats, time_is="at most")
    evidence = evidence_for(kind_of(trace, machine), precision, machine)
    if not evidence or sum(shares[kind] for kind in sorted(evidence.spanned)) < NEARLY_ALL:
        return Trust(precision, None, None, caveats)
    checked = evidence.checked
    covered = sum(shares[kind] for kind in checked["operations"])
    (fast, slow), (low, high) = host_range(trace, machine), evidence.spread
    is_checked = covered >= NEARLY_ALL and evidence.doubt == 1
    waiting = shares["overhead"] * ("overhead" not in checked["operations"])
    is_alike = covered + waiting >= NEARLY_ALL  # the host's pace does not change the peak
    return Trust(
        precision,
        Error(**checked["time"]) if is_checked else None,
        Error(**checked["memory"]) if is_alike and "memory" in checked else None,
        caveats,
        (fast * low, slow * high),
    )
