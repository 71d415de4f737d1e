"""How many of a mixture's experts a number of rows reaches, which is no straight line."""

from dataclasses import replace

from book.predictor.trace import PACKED, Operation


def idle_experts(rows: tuple[int, ...], experts: tuple[int, ...]) -> int:
    """From the shapes of a grouped product's operands, if each row goes to one at random.
    Rounded down, as a token's own choices all differ."""
    if (len(rows), len(experts)) != (2, 3):
        return 0
    return int(experts[0] * (1 - 1 / experts[0]) ** rows[0] + 1e-9)


def reads_experts(op: Operation) -> bool:
    """Rows, by a matrix for each expert. A gradient of those matrices has two flat operands."""
    if "grouped_mm" not in op.name or len(op.reads) < 3:
        return False
    rows, experts = op.reads[:2]
    return len(rows.shape) == 2 and (len(experts.shape) == 3 or experts.dtype == PACKED)


def with_experts_reached(op: Operation, traced: Operation) -> Operation:
    """More rows reach more experts, but only until they reach all."""

    def reached(op: Operation) -> int:
        count = round(op.reads[2].shape[0])  # each has an offset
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
