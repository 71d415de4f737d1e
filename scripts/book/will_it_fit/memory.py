"""What is alive at the fullest moments of the whole model's step, as polynomials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from book.predictor.trace import ROLES, Trace
from book.will_it_fit.polynomials import ALLOCATOR_BLOCK, POWERS, Size, fitted, terms_at
from book.will_it_fit.stretches import Stretch, copies_of, ends_token, layer_of

CLOSE = 0.002  # a moment that is never this much fuller than another adds nothing


@dataclass(frozen=True)
class Stop:
    """Between two that are several blocks apart, memory changes in a straight line."""

    phase: str
    place: str  # "block", "token", or the "start", "middle" or "end" of a phase
    number: int  # of the block or the token
    moments: list[np.ndarray]  # each may be the fullest, at some size: [role, term]


def live_polynomials(traces: Sequence[Trace], stretches: list[Stretch]) -> list[np.ndarray]:
    """During each operation, in the first and in the last copy of each stretch.

    What a layer allocates or frees is repeated with that layer. Where the rest of the step does
    so for the middle layer, as with its weights, it does so for every copy.
    """
    count, copies = len(traces[0].operations), max(s.copies for s in stretches)
    in_layer = [bool(stretch.layer) for stretch in stretches for _ in stretch.indices]
    born, freed = np.zeros((2, count, len(ROLES), len(POWERS)))
    for versions in zip(*(trace.storages for trace in traces), strict=True):
        storage, sizes = versions[0], tuple(version.bytes for version in versions)
        if storage.born < min(storage.died, count):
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


def fullest(moments: np.ndarray, terms: np.ndarray) -> list[np.ndarray]:
    """As few as give the highest total at every size."""
    totals = moments.sum(axis=1) @ terms
    highest, wanted, kept = totals.max(axis=0), np.ones(terms.shape[1], bool), []
    while wanted.any():
        is_close = (totals >= highest - CLOSE * abs(highest)) & wanted
        kept.append(best := is_close.sum(axis=1).argmax())
        wanted &= ~is_close[best]
    return [moments[index] for index in kept]


def stops_of(
    traces: Sequence[Trace], stretches: list[Stretch], sizes: Sequence[Size]
) -> Iterator[Stop]:
    terms = np.array([terms_at(size) for size in sizes]).T
    blocks = sorted(
        {(s.layer, s.copies) for s in stretches if s.layer},
        key=lambda block: [s.layer for s in stretches].index(block[0]),
    )
    ends = np.cumsum([copies for _, copies in blocks]).tolist()
    last_block = {layer: end for (layer, _), end in zip(blocks, ends, strict=True)}
    tokens, decoding = 1, []
    for index, (stretch, live) in enumerate(
        zip(stretches, live_polynomials(traces, stretches), strict=True)
    ):
        phase, last = stretch.phase, traces[0].operations[stretch.indices[-1]]
        if phase == "decode":
            decoding += [*live]
            if ends_token(last):
                tokens += last.repeats
                yield Stop(phase, "token", tokens, fullest(np.concatenate(decoding), terms))
                decoding = []
        elif stretch.layer:
            end = last_block[stretch.layer]
            numbers = [end - stretch.copies + 1, end][:: -1 if phase == "backward" else 1]
            for number, moments in dict(zip(numbers, live, strict=True)).items():
                yield Stop(phase, "block", number, fullest(moments, terms))
        else:
            before, after = (
                any(s.layer and s.phase == phase for s in side)
                for side in (stretches[:index], stretches[index:])
            )
            place = "start" if not before else "middle" if after else "end"
            yield Stop(phase, place, 0, fullest(live[0], terms))
