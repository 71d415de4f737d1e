"""The iron law, one operation at a time: overhead, memory and arithmetic."""

from dataclasses import dataclass

from book.predictor.hardware.machine import Machine
from book.predictor.trace import PRODUCTS, Cost, Operation

BY_ROWS = {"softmax", "layer_norm", "batch_norm", "pool", "depthwise", "scatter"}
# The C library keeps smaller blocks for reuse. It maps a larger one afresh every time.
MAPPED_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Time:
    overhead: float = 0.0
    memory: float = 0.0
    arithmetic: float = 0.0

    @property
    def seconds(self) -> float:
        return self.overhead + self.memory + self.arithmetic


def precision_of(cost: Cost, machine: Machine) -> str:
    """The format in which the machine does this operation's arithmetic."""
    if cost.allows_tf32 and machine.is_ampere:
        return "tf32"
    return cost.dtype


def kernel_name(cost: Cost) -> str:
    return cost.kind + ("_backward" if cost.is_gradient else "")


def gpu_seconds(cost: Cost, gpu: Machine) -> tuple[float, float]:
    """The time that the kernel's arithmetic needs, and the time that its bytes need."""
    by_rows = cost.kind in BY_ROWS or cost.is_strided
    memory = cost.bytes / (by_rows and gpu.row_bandwidth or gpu.bandwidth)
    if cost.kind not in PRODUCTS - {"depthwise"}:
        return cost.flops / gpu.flops, memory
    faster = {"tf32": gpu.tf32_flops, "float16": gpu.half_flops}
    faster["bfloat16"] = gpu.half_flops if gpu.is_ampere else None
    speedup = (faster.get(precision_of(cost, gpu)) or gpu.flops) / gpu.flops
    rate = gpu.flops if cost.kind == "product" else gpu.batched_flops or gpu.flops
    steady = cost.flops * (1 - cost.skipped) / rate
    return (steady + min(steady, gpu.ramp_seconds)) / speedup, memory


def cpu_seconds(cost: Cost, cpu: Machine) -> tuple[float, float]:
    rates = cpu.kernel_flops
    rate = rates.get(kernel_name(cost)) or rates.get(cost.kind) or cpu.flops
    if cost.kind in PRODUCTS and cost.dtype in ("float16", "bfloat16"):
        half = rates.get(precision_of(cost, cpu)) or cpu.half_flops or cpu.flops
        rate *= half / cpu.flops
    is_cached = cost.bytes / cost.calls < MAPPED_BYTES
    bandwidth = is_cached and cpu.cache_bandwidth or cpu.bandwidth
    return cost.flops / rate, cost.bytes / bandwidth


def kernel_time(operation: Operation, machine: Machine) -> Time:
    if machine.is_gpu:  # it computes while it waits for memory, so the slower sets the pace
        arithmetic, memory = gpu_seconds(operation.cost, machine)
        return Time(arithmetic=arithmetic) if arithmetic > memory else Time(memory=memory)
    arithmetic, memory = cpu_seconds(operation.cost, machine)  # a core mostly takes turns
    if machine.page_bandwidth:
        memory += (
            sum(n for n in operation.allocated if n >= MAPPED_BYTES) / machine.page_bandwidth
        )
    return Time(memory=memory, arithmetic=arithmetic)


def times_of(operations: list[Operation], machine: Machine) -> list[Time]:
    """What each operation adds to the step. A GPU works while the host issues later calls."""
    times, issued, finished = [], 0.0, 0.0
    for operation in operations:
        kernel = kernel_time(operation, machine)
        if machine.is_gpu:
            issued += machine.call_seconds
            overhead = max(0.0, issued - finished)
            overhead += machine.kernel_seconds * (operation.cost.kind != "view")
            finished += overhead + kernel.seconds
        else:
            overhead = machine.call_seconds * operation.cost.calls
        parts = overhead, kernel.memory, kernel.arithmetic
        times.append(Time(*(operation.repeats * part for part in parts)))
    return times


def seconds_of(operations: list[Operation], machine: Machine) -> float:
    return sum(time.seconds for time in times_of(operations, machine))
