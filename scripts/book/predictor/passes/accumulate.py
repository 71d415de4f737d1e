"""Gradient accumulation: the two passes run once for each micro-batch, and the update once."""

from dataclasses import replace

from book.predictor.trace import Trace


def accumulated(trace: Trace, micro_batches: int) -> Trace:
    if micro_batches == 1:
        return trace
    operations = [
        op if op.phase == "update" else replace(op, repeats=op.repeats * micro_batches)
        for op in trace.operations
    ]
    return replace(trace, operations=operations)
