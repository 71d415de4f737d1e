"""Which storages are alive during each operation."""

import weakref
from dataclasses import dataclass, field

from torch import Tensor

from book.predictor.trace import Storage


@dataclass
class Ledger:
    rounding: int  # the allocator's smallest unit
    now: int = 0  # the number of the next operation
    blocks: list[Storage] = field(default_factory=list)
    alive: dict[int, tuple[Storage, object, int]] = field(default_factory=dict)

    def find(self, tensor: Tensor) -> Storage | None:
        entry = self.alive.get(id(tensor.untyped_storage()))
        return entry[0] if entry else None

    def number_of(self, tensor: Tensor) -> int:
        return self.alive[id(tensor.untyped_storage())][2]

    def add(self, tensor: Tensor, role: str, module: str, born: int) -> Storage:
        storage = tensor.untyped_storage()
        key = id(storage)
        block = Storage(
            -(-storage.nbytes() // self.rounding) * self.rounding, role, module, born
        )

        def release(_: object) -> None:
            block.died = self.now
            del self.alive[key]

        self.alive[key] = block, weakref.ref(storage, release), len(self.blocks)
        self.blocks.append(block)
        return block
