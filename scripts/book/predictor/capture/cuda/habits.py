"""What a CUDA kernel does beyond what its shapes show: buffers, loops and waits."""

from dataclasses import replace
from typing import Any

from book.predictor.capture.fake import is_mask
from book.predictor.capture.internals import Schema
from book.predictor.hardware.machine import Machine
from book.predictor.routing import idle_experts
from book.predictor.trace import Cost

STAGED_BYTES, STAGED_ELEMENTS, STAGED_ROWS = 512, 64, 1024
ONE_KERNEL = {"fused_rms_norm"}  # which the CPU builds from other operations


def adjusted(cost: Cost, schema: Schema, args: Any, machine: Machine) -> Cost:
    name = schema.name
    if "grouped_mm" in name:  # one kernel only for bfloat16 on Hopper and Blackwell
        if name == "grouped_mm" and cost.dtype == "bfloat16" and 9 <= machine.capability < 11:
            return cost
        groups = len(args[2]) if len(args) > 2 and args[2] is not None else len(args[0])
        idle = idle_experts(args[0].shape, args[1].shape)
        return replace(cost, launches=groups - idle, waits=True)
    if name == "index" or name.startswith("index_put") and args[2].numel() > 1:
        return replace(cost, waits=any(map(is_mask, args[1])))
    # The host must learn the size of the result before it can allocate it.
    return replace(cost, waits=True) if schema.is_sized_by_values else cost


def scratch_bytes(machine: Machine, name: str, args: Any) -> int:
    """A sum down long columns, such as a bias's gradient, stages its partial sums in memory:
    so many bytes for each thread, with so many elements to a thread (ATen's Reduce.cuh)."""
    if name != "sum" or len(args) < 2 or list(args[1] or []) != [0] or args[0].dim() < 2:
        return 0
    staged = STAGED_BYTES * (args[0].numel() // STAGED_ELEMENTS)
    return min(staged, most_staged(machine)) if len(args[0]) >= STAGED_ROWS else 0


def most_staged(machine: Machine) -> int:
    return int(STAGED_BYTES * machine.resident_threads)
