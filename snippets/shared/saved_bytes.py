"""Count what autograd saves for the backward pass."""

import weakref
from collections.abc import Callable, Iterable

import torch
from torch import Tensor


def saved_bytes(work: Callable[[], object], existing: Iterable[Tensor]) -> int:
    """The most that autograd holds at once: each storage once, and none of those `existing`."""
    ignored = {tensor.untyped_storage() for tensor in existing}
    held: weakref.WeakSet[Tensor] = weakref.WeakSet()  # forgets what autograd lets go
    totals = [0]

    def note(tensor: Tensor) -> Tensor:
        held.add(saved := tensor.detach())
        storages = {each.untyped_storage() for each in held} - ignored
        totals.append(sum(storage.nbytes() for storage in storages))
        return saved

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        work()
    return max(totals)
