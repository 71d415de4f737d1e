"""Which dimension of the inputs is the batch: the one whose parts do not meet each other.

A dimension is tried by tracing the forward pass at another size. Attention along it makes the
work grow with its square, a recurrence makes more steps, and a graph's edges do not grow.
"""

from collections.abc import Callable

from torch import Tensor

from book.errors import BookError
from book.predictor.capture.batching import Batch
from book.predictor.trace import Trace

Resized = Callable[[tuple[Batch, int] | None], Trace]


def batch_in(inputs: list[Tensor], traced: Resized) -> Batch | None:
    """The second dimension only if the first is a sequence, as in torch's default layout."""
    for dim in (0, 1):
        batch = Batch.of(inputs, dim)
        if not batch:
            return None
        if dim == 0 and len(batch.shape) > 2 and not batch.covers(inputs):
            continue
        size = batch.size // 2 if batch.size >= 4 else 2 * batch.size
        try:
            small, large = traced(None), traced((batch, size))
        except BookError:
            if dim == 0 and len(batch.shape) > 2 and has_sequences(traced(None), batch.size):
                continue
            return None
        growth = max(size / batch.size, batch.size / size)
        if size < batch.size:
            small, large = large, small
        if not is_sequence(small, large, growth):
            return batch if batch.covers(inputs) and is_independent(small, large) else None
    return None


def lengths_in(trace: Trace) -> list[int]:
    """Of the sequences that attention and recurrent layers were given."""
    forward = trace.operations
    return [op.reads[0].shape[-2] for op in forward if op.cost.kind == "attention"] + [
        op.reads[0].shape[0]
        for op in forward
        if op.cost.kind == "recurrent" and len(op.reads[0].shape) == 3
    ]


def has_sequences(trace: Trace, length: int) -> bool:
    return length in lengths_in(trace)


def is_sequence(small: Trace, large: Trace, growth: float) -> bool:
    def pairs(trace: Trace) -> int:
        return sum(op.cost.flops for op in trace.operations if op.cost.kind == "batched")

    return lengths_in(small) != lengths_in(large) or pairs(large) > 1.01 * growth * pairs(small)


def is_independent(small: Trace, large: Trace) -> bool:
    def kernels(trace: Trace) -> int:
        return sum(op.cost.kind != "view" for op in trace.operations)

    def gathered(trace: Trace) -> tuple[int, int]:
        lookups = [op for op in trace.operations if op.name in ("index", "index_select")]
        return sum(op.reads[0].elements for op in lookups), sum(
            op.writes[0].elements for op in lookups
        )

    (table, rows), (larger_table, more_rows) = gathered(small), gathered(large)
    is_graph = larger_table > table and more_rows == rows
    return kernels(large) <= 1.25 * kernels(small) + 1 and not is_graph
