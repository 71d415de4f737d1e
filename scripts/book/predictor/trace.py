"""A step as data: its operations with their tensors, and its storages with their lifetimes."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import NamedTuple

FOREVER = 2**62
MODEL, LOSS, OPTIMIZER, SCRIPT = "(model)", "(loss)", "(optimizer)", "(script)"
ROLES = ("weights", "inputs", "optimizer", "gradients", "activations", "temporaries", "cache")
PACKED = "packed"  # the dtype of a quantised weight, which a product reads as it is
PRODUCTS = {"product", "batched", "convolution", "depthwise", "attention", "recurrent"}


class Tensor(NamedTuple):
    storage: int  # its place in `Trace.storages`
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: str  # as torch names it, such as "float16"
    itemsize: int

    @property
    def elements(self) -> int:
        return prod(self.shape)

    @property
    def bytes(self) -> int:
        """An expanded tensor is smaller than its shape."""
        sizes = (
            n for n, stride in zip(self.shape, self.strides, strict=True) if stride or not n
        )
        return prod(sizes) * self.itemsize


@dataclass(frozen=True, slots=True)
class Cost:
    # "view": no kernel runs. "host": it runs on the host. "unknown": there is no formula.
    # "transfer": a copy between host and device, or the reading of a value.
    kind: str
    flops: int = 0
    bytes: int = 0
    dtype: str = "float32"
    is_gradient: bool = False  # a kernel of its own for the backward pass
    is_strided: bool = False  # it cannot walk all of its operands in one straight line
    skipped: float = 0.0  # the share of the FLOP that a causal mask saves the kernel
    allows_tf32: bool = False  # by torch's settings when it was traced
    calls: int = 1  # the number of tensors in a call that takes a list of them
    launches: int = 1  # the kernels that the host starts one by one, as for a loop over experts
    waits: bool = False  # the host cannot go on until the device has finished it


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    phase: str  # "forward", "backward" or "update"; when generating, "prefill" or "decode"
    module: str
    cost: Cost
    reads: tuple[Tensor, ...] = ()  # its tensor arguments, in order
    writes: tuple[Tensor, ...] = ()  # its results, or what it changes in place
    allocated: tuple[int, ...] = ()  # the size of each new storage, scratch memory included
    repeats: int = 1  # how often it runs in the whole step, as in each micro-batch
    compiled: bool = False  # it belongs to code that the reader gave to `torch.compile`
    line: str = ""  # of the reader's code, for a transfer


@dataclass(slots=True)
class Storage:
    """Alive from operation number `born` up to, but without, number `died`."""

    bytes: int
    role: str  # one of ROLES
    module: str
    born: int
    died: int = FOREVER
    is_buffer: bool = False  # among the weights, one that is not a parameter


@dataclass(frozen=True)
class Trace:
    operations: list[Operation]
    storages: list[Storage]
    modules: dict[str, str] = field(default_factory=dict)  # each module's name, and its class
    assumed: dict[str, str] = field(default_factory=dict)  # what was taken for granted
    cuda_graphs: bool = False  # the compiled operations are replayed from a CUDA graph
    kept_bytes: int = 0  # that a script's loop holds on to, more with every update
    outside_bytes: int = 0  # a script's higher peak before or between its updates, if any
    outside_line: str = ""

    @cached_property
    def live_bytes(self) -> list[int]:
        return self.live_bytes_of(self.storages)

    def live_bytes_of(self, storages: Iterable[Storage]) -> list[int]:
        """During each operation."""
        count = max(1, len(self.operations))
        changes = [0] * (count + 1)
        for storage in storages:
            changes[min(storage.born, count)] += storage.bytes
            changes[min(storage.died, count)] -= storage.bytes
        return list(accumulate(changes[:-1]))

    @cached_property
    def peak_bytes(self) -> int:
        return max(self.live_bytes)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Trace":
        def tensors(rows: list[list]) -> tuple[Tensor, ...]:
            return tuple(Tensor(s, tuple(n), tuple(step), *rest) for s, n, step, *rest in rows)

        data = json.loads(text)
        for op in data["operations"]:
            op.update(cost=Cost(**op["cost"]), allocated=tuple(op["allocated"]))
            op.update(reads=tensors(op["reads"]), writes=tensors(op["writes"]))
        operations = [Operation(**op) for op in data.pop("operations")]
        return cls(operations, [Storage(**each) for each in data.pop("storages")], **data)
