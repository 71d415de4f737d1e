"""Run the step for real, on a copy, to set a measurement beside the prediction."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from statistics import median
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from book.errors import BookError
from book.predictor.advice.prediction import Comparison
from book.predictor.capture.fake import map_tensors
from book.predictor.capture.internals import cpu_allocations, tree_leaves
from book.predictor.capture.step import Step, own_settings
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.timing import seconds_of
from book.predictor.trace import Trace


def memory_of(device: str) -> int | None:
    if device == "cuda":
        return torch.cuda.mem_get_info()[1]
    if hasattr(os, "sysconf"):
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return None


def seconds_for(work: Callable[[], object], device: str, calls: int = 1) -> float:
    synchronize = torch.get_device_module(device).synchronize
    synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        work()
    synchronize()
    return (time.perf_counter() - start) / calls


def added_peak(work: Callable[[], object], device: str) -> int:
    """The most that the allocator hands out during the work, above what it had before."""
    if device == "cuda":
        before = torch.cuda.memory_allocated()
        torch.cuda.reset_peak_memory_stats()
        work()
        return torch.cuda.max_memory_allocated() - before
    with cpu_allocations() as changes:
        work()
    return max(accumulate(changes, initial=0))


class RealCopies(TorchFunctionMode):
    """As a mode, it gives a loss the copies in place of the reader's tensors."""

    def __init__(self, step: Step, device: str) -> None:
        super().__init__()
        self.step, self.device, self.made = step, device, WeakIdKeyDictionary()

    def of(self, tensor: Tensor) -> Tensor:
        if tensor not in self.step.twins:  # which has all that the trace met of the reader's
            return tensor
        if tensor not in self.made:
            if not tensor.is_meta:
                made = tensor.detach().to(self.device, copy=True)
            elif tensor.is_floating_point():
                made = torch.empty_like(tensor, device=self.device).uniform_(0, 0.02)
            else:
                made = torch.ones_like(tensor, device=self.device)
            made.requires_grad_(tensor.requires_grad)
            is_weight = isinstance(tensor, nn.Parameter)
            self.made[tensor] = nn.Parameter(made, made.requires_grad) if is_weight else made
        return self.made[tensor]

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        args, kwargs = map_tensors(self.of, (args, kwargs or {}))
        return function(*args, **kwargs)

    def loss(self, output: Any) -> Any:
        with self:
            return self.step.loss and self.step.loss(output)


@contextmanager
def gradients_kept(tensors: list[Tensor]) -> Iterator[None]:
    """A hook may refer to the reader's own parameters, and so add to their gradients."""
    before = [(t, t.grad) for t in tensors if t.requires_grad and t.is_leaf]
    for tensor, _ in before:
        tensor.grad = None
    try:
        yield
    finally:
        for tensor, gradient in before:
            tensor.grad = gradient


def measure(step: Step, device: str, runs: int = 5) -> tuple[float, int]:
    """The seconds and the peak bytes of a step that has been traced."""
    copies = RealCopies(step, device)
    with own_settings(device), gradients_kept(list(step.twins)):
        step = replace(step.copied(copies.of, copies.of), loss=step.loss and copies.loss)
        optimizer = step.new_optimizer()

        def work() -> None:
            loss = step.forward(device)
            if step.loss:
                loss.backward()
                if optimizer:
                    optimizer.step()
                step.model.zero_grad()

        for _ in range(2):  # the first makes the optimizer's state, the second settles the heap
            work()
        seconds = median(seconds_for(work, device) for _ in range(runs))
        peak = added_peak(work, device)
    held = list(copies.made.values())
    held += tree_leaves(list(optimizer.state.values())) if optimizer else []
    storages = {t.untyped_storage() for t in held if torch.is_tensor(t)}
    return seconds, peak + sum(storage.nbytes() for storage in storages)


def compared(step: Step, local: Trace, here: Machine) -> Comparison:
    if here.room_bytes and local.peak_bytes > here.room_bytes:
        raise BookError(
            f"cannot measure: the step needs {local.peak_bytes / 1e9:.3g} GB and this machine "
            f"has {here.room_bytes / 1e9:.3g} GB; leave `measure` out, or use a smaller batch"
        )
    try:
        real = measure(step, here.device)
    except (RuntimeError, IndexError) as error:
        raise BookError(f"the step was traced, but failed in a real run: {error}") from None
    predicted = seconds_of(local.operations, here), local.peak_bytes
    return Comparison(here.device, *real, *predicted)
