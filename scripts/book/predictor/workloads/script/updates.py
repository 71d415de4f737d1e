"""From the stretches between a script's updates, choose those that repeat, as one trace."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import itemgetter

from book.predictor.trace import FOREVER, LOSS, SCRIPT, Operation, Storage, Tensor, Trace


@dataclass
class Stretch:
    """From the end of one optimizer's step to the end of the next step of any."""

    start: int  # the number of its first operation
    optimizer: int = 0  # its id; 0 where the script changes the weights itself
    operations: list[Operation] = field(default_factory=list)
    batches: list[int] = field(default_factory=list)  # the size of each that a loader gave
    inputs: list[str] = field(default_factory=list)
    passes: int = 0  # backward


Round = list[Stretch]


def rounds_in(stretches: list[Stretch], optimizers: Collection[int]) -> list[Round]:
    """In a round every optimizer has its turns, as a GAN's two do. The first is left out."""
    order = [stretch.optimizer for stretch in stretches]
    for period in range(1, len(order) // 2 + 1):
        last = order[-period:]
        if last == order[-2 * period : -period] and set(last) >= set(optimizers):
            starts = range(len(order) - period, period - 1, -period)
            found = [stretches[at : at + period] for at in reversed(starts)]
            return [each for each in found if [s.optimizer for s in each] == last]
    return []


def operations_in(stretches: Round) -> list[Operation]:
    return [operation for stretch in stretches for operation in stretch.operations]


def work_in(stretches: Round) -> list[tuple[str, int]]:
    return [(op.name, op.cost.bytes) for op in operations_in(stretches)]


def passes_in(stretches: Round) -> int:
    return sum(stretch.passes for stretch in stretches)


def usual(rounds: list[Round]) -> list[Round]:
    """Without those that an epoch's end cut short, or that also evaluate or log."""
    most = max(map(passes_in, rounds))
    rounds = [each for each in rounds if passes_in(each) == most]
    lengths = Counter(len(operations_in(each)) for each in rounds)
    commonest = max(lengths, key=lambda length: (lengths[length], -length))
    return [each for each in rounds if len(operations_in(each)) <= 1.1 * commonest]


def growth_in(stretches: Round, storages: list[Storage]) -> int:
    """How much more is alive after it than before."""

    def alive_before(moment: int) -> int:
        return sum(s.bytes for s in storages if s.born < moment <= s.died)

    start = stretches[0].start
    return max(0, alive_before(start + len(operations_in(stretches))) - alive_before(start))


def highest(storages: list[Storage]) -> tuple[int, int]:
    """The most bytes that were ever alive, and the first moment at which they were."""
    changes: Counter[int] = Counter()
    for storage in storages:
        changes[storage.born] += storage.bytes
        changes[storage.died] -= storage.bytes
    moments = sorted(changes)
    levels = accumulate(changes[moment] for moment in moments)
    return max(zip(levels, moments, strict=True), key=itemgetter(0))


def trace_of(stretches: Round, storages: list[Storage]) -> Trace:
    """With its own numbers for operations and storages."""
    operations, start = operations_in(stretches), stretches[0].start
    end = start + len(operations)
    kept = {tensor.storage for op in operations for tensor in op.reads + op.writes}
    kept |= {n for n, s in enumerate(storages) if s.bytes and s.born < end and s.died > start}
    numbers = {old: new for new, old in enumerate(sorted(kept))}

    def renumbered(tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(Tensor(numbers[tensor.storage], *tensor[1:]) for tensor in tensors)

    def moved(storage: Storage) -> Storage:
        died = FOREVER if storage.died > end else storage.died - start
        module = SCRIPT if storage.module == LOSS else storage.module
        return replace(storage, module=module, born=max(0, storage.born - start), died=died)

    def copied(op: Operation) -> Operation:
        module = SCRIPT if op.module == LOSS else op.module
        return replace(
            op, module=module, reads=renumbered(op.reads), writes=renumbered(op.writes)
        )

    return Trace(list(map(copied, operations)), [moved(storages[old]) for old in numbers])
