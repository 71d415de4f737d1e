"""The trace at a size that was not traced. Costs and storages are straight lines in the batch,
and for one new token in the length of the cache, as long as the same operations run."""

from dataclasses import replace
from functools import cache

from book.predictor.pricing.layouts import Layout, strides_for
from book.predictor.routing import idle_experts
from book.predictor.trace import PACKED, Cost, Operation, Storage, Tensor, Trace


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

    @cache  # layers repeat
    def layout(a: Layout, shape: tuple[int, ...]) -> Layout:
        shape = tuple(map(between, a[0], shape))
        return shape, strides_for(shape, a)

    def tensor(a: Tensor, b: Tensor) -> Tensor:
        if a.shape == b.shape or len(a.shape) != len(b.shape):
            return a
        return Tensor(a.storage, *layout(a[1:3], b.shape), a.dtype, a.itemsize)

    @cache
    def cost(a: Cost, b: Cost) -> Cost:
        return replace(a, flops=between(a.flops, b.flops), bytes=between(a.bytes, b.bytes))

    def operation(a: Operation, b: Operation) -> Operation:
        has_workspace = a.cost.kind in ("convolution", "depthwise")
        if not (with_costs or has_workspace) or a.cost == b.cost:
            return a
        line = replace(
            a,
            cost=cost(a.cost, b.cost),
            reads=tuple(map(tensor, a.reads, b.reads)),
            writes=tuple(map(tensor, a.writes, b.writes)),
            allocated=tuple(map(between, a.allocated, b.allocated)),
        )
        return with_experts_reached(line, b) if reads_experts(a) else line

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


def reads_experts(op: Operation) -> bool:
    """Rows, by a matrix for each expert. A gradient of those matrices has two flat operands."""
    if "grouped_mm" not in op.name or len(op.reads) < 3:
        return False
    rows, experts = op.reads[:2]
    return len(rows.shape) == 2 and (len(experts.shape) == 3 or experts.dtype == PACKED)


def with_experts_reached(op: Operation, traced: Operation) -> Operation:
    """More rows reach more experts, but only until they reach all."""

    def reached(op: Operation) -> int:
        count = op.reads[2].shape[0]  # each has an offset
        return count - idle_experts(op.reads[0].shape, (count, 1, 1))

    def other_bytes(op: Operation) -> int:
        return sum(t.bytes for t in (op.reads[0], *op.reads[2:], *op.writes))

    share, experts = reached(op) / reached(traced), traced.reads[1]
    moved = other_bytes(op) + round(share * (traced.cost.bytes - other_bytes(traced)))
    launches = reached(op) if op.cost.waits else op.cost.launches
    if experts.dtype == PACKED:  # it stands for what is unpacked
        experts = experts._replace(shape=(round(share * experts.elements),), strides=(1,))
    reads = op.reads[0], experts, *op.reads[2:]
    return replace(op, cost=replace(op.cost, bytes=moved, launches=launches), reads=reads)
