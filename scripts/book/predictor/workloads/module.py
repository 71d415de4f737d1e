"""One step of a module, and the changes to it that might help."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import torch

from book.errors import BookError
from book.predictor.capture.batching import Batch
from book.predictor.capture.step import Step, checked_step
from book.predictor.capture.tracer import trace
from book.predictor.hardware.machine import Machine
from book.predictor.passes.accumulate import accumulated
from book.predictor.passes.fuse import fused
from book.predictor.pricing.memory import verdict_on
from book.predictor.trace import PRODUCTS, Trace
from book.predictor.workloads import checkpointing
from book.predictor.workloads.choices import half_dtype, micro_batches
from book.predictor.workloads.independence import batch_in


@dataclass(frozen=True)
class ModuleStep:
    step: Step
    named_dim: int | None = None  # the batch's dimension, if the reader has said it
    accumulate: int = 1
    assumed: Mapping[str, str] = field(default_factory=dict)
    size: int | None = None  # of the batch, if it is not that of the inputs
    traces: list[tuple[Machine, Any, Trace]] = field(default_factory=list, init=False)

    @property
    def layout(self) -> Batch | None:
        if self.named_dim is not None:
            return Batch.of(self.step.inputs, self.named_dim)
        if "layout" not in self.step.known:  # which every variant of the step shares
            machine = self.traces[0][0] if self.traces else Machine("any", 1, 1)
            found = batch_in(self.step.inputs, partial(self.forward_pass, machine))
            self.step.known["layout"] = found
        return self.step.known["layout"]

    @property
    def batch(self) -> int | None:
        return self.size or (self.layout.size if self.layout else None)

    @property
    def batch_dim(self) -> int | None:
        return self.layout.dim if self.layout else None

    def resized(self, machine: Machine, resize: tuple[Batch, int] | None) -> Trace:
        for other, key, traced in self.traces:
            if (other, key) == (machine, resize):
                return traced
        traced = trace(self.step, machine, resize, self.accumulate > 1)
        self.traces[2:] = []  # the first, and the one that found the batch, are asked for again
        self.traces.append((machine, resize, traced))
        return traced

    def forward_pass(self, machine: Machine, resize: tuple[Batch, int] | None) -> Trace:
        """The whole step is traced and kept, unless no search could want it at that size."""
        is_larger = resize and resize[1] > resize[0].size
        if is_larger and verdict_on(self.resized(machine, None), machine) != "fits":
            return trace(replace(self.step, ends_at_loss=True), machine, resize)
        traced = self.resized(machine, resize)
        return replace(
            traced, operations=[o for o in traced.operations if o.phase == "forward"]
        )

    def trace(self, machine: Machine, batch: int | None = None) -> Trace:
        size, resize = batch or self.size, None
        if size and self.layout and size != self.layout.size:
            resize = self.layout, size
        traced = self.resized(machine, resize)
        repeats = {"accumulation": str(self.accumulate)} if self.accumulate > 1 else {}
        traced = replace(traced, assumed=traced.assumed | repeats | dict(self.assumed))
        return accumulated(fused(traced), self.accumulate)

    def variants(
        self, machine: Machine, base: Trace
    ) -> Iterator[tuple[str, str, "ModuleStep"]]:
        step, batch = self.step, self.batch
        dtypes = {op.cost.dtype for op in base.operations if op.cost.kind in PRODUCTS}
        if step.autocast is None and dtypes == {"float32"}:
            half = half_dtype(machine)
            yield "autocast", half, self.changed(autocast=getattr(torch, half))
        if step.loss and checkpointing.would_help(base):
            yield (
                "checkpointing",
                "",
                self.changed(changes=(*step.changes, checkpointing.turn_on)),
            )
        if step.loss and batch and batch > 1:
            micro = self.split(micro_batches(batch))
            yield "accumulation", f"{micro.accumulate} × {micro.size}", micro
        name, _, variant = base.assumed.get("optimizer", "").partition(", ")
        if name in ("Adam", "AdamW", "SGD") and variant != "fused":
            yield (
                "fused_optimizer",
                "",
                self.changed(optimizer=partial(with_one_kernel, step.optimizer)),
            )

    def split(self, parts: int) -> "ModuleStep":
        passes = self.accumulate * (parts if self.step.loss else 1)
        size = (self.batch or parts) // parts
        return replace(self, named_dim=self.batch_dim, accumulate=passes, size=size)

    def changed(self, **fields: Any) -> "ModuleStep":
        return replace(self, step=replace(self.step, **fields))


def with_one_kernel(make: Any, parameters: Any) -> torch.optim.Optimizer:
    optimizer = make(parameters)
    for group in optimizer.param_groups:
        group.update(fused=True, foreach=False)
    return optimizer


def module_step(
    model: Any,
    inputs: Any,
    loss: Any = None,
    optimizer: Any = None,
    autocast: Any = None,
    batch_dim: int | None = None,
    accumulate: int = 1,
    assumed: Mapping[str, str] | None = None,
) -> ModuleStep:
    """The keys of `assumed` are keys of the report's words."""
    if type(accumulate) is not int or accumulate < 1:
        raise BookError(f"`accumulate` must be a whole number, 1 or more, not {accumulate!r}")
    if accumulate > 1 and loss is None:
        raise BookError("`accumulate` is for training, so it needs a `loss`")
    step = checked_step(model, inputs, loss, optimizer, autocast)
    is_dim = type(batch_dim) is int and batch_dim >= 0
    if batch_dim is not None and not (is_dim and Batch.of(step.inputs, batch_dim)):
        raise BookError(
            f"`batch_dim` must be a dimension of an input, from 0, not {batch_dim!r}"
        )
    return ModuleStep(step, batch_dim, accumulate, assumed or {})
