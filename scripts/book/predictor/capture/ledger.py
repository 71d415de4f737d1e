"""Which storages are alive during each operation, and which of them are on the device."""

import weakref
from dataclasses import dataclass, field

from torch import Tensor

from book.predictor.trace import Storage


@dataclass(slots=True)
class Entry:
    storage: Storage  # its bytes are 0 until it is charged to the device
    number: int
    size: int
    on_host: bool
    watcher: object
    is_pinned: bool = False

    def charge(self) -> None:
        self.storage.bytes, self.on_host = self.size, False


@dataclass
class Ledger:
    rounding: int  # the allocator's smallest unit
    now: int = 0  # the number of the next operation
    storages: list[Storage] = field(default_factory=list)
    alive: dict[int, Entry] = field(default_factory=dict)

    def find(self, tensor: Tensor) -> Entry | None:
        return self.alive.get(id(tensor.untyped_storage()))

    def of(self, tensor: Tensor) -> Entry:
        return self.alive[id(tensor.untyped_storage())]

    def add(self, tensor: Tensor, role: str, module: str, born: int, on_host: bool) -> Entry:
        memory = tensor.untyped_storage()
        key, storage = id(memory), Storage(0, role, module, born)

        def release(_: object) -> None:
            storage.died = self.now
            del self.alive[key]

        size = -(-memory.nbytes() // self.rounding) * self.rounding
        entry = Entry(storage, len(self.storages), size, on_host, weakref.ref(memory, release))
        self.alive[key] = entry
        self.storages.append(storage)
        return entry

    def mark(self, tensors: list[Tensor], role: str, module: str | None = None) -> None:
        for entry in filter(None, map(self.find, tensors)):
            entry.storage.role, entry.storage.module = role, module or entry.storage.module
