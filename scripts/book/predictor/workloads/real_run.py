"""Run the step for real, on a copy, to set a measurement beside the prediction."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from itertools import accumulate
from random import Random
from statistics import median
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from book.errors import BookError
from book.predictor.advice.prediction import Comparison
from book.predictor.capture.draws import ONE_NUMBER, Draws, drawing
from book.predictor.capture.fake import map_tensors
from book.predictor.capture.internals import cpu_allocations, tree_leaves
from book.predictor.capture.patching import Patches, patched
from book.predictor.capture.step import with_extras
from book.predictor.hardware.catalogue import find_machine
from book.predictor.hardware.machine import Machine
from book.predictor.hardware.probes import seconds_for
from book.predictor.pricing.timing import seconds_of
from book.predictor.workloads.module import ModuleStep


def free_memory(here: Machine) -> float | None:
    """What a run could have now, with other programs as they are."""
    if here.is_gpu:
        spare = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
        return torch.cuda.mem_get_info()[0] + spare
    if not os.path.exists("/proc/meminfo"):  # other systems swap, and do not kill the process
        return here.memory_bytes
    with open("/proc/meminfo") as lines:
        return next(1024 * int(line.split()[1]) for line in lines if "MemAvailable" in line)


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
    """As a mode, it gives the step a copy of each tensor that was not replaced beforehand."""

    def __init__(self, templates: WeakIdKeyDictionary, device: str) -> None:
        super().__init__()
        self.templates, self.device, self.made = templates, device, WeakIdKeyDictionary()
        self.is_needed = False

    def of(self, tensor: Tensor) -> Tensor:
        if tensor not in self.made:
            is_weight = isinstance(tensor, nn.Parameter)
            device = "cpu" if tensor.is_cpu and not (tensor.dim() or is_weight) else self.device
            if not tensor.is_meta:
                made = tensor.detach().to(device, copy=True)
            elif tensor.is_floating_point():
                made = torch.empty_like(tensor, device=device).uniform_(0, 0.02)
            else:
                made = torch.ones_like(tensor, device=device)
            made.requires_grad_(tensor.requires_grad)
            made = nn.Parameter(made, made.requires_grad) if is_weight else made
            self.made[tensor] = with_extras(made, tensor)
        return self.made[tensor]

    def met(self, tensor: Tensor) -> Tensor:
        if tensor not in self.templates:  # which has all that a trace met of the reader's
            return tensor
        self.is_needed = True
        return self.of(tensor)

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        args, kwargs = map_tensors(self.met, (args, kwargs or {}))
        return function(*args, **kwargs)


def real_draws(draws: Draws) -> Patches:
    def rand(draw: Any, *args: Any, **kwargs: Any) -> Tensor:
        drawn = draw(*args, **kwargs)
        return drawn.fill_(draws.instead_of(random())) if drawn.shape in ONE_NUMBER else drawn

    random = Random(0).random  # reading the tensor's own would wait for the device
    return drawing(draws.instead_of) | {"torch.rand": rand}


def measure(workload: ModuleStep, device: str, runs: int = 5) -> tuple[float, int]:
    """The seconds and the peak bytes of a step that has been traced."""
    step = workload.step
    copies = RealCopies(step.templates, device)
    draws = Draws(step.known["low"])  # as in the trace
    with step.isolated(device, copies.of), patched(real_draws(draws)):
        optimizer = step.new_optimizer()

        def work(is_first: bool = False) -> None:
            draws.counts.clear()
            # A mode is slow, and changes torch's path, so it stays only if it has a job.
            with copies if is_first or copies.is_needed else nullcontext():
                for _ in range(workload.accumulate):
                    loss = step.forward(device)
                    if step.loss:
                        loss.backward()
                if optimizer:
                    optimizer.step()
                step.model.zero_grad()

        work(is_first=True)  # which makes the optimizer's state
        work()  # which settles the heap
        seconds = median(seconds_for(work, device) for _ in range(runs))
        peak = added_peak(work, device)
        held = [copy for tensor, copy in copies.made.items() if id(tensor) in step.used]
        held += tree_leaves(list(optimizer.state.values())) if optimizer else []
    storages = {t.untyped_storage() for t in held if torch.is_tensor(t)}
    return seconds, peak + sum(storage.nbytes() for storage in storages)


def compared_here(workload: object, target: Machine) -> Comparison:
    here = target if target.name in ("cpu", "cuda") else find_machine(None)
    step = workload.runnable(here) if hasattr(workload, "runnable") else workload
    if not isinstance(step, ModuleStep):
        raise BookError(
            "`measure` runs a plain step on one device: leave it out for several devices, "
            "--generate, --quantize, --compile, 8-bit Adam or a script"
        )
    return compared(step, here)


def compared(workload: ModuleStep, here: Machine) -> Comparison:
    local, free = workload.trace(here), free_memory(here)
    if free and local.peak_bytes > free:
        raise BookError(
            f"cannot measure: the step needs {local.peak_bytes / 1e9:.3g} GB and this machine "
            f"has {free / 1e9:.3g} GB free; leave `measure` out, or use a smaller batch"
        )
    try:
        real = measure(workload, here.device)
    except Exception as error:
        raise BookError(f"the step was traced, but failed in a real run: {error}") from None
    predicted = seconds_of(local.operations, here), local.peak_bytes
    return Comparison(here.device, *real, *predicted)
