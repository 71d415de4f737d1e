"""A deep stack of equal blocks from a trace of five, by repeating the one in the middle.

The first and the last block may do what the others do not. The middle one stands between two
like itself, so it shows what a block takes from its neighbours and leaves to them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from book.predictor.trace import FOREVER, Operation, Storage, Tensor, Trace

TRACED, MIDDLE = 5, 2


class Irregular(Exception):
    """The trace does not repeat itself from block to block, so it needs every block."""


@dataclass(frozen=True)
class Place:
    """Of an operation of the short trace."""

    block: int | None
    position: int  # in the long trace; for the middle block, that of its lowest copy
    stride: int = 0  # to the same operation of the next higher block


def deepened(trace: Trace, stack: str, depth: int) -> Trace:
    """`stack` is the name of the list of blocks."""
    return Deepener(trace, stack, depth - TRACED).finish()


class Deepener:
    def __init__(self, trace: Trace, stack: str, extra: int) -> None:
        self.trace, self.extra = trace, extra
        self.pattern = re.compile(rf"({re.escape(stack)}\.)(\d+)((?:\..*)?)")
        self.places = self.laid_out()
        self.owners = [self.owner_of(storage) for storage in trace.storages]
        self.in_turn = self.follow_the_update()
        blocks = [
            [number for number, owner in enumerate(self.owners) if owner == block]
            for block in (MIDDLE - 1, MIDDLE, MIDDLE + 1)
        ]
        if len({tuple(trace.storages[n].bytes for n in block) for block in blocks}) > 1:
            raise Irregular
        self.below, self.middle, self.above = blocks
        self.slots = {number: slot for block in blocks for slot, number in enumerate(block)}

    def block_of(self, module: str) -> int | None:
        return int(found[2]) if (found := self.pattern.fullmatch(module)) else None

    def renamed(self, module: str, shift: int) -> str:
        found = self.pattern.fullmatch(module)
        return f"{found[1]}{int(found[2]) + shift}{found[3]}" if found and shift else module

    def shift_of(self, block: int | None) -> int:
        return self.extra if block is not None and block > MIDDLE else 0

    def passes(self) -> Iterator[tuple[list[int], list[int]]]:
        """Each walk through the stack: the blocks in order, and the bounds between them."""
        blocks = {name: self.block_of(name) for name in self.trace.modules}
        steps = [
            (block, op.phase, number)
            for number, op in enumerate(self.trace.operations)
            if (block := blocks.get(op.module)) is not None
        ]
        visits = [list(group) for _, group in groupby(steps, lambda step: step[:2])]
        for start in range(0, len(visits), TRACED):
            walk = visits[start : start + TRACED]
            order = [visit[0][0] for visit in walk]
            if [*range(TRACED)] not in (order, order[::-1]):
                raise Irregular
            yield order, [*(visit[0][2] for visit in walk), walk[-1][-1][2] + 1]

    def laid_out(self) -> list[Place]:
        operations, added = self.trace.operations, 0
        places: list[Place] = []
        for order, bounds in self.passes():
            parts = [operations[a:b] for a, b in zip(bounds[1:4], bounds[2:5], strict=True)]
            if len({tuple((op.name, op.cost) for op in part) for part in parts}) > 1:
                raise Irregular
            length = len(parts[0])
            stride = length if order[0] == 0 else -length
            places += [Place(None, n + added) for n in range(len(places), bounds[0])]
            for turn, block in enumerate(order):
                is_late = turn > MIDDLE or block == MIDDLE and stride < 0
                offset = added + is_late * length * self.extra
                numbers = range(bounds[turn], bounds[turn + 1])
                places += [Place(block, n + offset, stride) for n in numbers]
            added += length * self.extra
        return places + [
            Place(None, n + added) for n in range(len(places), len(operations) + 2)
        ]

    def owner_of(self, storage: Storage) -> int | None:
        block = self.block_of(storage.module)
        return self.places[storage.born].block if block is None else block

    def follow_the_update(self) -> set[int]:
        """What it makes from a block's tensor is that block's. Gives those that it makes one
        at a time, and not for a whole list at once."""
        in_turn = set()
        for number, op in enumerate(self.trace.operations):
            if op.phase == "update" and len(self.owners_in(op)) <= len(op.writes):
                for source, made in zip(op.reads, op.writes, strict=False):
                    if self.trace.storages[made.storage].born == number:
                        self.owners[made.storage] = self.owners[source.storage]
                        in_turn.update([made.storage] * (len(op.writes) == 1))
        return in_turn

    def owners_in(self, op: Operation) -> set[int]:
        found = (self.owners[tensor.storage] for tensor in (*op.reads, *op.writes))
        return {owner for owner in found if owner is not None}

    def position(self, number: int, owner: int | None, shift: int) -> int:
        """Of an operation, as a storage of that block, moved up by `shift`, meets it."""
        place = self.places[min(number, len(self.places) - 1)]
        if place.block not in (1, 2, 3):
            return place.position
        if owner is not None and abs(place.block - owner) <= 1:
            return place.position + (shift - self.shift_of(place.block)) * place.stride
        if place.block == MIDDLE or owner in (1, 3):
            raise Irregular
        return place.position

    def storage(self, number: int, shift: int) -> Storage:
        old, owner = self.trace.storages[number], self.owners[number]
        if not old.bytes:  # on the host, or only ever in registers
            return Storage(0, old.role, self.renamed(old.module, shift), 0, 0)
        born, died = self.position(old.born, owner, shift), old.died
        if died != FOREVER:
            died = self.position(died - 1, owner, shift) + 1 if died > old.born else born
        size = 0 if number in self.in_turn and shift and owner == MIDDLE else old.bytes
        return Storage(
            size, old.role, self.renamed(old.module, shift), born, died, old.is_buffer
        )

    def tensor(self, tensor: Tensor, shift: int) -> Tensor:
        """As an operation that was moved up by `shift` names it."""
        if (slot := self.slots.get(tensor.storage)) is None:
            return tensor
        copy = (self.owners[tensor.storage] or 0) + shift - MIDDLE
        number = len(self.trace.storages) + (copy - 1) * len(self.middle) + slot
        if not 0 < copy <= self.extra:
            number = (self.below if copy < 0 else self.above if copy else self.middle)[slot]
        return Tensor(number, *tensor[1:])

    def moved(self, op: Operation, shift: int) -> Operation:
        if not shift:
            return op
        reads = tuple([self.tensor(tensor, shift) for tensor in op.reads])
        writes = tuple([self.tensor(tensor, shift) for tensor in op.writes])
        return replace(op, module=self.renamed(op.module, shift), reads=reads, writes=writes)

    def for_every_block(self, op: Operation) -> Operation:
        """An operation of the update, on one tensor or on a list of all."""
        if self.owners_in(op) == {MIDDLE}:
            return replace(op, repeats=op.repeats * (1 + self.extra))

        def longer(tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            own = [tensor for tensor in tensors if self.owners[tensor.storage] == MIDDLE]
            shifts = range(1, self.extra + 1)
            return *tensors, *(self.tensor(tensor, shift) for shift in shifts for tensor in own)

        reads = longer(op.reads)
        before, after = (sum(t.bytes for t in tensors) for tensors in (op.reads, reads))
        flops, moved = (n * after // max(1, before) for n in (op.cost.flops, op.cost.bytes))
        calls = op.cost.calls * len(reads) // len(op.reads) if op.cost.calls > 1 else 1
        cost = replace(op.cost, flops=flops, bytes=moved, calls=calls)
        return replace(op, cost=cost, reads=reads, writes=longer(op.writes))

    def finish(self) -> Trace:
        trace, copies = self.trace, range(self.extra + 1)
        placed: dict[int, Operation] = {}
        for op, place in zip(trace.operations, self.places, strict=False):
            if place.block == MIDDLE:
                placed |= {place.position + n * place.stride: self.moved(op, n) for n in copies}
            elif place.block in (1, 3) or MIDDLE not in self.owners_in(op):
                placed[place.position] = self.moved(op, self.shift_of(place.block))
            elif op.phase == "update":
                placed[place.position] = self.for_every_block(op)
            else:  # such as a loss on every block's router
                raise Irregular
        storages = [
            self.storage(n, self.shift_of(owner)) for n, owner in enumerate(self.owners)
        ]
        storages += [self.storage(number, n) for n in copies[1:] for number in self.middle]
        modules = {
            self.renamed(name, shift): kind
            for name, kind in trace.modules.items()
            for block in [self.block_of(name)]
            for shift in (copies if block == MIDDLE else [self.shift_of(block)])
        }
        operations = [placed[position] for position in range(len(placed))]
        return replace(trace, operations=operations, storages=storages, modules=modules)
