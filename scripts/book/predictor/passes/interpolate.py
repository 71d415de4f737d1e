"""The trace at a size that was not traced. Costs and storages are straight lines in the batch,
and for one new token in the length of the cache, as long as the same operations run."""

from dataclasses import replace

from book.predictor.pricing.layouts import strides_for
from book.predictor.trace import Operation, Storage, Tensor, Trace

BUSY_ROWS = 8  # to an expert, on average; then hardly any is idle


def has_idle_experts(trace: Trace) -> bool:
    """A larger batch then reads more of them, but only until it reads all: no straight line."""
    grouped = (
        op for op in trace.operations if "grouped_mm" in op.name and op.phase != "backward"
    )
    # Its last operand has an offset, or a matrix, for each expert.
    return any(op.reads[0].shape[0] < BUSY_ROWS * op.reads[-1].shape[0] for op in grouped)


def are_alike(first: Trace, second: Trace) -> bool:
    def outline(trace: Trace) -> tuple[list[str], list[tuple[int, int]]]:
        names = [operation.name for operation in trace.operations]
        return names, [(storage.born, storage.died) for storage in trace.storages]

    return outline(first) == outline(second)


def interpolated(first: Trace, second: Trace, share: float, with_costs: bool = True) -> Trace:
    """`share` of the way from one of two traces that are alike to the other, or beyond it.
    Without its costs, only its memory is right."""

    def between(a: int, b: int) -> int:
        return a if a == b else max(0, round(a + share * (b - a)))

    def tensor(a: Tensor, b: Tensor) -> Tensor:
        if a.shape == b.shape or len(a.shape) != len(b.shape):
            return a
        shape = tuple(map(between, a.shape, b.shape))
        return a._replace(shape=shape, strides=strides_for(shape, (a.shape, a.strides)))

    def operation(a: Operation, b: Operation) -> Operation:
        has_workspace = a.cost.kind in ("convolution", "depthwise")
        if not (with_costs or has_workspace) or a.cost == b.cost:
            return a
        flops, moved = between(a.cost.flops, b.cost.flops), between(a.cost.bytes, b.cost.bytes)
        return replace(
            a,
            cost=replace(a.cost, flops=flops, bytes=moved),
            reads=tuple(map(tensor, a.reads, b.reads)),
            writes=tuple(map(tensor, a.writes, b.writes)),
            allocated=tuple(map(between, a.allocated, b.allocated)),
        )

    def storage(a: Storage, b: Storage) -> Storage:
        return (
            a
            if a.bytes == b.bytes
            else Storage(
                between(a.bytes, b.bytes), a.role, a.module, a.born, a.died, a.is_buffer
            )
        )

    operations = list(map(operation, first.operations, second.operations))
    storages = list(map(storage, first.storages, second.storages))
    return replace(first, operations=operations, storages=storages)
