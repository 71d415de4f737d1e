"""Measure this machine's constants, each with one operation, and keep them for next time."""

import os
import platform
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from book.errors import BookError
from book.files import digest, read_cached, read_text, write_cached
from book.predictor.capture import costs
from book.predictor.capture.costs import cost_of
from book.predictor.capture.internals import DispatchMode, Op
from book.predictor.capture.settings import own_settings
from book.predictor.hardware.machine import CALIBRATED, DISTURBED, Machine, from_constants
from book.predictor.hardware.probes import memory_of, seconds_for
from book.predictor.pricing.cpu import kernel_name
from book.predictor.pricing.gpu import FACTORS
from book.predictor.trace import Cost
from book.project import Project

Work = Callable[[], object]
ROUNDS, BUDGET_SECONDS = 7, 6
QUIET_SHARE, LOOK_SECONDS = 0.8, 0.2  # of the time that our threads must get, and for how long
IMAGES, ROWS = (16, 64, 28, 28), (1024, 1024)
# For each kind of CPU kernel, one call and the shapes of its arguments.
CPU_KERNELS: dict[str, tuple[Callable[..., Tensor], list[tuple[int, ...]]]] = {
    "batched": (torch.bmm, [(32, 128, 64), (32, 64, 128)]),
    "convolution": (partial(F.conv2d, padding=1), [IMAGES, (64, 64, 3, 3)]),
    "depthwise": (partial(F.conv2d, padding=1, groups=64), [IMAGES, (64, 1, 3, 3)]),
    "attention": (F.scaled_dot_product_attention, [(4, 8, 192, 64)] * 3),
    "recurrent": (
        lambda x, h, *weights: torch.lstm(x, (h, h), weights, True, 1, 0, True, False, False)[
            0
        ],
        [(32, 32, 256), (1, 32, 256), (1024, 256), (1024, 256), (1024,), (1024,)],
    ),
    "function": (F.gelu, [ROWS]),
    "random": (lambda x: x.detach().bernoulli_(0.5), [ROWS]),
    "softmax": (partial(F.softmax, dim=-1), [ROWS]),
    "layer_norm": (lambda x, w, b: F.layer_norm(x, w.shape, w, b), [ROWS, (1024,), (1024,)]),
    "batch_norm": (lambda x, w: F.batch_norm(x, None, None, w, training=True), [IMAGES, (64,)]),
    "pool": (partial(F.max_pool2d, kernel_size=2), [IMAGES]),
}
measured_while_busy: dict[Path, dict[str, Any]] = {}


class Costs(DispatchMode):
    """Lets operations run, and notes what each would be charged."""

    def __init__(self) -> None:
        super().__init__()
        self.costs: list[Cost] = []

    def __torch_dispatch__(self, op: Op, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = op(*args, **(kwargs or {}))
        self.costs.append(cost_of(op, args, kwargs or {}, result))
        return result


def costs_of(work: Work) -> list[Cost]:
    with Costs() as mode:
        work()
    return mode.costs


def median_seconds(probes: dict[str, Work], device: str) -> dict[str, float]:
    """In turns, so that a busy moment hurts one reading of each and not all of one."""
    readings: dict[str, list[float]] = {name: [] for name in probes}
    deadline = time.perf_counter() + BUDGET_SECONDS
    for turn in range(ROUNDS):
        for name, work in probes.items():
            work()
            readings[name].append(seconds_for(work, device, calls=5 if device == "cuda" else 1))
        if turn and time.perf_counter() > deadline:
            break
    return {name: median(seconds) for name, seconds in readings.items()}


def product(side: int, device: str, dtype: torch.dtype = torch.float32) -> Work:
    return partial(F.linear, *torch.randn(2, side, side, device=device).to(dtype))


def small_calls(device: str) -> Work:
    """A hundred layers of almost no work, forward and backward, with autograd's bookkeeping."""
    layer, x = torch.nn.Linear(8, 8, device=device), torch.ones(8, 8, device=device)
    return lambda: torch.nn.Sequential(*[layer] * 100)(x).sum().backward()


def measure_cpu() -> Machine:
    large, medium = torch.ones(2**24), torch.ones(2**20)
    probes: dict[str, Work] = {
        "calls": small_calls("cpu"),
        "stream": partial(torch.neg, large, out=large.clone()),
        "fresh": large.neg,
        "cached": medium.neg,
        "product": product(768, "cpu"),
    }
    for name, dtype in (("bfloat16", torch.bfloat16), ("float16", torch.float16)):
        is_fast = min(seconds_for(product(128, "cpu", dtype), "cpu") for _ in "123") < 3e-4
        probes[name] = product(768 if is_fast else 128, "cpu", dtype)
    for kind, (function, shapes) in CPU_KERNELS.items():
        arguments = [torch.randn(shape).mul(0.1).requires_grad_() for shape in shapes]
        probes[kind] = partial(function, *arguments)
        if (y := function(*arguments)).requires_grad:
            backward = partial(torch.autograd.grad, y, arguments, torch.randn_like(y))
            probes[f"{kind}_backward"] = partial(backward, retain_graph=True)
    seconds = median_seconds(probes, "cpu")
    cached = 2 * medium.nbytes / seconds["cached"]

    def rate(name: str) -> float:
        """The iron law, solved for the rate."""
        costs = [c for c in costs_of(probes[name]) if name in (kernel_name(c), c.kind)]
        costs = costs or costs_of(probes[name])
        waiting = min(sum(c.bytes for c in costs) / cached, 0.9 * seconds[name])
        return sum(c.flops for c in costs) / (seconds[name] - waiting)

    rates = {name: rate(name) for name in list(probes)[4:]}
    return Machine(
        "cpu",
        flops=rates.pop("product"),
        bandwidth=2 * large.nbytes / seconds["stream"],
        device="cpu",
        call_seconds=seconds["calls"] / len(costs_of(probes["calls"])),
        cache_bandwidth=cached,
        page_bandwidth=large.nbytes / max(seconds["fresh"] - seconds["stream"], 1e-6),
        kernel_flops=rates,
    )


def measure_gpu(device: str, is_ampere: bool, side: int = 4096) -> Machine:
    def with_precision(precision: str, work: Work) -> None:
        before, torch.backends.cuda.matmul.fp32_precision = (
            torch.backends.cuda.matmul.fp32_precision,
            precision,
        )
        try:
            work()
        finally:
            torch.backends.cuda.matmul.fp32_precision = before

    rows = torch.randn(4 * side, side, device=device)
    heads = torch.randn(64, side // 4, 64, device=device)
    probes: dict[str, Work] = {
        "calls": small_calls(device),
        "stream": rows.neg,
        "rows": partial(rows.softmax, -1),
        "product": partial(with_precision, "ieee", product(side, device)),
        "tf32": partial(with_precision, "tf32", product(side, device)),
        "batched": partial(with_precision, "ieee", partial(torch.bmm, heads, heads.mT)),
        "half": product(side, device, torch.float16),
        "double": product(side // 4, device, torch.float64),
    }
    seconds = median_seconds(probes, device)
    calls = sum(
        1 if c.kind == "view" else FACTORS["training call"] for c in costs_of(probes["calls"])
    )
    return Machine(
        device,
        flops=2 * side**3 / seconds["product"],
        bandwidth=2 * rows.nbytes / seconds["stream"],
        call_seconds=seconds["calls"] / calls,
        half_flops=2 * side**3 / seconds["half"],
        double_flops=2 * (side // 4) ** 3 / seconds["double"],
        tf32_flops=2 * side**3 / seconds["tf32"] if is_ampere else None,
        batched_flops=2 * heads.numel() * heads.shape[1] / seconds["batched"],
        row_bandwidth=2 * rows.nbytes / seconds["rows"],
    )


def cache_file(device: str) -> Path:
    """One for each machine, release of torch, number of threads and version of the probes."""
    gpu = torch.cuda.get_device_name() if device == "cuda" else None
    facts = platform.uname(), os.cpu_count(), gpu, torch.__version__, torch.get_num_threads()
    sources = [read_text(Path(file)) for file in (__file__, costs.__file__)]
    key = digest(repr(facts), sources)
    return Project.find().cache / "explain" / f"{device}-{key}.json"


def is_busy(device: str) -> bool:
    """Whether another program takes time from our threads, or holds much of the GPU."""
    work = product(384, "cpu") if device == "cpu" else partial(sum, range(10**4))
    work()
    start, used = time.perf_counter(), time.process_time()
    while (passed := time.perf_counter() - start) < LOOK_SECONDS:
        work()
    threads = torch.get_num_threads() if device == "cpu" else 1
    if time.process_time() - used < QUIET_SHARE * threads * passed:
        return True
    if device == "cpu":
        return False
    free, total = torch.cuda.mem_get_info()
    return total - free - torch.cuda.memory_reserved() > 1e9 + 0.1 * total


def measure(device: str) -> dict[str, Any]:
    if device == "cpu":
        return asdict(measure_cpu())
    gpu: Any = torch.cuda.get_device_properties()
    return asdict(measure_gpu(device, is_ampere=gpu.major >= 8)) | {
        "capability": gpu.major + gpu.minor / 10,
        "full_name": gpu.name,
        "resident_threads": gpu.multi_processor_count * gpu.max_threads_per_multi_processor,
        "cycle_rate": gpu.multi_processor_count * gpu.clock_rate * 1e3,
        "cache_bytes": gpu.L2_cache_size,
    }


def constants_of(device: str) -> dict[str, Any]:
    """What was measured on a busy machine serves only while it stays busy, and is not saved."""
    path = cache_file(device)
    if (constants := read_cached(path)) is not None:
        return constants
    with own_settings(device):
        was_busy = is_busy(device)
        if was_busy and path in measured_while_busy:
            return measured_while_busy[path]
        constants = measure(device)
        was_busy = was_busy or is_busy(device)
    source = DISTURBED if was_busy else CALIBRATED
    constants["sources"] = dict.fromkeys(("flops", "bandwidth"), source)
    if was_busy:
        measured_while_busy[path] = constants
    else:
        with suppress(OSError):  # without a cache, the next call measures again
            write_cached(path, constants)
    return constants


def this_machine(device: str | None = None) -> Machine:
    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    return from_constants(constants_of(device) | {"memory_bytes": memory_of(device)})


def measured_afresh() -> Machine:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    cache_file(device).unlink(missing_ok=True)
    machine = this_machine(device)
    if machine.sources["flops"] == DISTURBED:
        raise BookError("another program is using this machine: stop it, and calibrate again")
    return machine
