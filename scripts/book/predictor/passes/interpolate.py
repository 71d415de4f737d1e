"""The trace at a size that was not traced. Costs and storages are straight lines in the batch,
and for one new token in the length of the cache, as long as the same operations run."""

from dataclasses import replace
from functools import cache

from book.predictor.pricing.layouts import Layout, strides_for
from book.predictor.routing import reads_experts, with_experts_reached
from book.predictor.trace import Cost, Operation, Storage, Tensor, Trace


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
