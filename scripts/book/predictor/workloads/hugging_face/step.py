"""The workload: a configuration and a recipe, traced for a card and put through the passes."""

import warnings
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.passes.quantize import unpacks
from book.predictor.passes.shard import sharded
from book.predictor.trace import Trace
from book.predictor.workloads.choices import half_dtype, micro_batches
from book.predictor.workloads.hugging_face.build import Built, build
from book.predictor.workloads.hugging_face.configuration import (
    Configuration,
    building,
    read_configuration,
)
from book.predictor.workloads.hugging_face.model import supports_checkpointing
from book.predictor.workloads.hugging_face.quantization import Quantization, quantization_for
from book.predictor.workloads.hugging_face.recipe import Recipe, precision_for
from book.predictor.workloads.hugging_face.tracing import whole_trace
from book.predictor.workloads.module import ModuleStep
from book.predictor.workloads.sharded import in_float32

MOST_KEPT = 12  # models and traces
USUAL_RANK = 16


@dataclass(frozen=True)
class HuggingFaceStep:
    configuration: Configuration
    recipe: Recipe
    # Shared with its variants, by the cards of one generation, and by all numbers of devices.
    kept: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)

    @property
    def batch(self) -> int:
        return self.recipe.batch

    @property
    def batch_dim(self) -> int:
        return 0

    @property
    def accumulate(self) -> int:
        return self.recipe.accumulate

    @property
    def devices(self) -> int:
        return self.recipe.devices

    def changed(self, **flags: Any) -> "HuggingFaceStep":
        return replace(self, recipe=replace(self.recipe, **flags))

    def flags(self) -> str:
        return self.recipe.flags()

    @property
    def quantization(self) -> Quantization | None:
        recipe = self.recipe
        with building(self.configuration.source):
            settings = self.configuration.quantization
            return quantization_for(recipe.quantize, settings, recipe.compile)

    def keep(self, key: Hashable, make: Any) -> Any:
        self.kept[key] = self.kept.pop(key) if key in self.kept else make()
        if len(self.kept) > MOST_KEPT:
            del self.kept[next(iter(self.kept))]
        return self.kept[key]

    def built(self, machine: Machine) -> Built:
        quantization, configuration = self.quantization, self.configuration
        recipe = replace(self.recipe, batch=1, accumulate=1, devices=1, sharding=None)
        precision = precision_for(recipe, configuration.dtype, bool(quantization), machine)
        return self.keep(
            (recipe, precision),
            lambda: build(configuration, recipe, precision, quantization, machine),
        )

    def kernels(self, machine: Machine, batch: int) -> Hashable:
        built, recipe = self.built(machine), self.recipe
        experts = () if recipe.train else built.experts.on(machine, batch)
        if not built.quantization:
            return experts
        lengths = [1] * bool(recipe.generate) + [t.shape[1] for t in built.texts]
        return experts, *(unpacks(built.quantization.format, batch * n) for n in lengths)

    def trace(self, machine: Machine, batch: int | None = None) -> Trace:
        return self.shared_out(self.unshared(machine, batch), machine)

    def unshared(self, machine: Machine, batch: int | None = None) -> Trace:
        """What a device runs, before anything is divided between devices or sent."""
        recipe = replace(self.recipe, batch=batch or self.batch, devices=1)
        with warnings.catch_warnings(action="ignore"):  # about calls that the reader never made
            built = self.built(machine)
            if self.recipe.devices == 1 or not built.precision.autocast:  # no dtype changes
                recipe = replace(recipe, sharding=None)

            def key() -> Hashable:  # it is complete only after the model's first trace
                return recipe, machine.generation, self.kernels(machine, recipe.batch)

            trace = self.kept.get(key()) or whole_trace(built, recipe, machine)
            return self.keep(key(), lambda: trace)

    def shared_out(self, trace: Trace, machine: Machine) -> Trace:
        built = self.built(machine)
        widened = in_float32(built.model) if built.precision.autocast else ()
        return sharded(trace, self.recipe.devices, self.recipe.sharding or "ddp", widened)

    def runnable(self, machine: Machine) -> ModuleStep | None:
        """The step for a real run, unless a part of the job exists only in traces."""
        recipe = self.recipe
        is_modelled = recipe.generate or self.quantization or recipe.optimizer == "adamw_8bit"
        if is_modelled or recipe.compile or recipe.devices > 1:
            return None
        return self.built(machine).step(recipe)

    def variants(
        self, machine: Machine, base: Trace
    ) -> Iterator[tuple[str, str, "HuggingFaceStep"]]:
        recipe, built = self.recipe, self.built(machine)
        if built.precision.weights == "float32" and not built.precision.autocast:
            half = half_dtype(machine)
            if recipe.train:
                yield "autocast", half, self.changed(autocast=half)
            else:
                yield "half", half, self.changed(dtype=half)
        if recipe.train and not recipe.checkpointing and supports_checkpointing(built.model):
            yield "checkpointing", "", self.changed(checkpointing=True)
        if recipe.train and self.batch > 1:
            parts = micro_batches(self.batch)
            yield "accumulation", f"{parts} × {self.batch // parts}", self.split(parts)
        if recipe.generate and not recipe.compile and machine.is_gpu:
            yield "static_cache", "", self.changed(compile=True)
        if recipe.devices > 1 and recipe.sharding != "fsdp":
            yield "fsdp", "", self.changed(sharding="fsdp")

    def split(self, parts: int) -> "HuggingFaceStep":
        accumulate = self.recipe.accumulate * (parts if self.recipe.train else 1)
        return self.changed(batch=self.batch // parts, accumulate=accumulate)

    def alternatives(self) -> Iterator[tuple[str, "HuggingFaceStep"]]:
        recipe, is_whole = self.recipe, not self.quantization
        # bitsandbytes passes over a mixture's experts, so int4 may fit where nf4 does not.
        may_pack = is_whole or recipe.quantize in ("nf4", "int8")
        if not recipe.train and may_pack:
            yield "quantize", self.changed(quantize="int4")
        if recipe.train and not recipe.lora:
            if recipe.optimizer in (None, "adamw", "adam"):
                yield "adamw_8bit", self.changed(optimizer="adamw_8bit")
            yield "lora", self.changed(lora=USUAL_RANK)
        if recipe.train and is_whole:
            yield "qlora", self.changed(lora=recipe.lora or USUAL_RANK, quantize="nf4")
        if recipe.train and may_pack:
            yield "qlora", self.changed(lora=recipe.lora or USUAL_RANK, quantize="int4")

    def state_bytes(self, machine: Machine) -> float:
        recipe, built, quantization = self.recipe, self.built(machine), self.quantization
        total = 0.0
        for name, p in built.model.named_parameters():
            if quantization and name.rpartition(".")[0] in built.quantized:
                total += p.numel() * quantization.format.bits / 8
            else:
                total += p.nbytes
            if recipe.train and p.requires_grad:
                moments = {"adamw_8bit": 2, "sgd": 0, "none": 0}.get(recipe.optimizer or "")
                total += p.numel() * (
                    p.itemsize + (2 * p.itemsize if moments is None else moments)
                )
        return total / (recipe.devices if recipe.sharding == "fsdp" else 1)


def hugging_face_step(source: str | Mapping[str, Any], recipe: Recipe) -> HuggingFaceStep:
    """`source` is a name on the hub, a folder, a config.json, or the settings themselves."""
    step = HuggingFaceStep(read_configuration(source), recipe)
    if step.quantization and recipe.train and not recipe.lora:
        raise BookError("quantised weights are frozen, so train adapters: add --lora 16")
    return step
