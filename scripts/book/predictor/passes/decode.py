"""A whole generation from two traces: one of its first token, and one of its last."""

from dataclasses import replace

from book.predictor.passes.interpolate import are_alike, interpolated
from book.predictor.trace import FOREVER, Cost, Operation, Storage, Tensor, Trace

SAMPLER = "(sampler)"  # the module that ends the prefill, and each step of decoding
NEXT_TOKEN = "is_finished"  # before it goes on, the host asks whether every sequence has ended
STAGES = (
    4  # a token's time is the longer of the host's and the device's, so not a straight line
)


def split_at_first_token(trace: Trace) -> tuple[Trace, Trace]:
    """The prefill and one step of decoding. What either leaves behind is the cache."""
    sampling = [op.module == SAMPLER for op in trace.operations]
    middle = sampling.index(False, sampling.index(True))
    return part(trace, 0, middle, "prefill"), part(trace, middle, len(sampling), "decode")


def part(trace: Trace, start: int, stop: int, phase: str) -> Trace:
    operations = [replace(op, phase=phase) for op in trace.operations[start:stop]]
    used = {t.storage for op in operations for t in (*op.reads, *op.writes)}
    sampled = {
        t.storage for op in operations if op.module == SAMPLER for t in (*op.reads, *op.writes)
    }
    numbers: dict[int, int] = {}
    storages: list[Storage] = []
    for number, storage in enumerate(trace.storages):
        if storage.born < stop and storage.died > start or number in used:
            outlasts = storage.born < start or storage.died >= stop
            is_cache = (
                storage.role == "activations"
                and outlasts
                and number not in sampled
                and storage.module != SAMPLER
            )
            born, died = max(0, storage.born - start), storage.died - start
            died = died if storage.died < stop else len(operations) + 1
            role = "cache" if is_cache else storage.role
            numbers[number] = len(storages)
            storages.append(replace(storage, role=role, born=born, died=max(born, died)))
    ask = Operation(NEXT_TOKEN, phase, SAMPLER, Cost("transfer", bytes=1, waits=True))
    operations = [renumbered(op, numbers) for op in operations]
    return replace(trace, operations=[*operations, ask], storages=storages)


def renumbered(op: Operation, numbers: dict[int, int], repeats: int = 1) -> Operation:
    def moved(tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(Tensor(numbers[t.storage], *t[1:]) for t in tensors)

    return replace(op, reads=moved(op.reads), writes=moved(op.writes), repeats=repeats)


def whole_generation(prefill: Trace, first: Trace, last: Trace, tokens: int) -> Trace:
    """The prefill gives one token. Each of the others is a step between `first` and `last`."""
    steps = tokens - 1
    stages = [(prefill, 1)]
    if first is last:
        stages.append((last, steps))
    elif are_alike(first, last):
        for stage in range(STAGES):
            start, stop = ((steps - 1) * n // STAGES for n in (stage, stage + 1))
            middle = (start + stop - 1) / 2 / max(1, steps - 1)
            stages.append((interpolated(first, last, middle), stop - start))
        stages.append((last, min(1, steps)))
    else:  # such as a sliding window, which needs a mask only once it is full
        stages += [(first, steps // 2), (last, steps - steps // 2)]
    return joined([(trace, repeats) for trace, repeats in stages if repeats > 0])


def joined(stages: list[tuple[Trace, int]]) -> Trace:
    """One after the other. They have the same weights, in the same order."""
    opening = stages[0][0]
    operations: list[Operation] = []
    storages = [replace(s, died=FOREVER) for s in opening.storages if s.role == "weights"]
    for trace, repeats in stages:
        offset, weights = len(operations), iter(range(len(storages)))
        numbers = {}
        for number, s in enumerate(trace.storages):
            numbers[number] = next(weights) if s.role == "weights" else len(storages)
            if s.role != "weights":
                storages.append(replace(s, born=s.born + offset, died=s.died + offset))
        operations += [renumbered(op, numbers, repeats) for op in trace.operations]
    return replace(opening, operations=operations, storages=storages)
