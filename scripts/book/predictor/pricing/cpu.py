"""What one operation asks of a CPU, where each kind of kernel has its own measured rate."""

from book.predictor.hardware.machine import Machine
from book.predictor.trace import PRODUCTS, Cost, Operation

# The C library keeps smaller blocks for reuse. It maps a larger one afresh every time.
MAPPED_BYTES = 32 * 2**20


def kernel_name(cost: Cost) -> str:
    return cost.kind + ("_backward" if cost.is_gradient else "")


def arithmetic_seconds(cost: Cost, cpu: Machine) -> float:
    rates = cpu.kernel_flops
    rate = rates.get(kernel_name(cost)) or rates.get(cost.kind) or cpu.flops
    if cost.kind in PRODUCTS and cost.dtype in ("float16", "bfloat16"):
        rate *= (rates.get(cost.dtype) or cpu.half_flops or cpu.flops) / cpu.flops
    elif cost.dtype in ("float64", "complex128"):  # a register holds half as many
        rate *= (cpu.double_flops or cpu.flops / 2) / cpu.flops
    return cost.flops / rate


def memory_seconds(operation: Operation, cpu: Machine) -> float:
    cost = operation.cost
    is_cached = cost.bytes / cost.calls < MAPPED_BYTES
    seconds = cost.bytes / (is_cached and cpu.cache_bandwidth or cpu.bandwidth)
    fresh = sum(size for size in operation.allocated if size >= MAPPED_BYTES)
    return seconds + (fresh / cpu.page_bandwidth if cpu.page_bandwidth else 0)
