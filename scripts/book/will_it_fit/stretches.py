"""A shallow model's trace in stretches: each pass through a layer, and what lies between."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise

from book.predictor.passes.decode import SAMPLER
from book.predictor.passes.shard import BLOCK
from book.predictor.trace import Operation, Trace

Layer = tuple[str, int]  # the name of a stack, and a place in it
Copies = tuple[int, ...]  # of the layer at each place, in the whole model


@dataclass(frozen=True)
class Stretch:
    indices: range  # of its operations
    phase: str
    layer: Layer | None
    copies: int  # in the whole model
    tokens: int  # how many were chosen before it


@cache
def layer_of(module: str) -> Layer | None:
    block = BLOCK.match(module)
    if block is None:
        return None
    stack, _, place = block[0].rpartition(".")
    return stack, int(place)


def copies_of(layer: Layer | None, copies: Copies) -> int:
    return copies[layer[1]] if layer and layer[1] < len(copies) else 1


def with_every_layers_storages(trace: Trace, copies: Copies) -> Trace:
    """Right for what lasts through the step, which decides the margin that a card needs."""
    storages = [
        replace(storage, bytes=storage.bytes * copies_of(layer_of(storage.module), copies))
        for storage in trace.storages
    ]
    return replace(trace, storages=storages)


def ends_token(operation: Operation) -> bool:
    return operation.module == SAMPLER and operation.cost.waits


def stretches_of(operations: list[Operation], copies: Copies) -> list[Stretch]:
    layers: list[Layer | None] = [None] * len(operations)
    # A wait carries the name of the layer that is waited for, not of the one that waits.
    inside = [
        (index, op.phase, layer)
        for index, op in enumerate(operations)
        if op.phase != "update" and op.cost.kind != "wait" and (layer := layer_of(op.module))
    ]
    for (start, phase, layer), (stop, next_phase, following) in pairwise(inside + inside[-1:]):
        is_near = layer[0] == following[0] and abs(layer[1] - following[1]) <= 1
        count = max(1, stop - start) if is_near and phase == next_phase else 1
        layers[start : start + count] = [layer] * count
    tokens, keys = 0, []
    for operation, place in zip(operations, layers, strict=True):
        keys.append((operation.phase, place, tokens))
        tokens += ends_token(operation)
    stretches, start = [], 0
    for (phase, place, tokens), members in groupby(keys):
        indices = range(start, start := start + len(list(members)))
        stretches.append(Stretch(indices, phase, place, copies_of(place, copies), tokens))
    return stretches


def timed_apart(stretches: list[Stretch]) -> dict[str, list[Stretch]]:
    """A step of training, or the prefill and the last step of decoding. That one stands for
    all of them, since a step depends only on the length so far."""
    last = stretches[-1]
    if last.phase != "decode":
        return {"step": stretches}
    return {
        "prefill": [stretch for stretch in stretches if stretch.phase == "prefill"],
        "decode": [stretch for stretch in stretches if stretch.tokens == last.tokens],
    }
