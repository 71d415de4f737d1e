"""One step of a module, and the changes to it that might help."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import sqrt
from typing import Any

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from book.predictor.capture.step import Step
from book.predictor.capture.tracer import trace
from book.predictor.hardware.machine import Machine
from book.predictor.passes.accumulate import accumulated
from book.predictor.trace import PRODUCTS, Trace


@dataclass(frozen=True)
class ModuleStep:
    step: Step
    batch: int | None
    accumulate: int = 1

    def trace(self, machine: Machine, batch: int | None = None) -> Trace:
        traced = trace(self.step, machine, batch or self.batch, self.accumulate > 1)
        return accumulated(traced, self.accumulate)

    def variants(
        self, machine: Machine, base: Trace
    ) -> Iterator[tuple[str, str, "ModuleStep"]]:
        step = self.step
        dtypes = {op.cost.dtype for op in base.operations if op.cost.kind in PRODUCTS}
        if step.autocast is None and "float32" in dtypes:
            half = "float16" if machine.is_gpu and not machine.is_ampere else "bfloat16"
            narrow = replace(step, autocast=getattr(torch, half))
            yield "autocast", half, replace(self, step=narrow)
        if step.loss and (saving := with_checkpoints(step)):
            yield "checkpointing", "", replace(self, step=saving)
        if step.loss and self.batch and self.batch > 1:
            passes = next(n for n in (4, 2, 3, self.batch) if self.batch % n == 0)
            micro = replace(self, batch=self.batch // passes, accumulate=passes)
            yield "accumulation", f"{passes} × {micro.batch}", micro
        if step.optimizer and not step.new_optimizer().defaults.get("fused", True):
            fused = replace(step, optimizer=partial(fused_optimizer, step.optimizer))
            yield "fused_optimizer", "", replace(self, step=fused)


def fused_optimizer(make: Any, parameters: Any) -> torch.optim.Optimizer:
    optimizer = make(parameters)
    for group in optimizer.param_groups:
        group.update(fused=True, foreach=False)
    return optimizer


def with_checkpoints(step: Step) -> Step | None:
    """Checkpoint each block of a ModuleList, and a Sequential in about √n segments."""
    step = step.copied(lambda t: t, lambda t: t)
    model: Any = step.model
    if getattr(model, "supports_gradient_checkpointing", False):  # Hugging Face's own way
        is_on = any(getattr(part, "gradient_checkpointing", False) for part in model.modules())
        if is_on or not model.training:
            return None
        model.config.use_cache = False
        enable = getattr(model, "activation_checkpointing_enable", None)
        (enable or model.gradient_checkpointing_enable)({"use_reentrant": False})
        return step
    stacks = list(outermost_stacks(model))
    for stack in stacks:
        if type(stack).forward is nn.Sequential.forward:
            stack.forward = partial(in_segments, stack)
        else:
            for block in stack.children():
                block.forward = partial(checkpoint, block.forward, use_reentrant=False)
    return step if stacks else None


def outermost_stacks(module: nn.Module) -> Iterator[nn.Module]:
    if isinstance(module, nn.ModuleList | nn.Sequential) and len(module) > 1:
        yield module
    else:
        for child in module.children():
            yield from outermost_stacks(child)


def in_segments(stack: Any, x: Any) -> Any:
    segments = [nn.Sequential()]
    for layer in stack:  # a segment's input is kept, so its first layer must not overwrite it
        if len(segments[-1]) >= sqrt(len(stack)) and not getattr(layer, "inplace", False):
            segments.append(nn.Sequential())
        segments[-1].append(layer)
    for segment in segments:
        x = checkpoint(segment, x, use_reentrant=False)
    return x
