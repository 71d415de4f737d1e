"""What one operation asks of a GPU: the plain roofline, and what that leaves out.

An operation is one or more stages, which run in turn. Each has a kind, and each kind has one
factor, shared by all models and cards. Most stages count elements, because a kernel that works
out an address for each one runs out of cycles before it runs out of bandwidth.
"""

import json
from collections.abc import Iterator
from math import ceil, prod
from pathlib import Path
from typing import NamedTuple

from book.predictor.hardware.machine import Machine
from book.predictor.pricing.layouts import contiguous, is_channels_last, is_unaligned, walk
from book.predictor.trace import PACKED, Cost, Operation, Tensor

FACTORS_FILE = Path(__file__).with_name("factors.json")  # fitted by the benchmark
FACTORS: dict[str, float] = json.loads(FACTORS_FILE.read_bytes())
HALVES = ("float16", "bfloat16")
TENSOR_RAMP_SECONDS = 4e-6  # as `Machine.ramp_seconds`, for tensor cores
TILE = 32  # a tensor-core kernel works on whole tiles of at least this side
QUERY_SCORES = 256  # starting and finishing a query costs attention as much as so many scores
UNPACKING_CYCLES = 0.026  # for each packed weight, by gpt-fast's 8-bit and 4-bit decoding
CACHE_SPEEDUP = 2.5  # of a kernel whose tensors all lie in the L2 cache


class Stage(NamedTuple):
    kind: str
    plain: float  # its seconds, before the kind's factor
    floor: float = 0.0  # what its bytes need meanwhile
    is_arithmetic: bool = False

    @property
    def seconds(self) -> float:
        return max(FACTORS.get(self.kind, 1.0) * self.plain, self.floor)


def precision_of(cost: Cost, machine: Machine) -> str:
    """The format in which the machine does this operation's arithmetic."""
    heeds_flag = machine.is_ampere and cost.kind not in ("attention", "depthwise")
    return "tf32" if cost.allows_tf32 and heeds_flag else cost.dtype


def tensor_rate(precision: str, gpu: Machine) -> float | None:
    """None if tensor cores do not do this format, or their rate is not known."""
    if precision == "tf32":
        return gpu.tf32_flops
    if precision == "float16" or (precision == "bfloat16" and gpu.is_ampere):
        return gpu.half_flops
    if precision.startswith(("int8", "float8")) and gpu.capability >= 7.5:
        return gpu.half_flops and 2 * gpu.half_flops
    return None


def plain_rate(precision: str, gpu: Machine) -> float:
    if precision in ("float64", "complex128"):
        return gpu.double_flops or gpu.flops
    is_emulated = precision == "bfloat16" and not gpu.is_ampere
    return gpu.flops * (0.55 if is_emulated else 1)  # users' T4s: 2.0 to 2.5 TFLOP/s of 4.2


def arithmetic_seconds(flops: float, cost: Cost, gpu: Machine) -> float:
    precision = precision_of(cost, gpu)
    if rate := tensor_rate(precision, gpu):
        return flops / rate + min(flops / rate, TENSOR_RAMP_SECONDS)
    rate = plain_rate(precision, gpu)
    if cost.kind != "product" and gpu.batched_flops:
        rate *= gpu.batched_flops / gpu.flops
    return flops / rate + min(flops / rate, gpu.ramp_seconds)


def cycle_seconds(cycles: float, gpu: Machine) -> float:
    """Cards have about one cycle of a multiprocessor for every eight bytes of bandwidth."""
    return cycles / (gpu.cycle_rate or gpu.bandwidth / 8)


def streaming_seconds(operation: Operation, gpu: Machine, rate: float | None = None) -> float:
    """What the previous kernel wrote may still be in the cache. Weights are not."""
    size = operation.cost.bytes
    cached = min(1, gpu.cache_bytes / size) ** 2 if size and operation.phase != "update" else 0
    return size / (rate or gpu.bandwidth) * (1 - cached + cached / CACHE_SPEEDUP)


def padding(size: int, tile: int) -> float:
    return ceil(size / tile) * tile / size if size else 1


def largest(operation: Operation) -> Tensor | None:
    tensors = operation.reads + operation.writes
    return max(tensors, key=lambda tensor: tensor.elements, default=None)


def tiled(kind: str, flops: float, operation: Operation, gpu: Machine) -> Stage:
    """The operands arrive while the arithmetic goes on."""
    seconds = arithmetic_seconds(flops, operation.cost, gpu)
    return Stage(kind, seconds, operation.cost.bytes / gpu.bandwidth, is_arithmetic=True)


def product(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    cost = operation.cost
    yield tiled("product", cost.flops, operation, gpu)
    if weights := sum(t.elements for t in operation.reads if t.dtype == PACKED):
        yield Stage("unpacking", cycle_seconds(UNPACKING_CYCLES * weights, gpu))
    if tensor_rate(precision_of(cost, gpu), gpu):
        results = sum(tensor.elements for tensor in operation.writes)
        yield Stage("result", cycle_seconds(results, gpu))  # the tensor cores idle meanwhile
        if any(map(is_unaligned, operation.reads + operation.writes)):
            loads = cost.flops / 2 / TILE**2  # one element at a time
            yield Stage("unaligned", cycle_seconds(loads, gpu), is_arithmetic=True)


def attention(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    """Its products run on the tensor cores, and the softmax of each score does not."""
    cost = operation.cost
    yield tiled("product", cost.flops * (1 - cost.skipped), operation, gpu)
    heads = [tensor.shape for tensor in operation.reads if len(tensor.shape) == 4]
    if len(heads) > 2:
        scores = prod(heads[0][:-1]) * (heads[2][-2] * (1 - cost.skipped) + QUERY_SCORES)
        kind = "score backward" if cost.is_gradient else "score"
        yield Stage(kind, cycle_seconds(scores, gpu), is_arithmetic=True)


def convolution(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    """A product of pixels by filters, which tensor cores can do only with the channels last."""
    cost, reads = operation.cost, operation.reads
    x, weight = reads[1:3] if cost.is_gradient else reads[:2]
    y = reads[0] if cost.is_gradient else operation.writes[0]
    # Inductor changes the layout of a convolutional network once, for all of its layers.
    is_last = operation.compiled or is_channels_last(x) or is_channels_last(weight)
    passes = 2 if cost.is_gradient else 1
    if cost.kind == "depthwise":
        yield Stage("stream", (1 + cost.is_gradient / 3) * streaming_seconds(operation, gpu))
        kind = "depthwise" + " backward" * cost.is_gradient + ", channels last" * is_last
        yield Stage(kind, cycle_seconds(cost.flops / 2, gpu))
    else:
        flops, on_tensor_cores = float(cost.flops), tensor_rate(precision_of(cost, gpu), gpu)
        if on_tensor_cores:
            groups = max(1, x.shape[1] // weight.shape[1])
            flops *= padding(weight.shape[0] // groups, TILE) * padding(weight.shape[1], 8)
        kind = "convolution backward" if cost.is_gradient else "convolution"
        yield tiled(kind, flops, operation, gpu)
        if on_tensor_cores and not is_last:
            kind = "layout" if prod(weight.shape[2:]) > 1 else "layout, one pixel"
            yield Stage(kind, passes * 2 * (x.bytes + y.bytes) / gpu.bandwidth)
    has_bias = len(operation.writes if cost.is_gradient else reads) > 2
    if has_bias and not operation.compiled:  # cuDNN leaves it to a kernel of its own
        yield Stage(
            "strided", cycle_seconds(y.elements, gpu), 2 / passes * y.bytes / gpu.bandwidth
        )


def by_elements(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    cost, tensor = operation.cost, largest(operation)
    kind, elements = cost.kind, tensor.elements if tensor else cost.bytes / 8
    by_rows = kind in ("softmax", "layer_norm", "scatter")
    floor = streaming_seconds(operation, gpu, gpu.row_bandwidth if by_rows else None)
    if cost.is_gradient and kind == "softmax" and "log" not in operation.name:
        floor *= 2  # CUDA first multiplies the gradient by the output, in a kernel of its own
    arithmetic = cost.flops / plain_rate(cost.dtype.replace("bfloat", "float"), gpu)
    if arithmetic > floor:
        yield Stage("stream", arithmetic, is_arithmetic=True)
    elif kind == "batch_norm":
        yield Stage("batch_norm backward" if cost.is_gradient else kind, floor)
    elif kind == "fused":
        yield Stage(kind, floor)
    elif kind in ("softmax", "layer_norm", "pool", "reduction"):
        yield Stage(kind + " backward" * cost.is_gradient, cycle_seconds(elements, gpu), floor)
        if kind == "layer_norm" and len(operation.writes) > 1 and not cost.is_gradient:
            yield Stage("row", cycle_seconds(operation.writes[1].elements, gpu))
    elif kind in ("elementwise", "function", "copy") and cost.calls == 1 and operation.writes:
        kind, loops = addressing(operation)
        yield Stage(kind, cycle_seconds(loops * elements, gpu), floor)
    else:
        yield Stage("stream", floor)


def addressing(operation: Operation) -> tuple[str, int]:
    """A kernel loads several elements at once only if its tensors share a layout and a type.
    Otherwise it works out each address, with a division for each loop."""
    result, operands = operation.writes[0], [t for t in operation.reads if t.shape]
    if operation.name == "cat":
        loops = max(
            (walk((t.shape, contiguous(t.shape)), (t[1:3],))[0] for t in operands), default=1
        )
        return "strided", loops
    if any(len(t.shape) > len(result.shape) for t in operands):
        return "strided", 1
    loops, jumps = walk(result[1:3], tuple(t[1:3] for t in operands))
    if jumps or loops > 1:
        return ("transposing", 1) if jumps else ("strided", loops)
    sizes = {t.itemsize for t in (result, *operands) if t.dtype != "bool"}
    return "strided", int(len(sizes) > 1)


def stages_of(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    kind = operation.cost.kind
    if kind in ("convolution", "depthwise") and len(operation.reads) > 1:
        return convolution(operation, gpu)
    if kind == "attention":
        return attention(operation, gpu)
    if kind in ("product", "batched", "recurrent", "convolution"):
        return product(operation, gpu)
    return by_elements(operation, gpu)
