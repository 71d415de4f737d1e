"""A small `explain`: log the operations, fake the tensors, price them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

Step = Callable[[], object]


@dataclass
class Operation:
    name: str
    flops: int
    moved: int  # bytes read and written
    alive: int  # bytes in all tensors, once it has run
    half: bool = False  # whether it works in 16 bits


def product_flops(name: str, args: Any, result: Any) -> int:
    if name in ("mm", "addmm", "bmm", "baddbmm"):
        return 2 * result.numel() * args[-1].size(-2)
    if name == "convolution":  # a transposed one slides over its input
        return 2 * (args[0] if args[6] else result).numel() * args[1].shape[1:].numel()
    if name == "convolution_backward":  # once for each gradient that is wanted
        places = (args[1] if args[7] else args[0]).numel()
        return 2 * places * args[2].shape[1:].numel() * sum(args[10][:2])
    if name.startswith("_scaled_dot_product"):  # two products forward, five backward
        products, (q, k) = (5, args[1:3]) if "backward" in name else (2, args[:2])
        return products * 2 * q.numel() * k.size(-2)
    return 0


class Log(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.operations: list[Operation] = []
        self.storages: WeakKeyDictionary[torch.UntypedStorage, int] = WeakKeyDictionary()

    def __torch_dispatch__(
        self, op: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = op(*args, **(kwargs or {}))
        if op.namespace not in ("prim", "profiler"):  # those are bookkeeping
            name = op.overloadpacket.__name__
            written = args[:1] if result is None else result  # as _foreach_add_ returns nothing
            tensors = [t for t in tree_leaves((args, written)) if isinstance(t, Tensor)]
            for storage in (t.untyped_storage() for t in tensors):
                self.storages[storage] = storage.nbytes()  # the entry goes when it is freed
            is_view = op.is_view or name == "_unsafe_view"
            moved = 0 if is_view else sum(t.nbytes for t in tensors)
            flops, alive = product_flops(name, args, result), sum(self.storages.values())
            half = any(t.dtype in (torch.float16, torch.bfloat16) for t in tensors)
            self.operations.append(Operation(name, flops, moved, alive, half))
        return result


def training(model: nn.Module, loss: Callable[[], Tensor]) -> Step:
    optimizer = torch.optim.AdamW(model.parameters())

    def step() -> None:
        loss().backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def log_steps(build: Callable[[], Step], count: int = 2) -> list[list[Operation]]:
    """One log for each step. `build` makes the model and its inputs, and returns the step."""
    with Log() as log:
        step, logs = build(), []
        for _ in range(count):
            log.operations = []
            step()
            logs.append(log.operations)
    return logs


def rehearse(build: Callable[[], Step], count: int = 2) -> list[list[Operation]]:
    with FakeTensorMode():
        return log_steps(build, count)


def peak_bytes(log: list[Operation]) -> int:
    return max(op.alive for op in log)


def price(log: list[Operation], rate: float, bandwidth: float, call: float = 0.0) -> float:
    """Seconds, on a machine of `rate` FLOP/s, `bandwidth` bytes/s and `call` seconds a call."""
    return sum(call + max(op.flops / rate, op.moved / bandwidth) for op in log)
