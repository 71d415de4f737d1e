"""The iron law, one operation at a time: overhead, memory and arithmetic."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from book.predictor.hardware.machine import Machine
from book.predictor.pricing import cpu
from book.predictor.pricing.gpu import FACTORS, stages_of
from book.predictor.trace import Cost, Operation

NO_KERNEL = ("view", "host", "wait", "collective")
# One core of a GPU's host. A copy from ordinary memory passes through it: the book's H100
# record has 7 GB/s for that, and 43 from pinned memory.
HOST = Machine("host", flops=50e9, bandwidth=7e9, device="cpu")
LINK_LATENCY = 15e-6  # of a collective on a few bytes: 5 to 25 µs in aiconfigurator's timings
LISTED_TENSOR = 0.1  # of a call, for each tensor of an operation that takes a list of them


class Time(NamedTuple):
    overhead: float = 0.0
    memory: float = 0.0  # and any other moving of bytes: to the host, or between devices
    arithmetic: float = 0.0

    @property
    def seconds(self) -> float:
        return self.overhead + self.memory + self.arithmetic


def link_seconds(cost: Cost, machine: Machine) -> float:
    """A collective, whose `bytes` are what one device sends."""
    return LINK_LATENCY + cost.bytes / machine.link_bandwidth


def host_seconds(cost: Cost, gpu: Machine, is_training: bool) -> float:
    """Inside a real step a call costs more than a bare one: autograd, modules, cold caches."""
    call = gpu.call_seconds * FACTORS["training call" if is_training else "call"]
    if cost.kind in ("view", "wait"):  # it launches nothing, and most views never enter Python
        return cost.launches * call * FACTORS["view"]
    seconds = cost.launches * call * (1 + LISTED_TENSOR * (cost.calls - 1))
    if cost.kind == "host":
        seconds += cost.flops / HOST.flops + cost.bytes / HOST.bandwidth
    return seconds


def host_times(operations: list[Operation], machine: Machine) -> Iterator[float]:
    """With repeats. The backward pass and the update each cost a GPU's host a fixed time too,
    for threads and bookkeeping. No one operation is to blame, so they all share it."""
    is_training = any(operation.phase == "backward" for operation in operations)
    for phase, group in groupby(operations, lambda operation: operation.phase):
        members = list(group)
        # A backward pass is repeated whole, and an update only for each of several tensors.
        count = sum(op.repeats for op in members) if phase == "update" else len(members)
        calls = FACTORS["phase"] * (phase in ("backward", "update")) / count
        for operation in members:
            cost = operation.cost
            if machine.is_gpu:
                share = calls * machine.call_seconds * (cost.launches > 0)
                yield operation.repeats * (host_seconds(cost, machine, is_training) + share)
            else:  # its `call_seconds` was measured inside a step
                yield operation.repeats * cost.launches * cost.calls * machine.call_seconds


def kernel_time(operation: Operation, machine: Machine) -> Time:
    """Of one run on the device, without the host's call."""
    cost = operation.cost
    if not machine.is_gpu:  # a core mostly takes turns at computing and at waiting for memory
        memory = cpu.memory_seconds(operation, machine)
        return Time(memory=memory, arithmetic=cpu.arithmetic_seconds(cost, machine))
    if cost.kind in NO_KERNEL:
        return Time()
    overhead = machine.kernel_seconds * max(1, cost.launches)
    if cost.kind == "transfer":
        rate = min(machine.host_bandwidth, HOST.bandwidth if cost.waits else float("inf"))
        return Time(overhead, cost.bytes / rate)
    memory = arithmetic = 0.0
    for stage in stages_of(operation, machine):
        if stage.is_arithmetic and stage.seconds > stage.floor:
            arithmetic += stage.seconds
        else:
            memory += stage.seconds
    return Time(overhead, memory, arithmetic)


def kernel_times(operations: list[Operation], machine: Machine) -> list[Time]:
    """Layers repeat, and a kernel's time does not depend on its module or its storages."""
    known: dict[object, Time] = {}
    times, nothing = [], Time()
    for op in operations:
        if machine.is_gpu and op.cost.kind in NO_KERNEL:
            times.append(nothing)
            continue
        layouts = [tensor[1:] for tensor in op.reads + op.writes]
        key = op.name, op.phase, op.cost, op.compiled, op.allocated, len(op.reads), *layouts
        times.append(known.get(key) or known.setdefault(key, kernel_time(op, machine)))
    return times


def times_of(operations: list[Operation], machine: Machine) -> list[Time]:
    """What each operation adds to the step, with all of its repeats."""
    return queued(operations, kernel_times(operations, machine), machine)


def queued(
    operations: list[Operation],
    kernels: list[Time],
    machine: Machine,
    maximum: Callable[[float, float], float] = max,
) -> list[Time]:
    """The host, the GPU and the link each have a clock. The host runs ahead until it must wait,
    and an operation adds to the step only as much as it moves the GPU's clock.
    With numpy's `maximum`, the times may be arrays: so no clock is changed in place."""
    times, host, device, link = [], 0.0, 0.0, 0.0
    arrivals: dict[int, float] = {}  # when the collective that fills a storage ends
    calls = host_times(operations, machine)
    for operation, kernel, call in zip(operations, kernels, calls, strict=True):
        cost, repeats, stalled = operation.cost, operation.repeats, 0.0
        host = call + (host if machine.is_gpu else device)
        idle = maximum(0.0, host - device)
        if cost.kind == "collective":
            link = maximum(link, device + idle) + repeats * link_seconds(cost, machine)
            arrivals.update((tensor.storage, link) for tensor in operation.writes)
        elif cost.kind == "wait":
            ends = [arrivals.get(tensor.storage, 0.0) for tensor in operation.reads]
            stalled = maximum(0.0, reduce(maximum, ends or [link]) - device - idle)
        if cost.kind in ("collective", "wait"):
            kernel = Time()
        overhead, memory = idle + repeats * kernel.overhead, stalled + repeats * kernel.memory
        times.append(Time(overhead, memory, arithmetic := repeats * kernel.arithmetic))
        device = device + (overhead + memory + arithmetic)
        if cost.waits:
            host = device
    return times


def seconds_of(operations: list[Operation], machine: Machine) -> float:
    return sum(time.seconds for time in times_of(operations, machine))
