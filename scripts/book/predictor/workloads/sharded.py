"""A step on each of several devices."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from torch import nn

from book.errors import BookError, unknown
from book.predictor.hardware.machine import Machine
from book.predictor.passes.shard import sharded
from book.predictor.trace import MODEL, Trace
from book.predictor.workloads.module import ModuleStep

SHARDINGS = ("ddp", "fsdp")


@dataclass(frozen=True)
class Sharded:
    inner: ModuleStep
    devices: int
    sharding: str

    @property
    def batch(self) -> int | None:
        return self.inner.batch

    @property
    def batch_dim(self) -> int | None:
        return self.inner.batch_dim

    @property
    def accumulate(self) -> int:
        return self.inner.accumulate

    def trace(self, machine: Machine, batch: int | None = None) -> Trace:
        step, widened = as_gathered(self.inner) if self.sharding == "fsdp" else (self.inner, ())
        return sharded(step.trace(machine, batch), self.devices, self.sharding, widened)

    def variants(self, machine: Machine, base: Trace) -> Iterator[tuple[str, str, "Sharded"]]:
        for name, setting, inner in self.inner.variants(machine, base):
            yield name, setting, replace(self, inner=inner)
        if self.sharding == "ddp":
            yield "fsdp", "", replace(self, sharding="fsdp")

    def split(self, parts: int) -> "Sharded":
        return replace(self, inner=self.inner.split(parts))


def as_gathered(workload: ModuleStep) -> tuple[ModuleStep, Collection[str]]:
    """Under autocast, FSDP hands the model 16-bit parameters. Also whose shards are wider."""
    step = workload.step
    if step.autocast is None:
        return workload, ()
    return workload.changed(parameter_dtype=step.autocast), in_float32(step.model)


def in_float32(model: nn.Module) -> set[str]:
    named = model.named_parameters()
    return {name.rpartition(".")[0] or MODEL for name, p in named if p.itemsize == 4}


def on_devices(step: ModuleStep, devices: int, sharding: str | None) -> ModuleStep | Sharded:
    if type(devices) is not int or not 1 <= devices <= 1024:
        raise BookError(f"`devices` must be a whole number from 1 to 1024, not {devices!r}")
    if sharding not in (None, *SHARDINGS):
        raise unknown("sharding", str(sharding), SHARDINGS)
    return step if devices == 1 else Sharded(step, devices, sharding or "ddp")
