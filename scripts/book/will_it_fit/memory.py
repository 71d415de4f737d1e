"""What is alive at the fullest moments of the whole model's step, as polynomials."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from book.predictor.capture.cuda.habits import STAGED_BYTES, STAGED_ELEMENTS, STAGED_ROWS
from book.predictor.trace import ROLES, Trace
from book.will_it_fit.polynomials import ALLOCATOR_BLOCK, POWERS, Size, fitted, terms_at
from book.will_it_fit.stretches import Copies, Stretch, copies_of, layer_of

CLOSE = 0.002  # a moment that is never this much fuller than another adds nothing
# A sum's scratch memory has a threshold and a cap, so it is no polynomial. After the roles, a
# moment has two that give it: its bytes without a cap, and the rows that are summed.
STAGED, ROWS = len(ROLES), len(ROLES) + 1


@dataclass(frozen=True)
class Stop:
    """Between two that are several blocks apart, memory changes in a straight line."""

    phase: str
    place: str  # "block", "token", or the "start", "middle" or "end" of a phase
    number: int  # of the block
    moments: list[np.ndarray]  # each may be the fullest, at some size: [role, term]


def is_staging(trace: Trace, number: int) -> bool:
    storage = trace.storages[number]
    if storage.died != storage.born + 1 or not storage.bytes:
        return False
    op = trace.operations[storage.born]
    return op.name == "sum" and all(tensor.storage != number for tensor in op.reads + op.writes)


def live_polynomials(
    traces: Sequence[Trace], stretches: list[Stretch], copies: Copies
) -> list[np.ndarray]:
    """During each operation, in the first and in the last copy of each stretch.

    What a layer allocates or frees is repeated with that layer. Where the rest of the step does
    so for the middle layer, as with its weights, it does so for every copy.
    """
    count = len(traces[0].operations)
    in_layer = [bool(stretch.layer) for stretch in stretches for _ in stretch.indices]
    born, freed = np.zeros((2, count, ROWS + 1, len(POWERS)))
    for number, versions in enumerate(zip(*(t.storages for t in traces), strict=True)):
        storage, sizes = versions[0], tuple(version.bytes for version in versions)
        if is_staging(traces[0], number):
            summed = [trace.operations[storage.born].reads[0] for trace in traces]
            staged = tuple(t.elements * STAGED_BYTES // STAGED_ELEMENTS for t in summed)
            rows = tuple(tensor.shape[0] for tensor in summed)
            born[storage.born, STAGED:] = freed[storage.born, STAGED:] = (
                fitted(staged),
                fitted(rows),
            )
        elif storage.born < min(storage.died, count):
            size, role = np.array(fitted(sizes, ALLOCATOR_BLOCK)), ROLES.index(storage.role)
            times = copies_of(layer_of(storage.module), copies)
            for events, index in ((born, storage.born), (freed, min(storage.died, count) - 1)):
                events[index, role] += size if in_layer[index] else size * times
    level, live = np.zeros(born.shape[1:]), []
    for stretch in stretches:
        span = slice(stretch.indices.start, stretch.indices.stop)
        after = np.cumsum(born[span] - freed[span], axis=0)
        first = level + after + freed[span]
        live.append(np.stack([first, first + (stretch.copies - 1) * after[-1]]))
        level = level + stretch.copies * after[-1]
    return live


def fullest(moments: np.ndarray, terms: np.ndarray, caps: Collection[int]) -> list[np.ndarray]:
    """As few as give the highest total at every size, with each cap on scratch memory."""
    totals = moments[:, :STAGED].sum(axis=1) @ terms
    if moments[:, STAGED].any():
        staged = moments[:, STAGED] @ terms * (moments[:, ROWS] @ terms >= STAGED_ROWS)
        totals = np.hstack([totals + np.minimum(staged, cap) for cap in caps])
    highest, wanted, kept = totals.max(axis=0), np.ones(totals.shape[1], bool), []
    while wanted.any():
        is_close = (totals >= highest - CLOSE * abs(highest)) & wanted
        kept.append(best := is_close.sum(axis=1).argmax())
        wanted &= ~is_close[best]
    return [moments[index] for index in kept]


def stops_of(
    traces: Sequence[Trace],
    stretches: list[Stretch],
    copies: Copies,
    sizes: Sequence[Size],
    caps: Collection[int],
) -> Iterator[Stop]:
    terms = np.array([terms_at(size) for size in sizes]).T
    blocks = sorted(
        {(s.layer, s.copies) for s in stretches if s.layer},
        key=lambda block: [s.layer for s in stretches].index(block[0]),
    )
    ends = np.cumsum([copies for _, copies in blocks]).tolist()
    last_block = {layer: end for (layer, _), end in zip(blocks, ends, strict=True)}
    decoding: list[np.ndarray] = []
    for index, (stretch, live) in enumerate(
        zip(stretches, live_polynomials(traces, stretches, copies), strict=True)
    ):
        phase = stretch.phase
        if phase == "decode":  # the last step stands for all, each at its own length
            decoding += [*live] * (stretch.tokens == stretches[-1].tokens)
        elif stretch.layer:
            end = last_block[stretch.layer]
            numbers = [end - stretch.copies + 1, end][:: -1 if phase == "backward" else 1]
            for number, moments in dict(zip(numbers, live, strict=True)).items():
                yield Stop(phase, "block", number, fullest(moments, terms, caps))
        else:
            before, after = (
                any(s.layer and s.phase == phase for s in side)
                for side in (stretches[:index], stretches[index:])
            )
            place = "start" if not before else "middle" if after else "end"
            yield Stop(phase, place, 0, fullest(live[0], terms, caps))
    if decoding:
        yield Stop("decode", "token", 0, fullest(np.concatenate(decoding), terms, caps))
