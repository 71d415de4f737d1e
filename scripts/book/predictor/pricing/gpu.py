"""What one operation asks of a GPU: the plain roofline, and what that leaves out.

An operation is one or more stages, which run in turn. A stage has a plain time and names the
factors that multiply it, which all models and cards share. Many stages count elements, because
a kernel that works out an address for each runs out of cycles before it runs out of bandwidth.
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
CACHE_SPEEDUP = 2.5  # of a kernel whose tensors all lie in the L2 cache


class Stage(NamedTuple):
    factors: tuple[str, ...]  # keys of FACTORS
    plain: float  # its seconds without them
    floor: float = 0.0  # what its bytes need meanwhile
    is_arithmetic: bool = False

    @property
    def seconds(self) -> float:
        return max(prod(FACTORS[name] for name in self.factors) * self.plain, self.floor)


def of_pass(factor: str, cost: Cost) -> tuple[str, ...]:
    return (factor, "backward") if cost.is_gradient else (factor,)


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


def tiled(flops: float, operation: Operation, gpu: Machine) -> Stage:
    """The operands arrive while the arithmetic goes on."""
    cost = operation.cost
    precision = precision_of(cost, gpu)
    rate, ramp = tensor_rate(precision, gpu), TENSOR_RAMP_SECONDS
    if not rate:
        rate, ramp = plain_rate(precision, gpu), gpu.ramp_seconds
        if cost.kind != "product" and gpu.batched_flops:
            rate *= gpu.batched_flops / gpu.flops
    seconds = flops / rate + min(flops / rate, ramp)
    return Stage((), seconds, cost.bytes / gpu.bandwidth, is_arithmetic=True)


def product(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    cost = operation.cost
    yield tiled(cost.flops, operation, gpu)
    if weights := sum(t.elements for t in operation.reads if t.dtype == PACKED):
        yield Stage(("unpacking",), cycle_seconds(weights, gpu))
    tensors = operation.reads + operation.writes
    if tensor_rate(precision_of(cost, gpu), gpu) and any(map(is_unaligned, tensors)):
        loads = cost.flops / 2 / TILE**2  # one element at a time
        yield Stage(("unaligned",), cycle_seconds(loads, gpu), is_arithmetic=True)


def attention(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    """Its products run on the tensor cores, and the softmax of each score does not."""
    cost = operation.cost
    yield tiled(cost.flops * (1 - cost.skipped), operation, gpu)
    heads = [tensor.shape for tensor in operation.reads if len(tensor.shape) == 4]
    if len(heads) > 2:
        scores = prod(heads[0][:-1]) * (heads[2][-2] * (1 - cost.skipped) + QUERY_SCORES)
        yield Stage(of_pass("score", cost), cycle_seconds(scores, gpu), is_arithmetic=True)


def convolution(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    """A product of pixels by filters, which tensor cores can do only with the channels last."""
    cost, reads = operation.cost, operation.reads
    x, weight = reads[1:3] if cost.is_gradient else reads[:2]
    y = reads[0] if cost.is_gradient else operation.writes[0]
    # Inductor changes the layout of a convolutional network once, for all of its layers.
    # A filter of one pixel is a plain product in either layout.
    is_last = operation.compiled or is_channels_last(x) or is_channels_last(weight)
    passes = 2 if cost.is_gradient else 1
    if cost.kind == "depthwise":
        yield Stage((), (1 + cost.is_gradient / 3) * streaming_seconds(operation, gpu))
        factor = "depthwise backward" if cost.is_gradient else "depthwise"
        factors = (factor, "channels last") if is_last else (factor,)
        yield Stage(factors, cycle_seconds(cost.flops / 2, gpu))
    else:
        flops, on_tensor_cores = float(cost.flops), tensor_rate(precision_of(cost, gpu), gpu)
        if on_tensor_cores:
            groups = max(1, x.shape[1] // weight.shape[1])
            flops *= padding(weight.shape[0] // groups, TILE) * padding(weight.shape[1], 8)
        yield tiled(flops, operation, gpu)
        if on_tensor_cores and not is_last:
            yield Stage(("layout",), passes * 2 * (x.bytes + y.bytes) / gpu.bandwidth)
    has_bias = len(operation.writes if cost.is_gradient else reads) > 2
    if has_bias and not operation.compiled:  # cuDNN leaves it to a kernel of its own
        floor = 2 / passes * y.bytes / gpu.bandwidth
        yield Stage(("address",), cycle_seconds(y.elements, gpu), floor)


def by_elements(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    cost, tensor = operation.cost, largest(operation)
    kind, elements = cost.kind, tensor.elements if tensor else cost.bytes / 8
    by_rows = kind in ("softmax", "layer_norm", "scatter")
    floor = streaming_seconds(operation, gpu, gpu.row_bandwidth if by_rows else None)
    if cost.is_gradient and kind == "softmax" and "log" not in operation.name:
        floor *= 2  # CUDA first multiplies the gradient by the output, in a kernel of its own
    arithmetic = cost.flops / plain_rate(cost.dtype.replace("bfloat", "float"), gpu)
    if arithmetic > floor:
        yield Stage((), arithmetic, is_arithmetic=True)
    elif kind in ("batch_norm", "fused"):
        yield Stage(of_pass("traffic", cost), floor)
    elif kind in ("softmax", "layer_norm", "pool"):
        yield Stage(of_pass("element", cost), cycle_seconds(elements, gpu), floor)
        if kind == "layer_norm" and len(operation.writes) > 1 and not cost.is_gradient:
            yield Stage(("row",), cycle_seconds(operation.writes[1].elements, gpu))
    elif kind == "reduction":
        yield Stage(("address",), cycle_seconds(2 * elements, gpu), floor)
    elif kind in ("elementwise", "function", "copy") and cost.calls == 1 and operation.writes:
        yield Stage(("address",), cycle_seconds(divisions(operation) * elements, gpu), floor)
    else:
        yield Stage((), floor)


def divisions(operation: Operation) -> int:
    """A kernel loads several elements at once only if its tensors share a layout and a type.
    Otherwise it works out each address, with a division for each loop."""
    result, operands = operation.writes[0], [t for t in operation.reads if t.shape]
    if operation.name == "cat":
        layouts = (((t.shape, contiguous(t.shape)), (t[1:3],)) for t in operands)
        return max((walk(*each)[0] for each in layouts), default=1)
    if any(len(t.shape) > len(result.shape) for t in operands):
        return 1
    loops, jumps = walk(result[1:3], tuple(t[1:3] for t in operands))
    if jumps or loops > 1:
        return 2 if jumps else loops  # a transposing copy waits for memory, whatever its loops
    return int(len({t.itemsize for t in (result, *operands) if t.dtype != "bool"}) > 1)


def stages_of(operation: Operation, gpu: Machine) -> Iterator[Stage]:
    kind = operation.cost.kind
    if kind in ("convolution", "depthwise") and len(operation.reads) > 1:
        return convolution(operation, gpu)
    if kind == "attention":
        return attention(operation, gpu)
    if kind in ("product", "batched", "recurrent", "convolution"):
        return product(operation, gpu)
    return by_elements(operation, gpu)
