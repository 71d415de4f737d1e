"""From a configuration and a recipe to a module's step, as the tracer takes it."""

from dataclasses import dataclass, field
from typing import Any

import torch

from book.errors import BookError
from book.predictor.capture.internals import tree_map_only
from book.predictor.hardware.machine import Machine
from book.predictor.workloads.hugging_face.adapters import add_adapters
from book.predictor.workloads.hugging_face.configuration import Configuration, building
from book.predictor.workloads.hugging_face.experts import ExpertChoices, chooses_for_experts
from book.predictor.workloads.hugging_face.generation import make_generating
from book.predictor.workloads.hugging_face.inputs import Arguments, Example, repeated
from book.predictor.workloads.hugging_face.labels import labels_for, loss_of
from book.predictor.workloads.hugging_face.media import with_media
from book.predictor.workloads.hugging_face.model import empty_model
from book.predictor.workloads.hugging_face.quantization import Quantization, fused_experts
from book.predictor.workloads.hugging_face.recipe import Precision, Recipe
from book.predictor.workloads.hugging_face.stacks import uniform_stacks
from book.predictor.workloads.module import ModuleStep, module_step
from book.predictor.workloads.optimizers import as_in_trainer


@dataclass(frozen=True)
class Built:
    model: Any
    example: Arguments  # the inputs for a batch of 1
    precision: Precision
    quantization: Quantization | None
    quantized: frozenset[str]  # the names of modules
    assumed: dict[str, str]
    stacks: dict[str, int]  # the depth of each list of equal blocks
    experts: ExpertChoices
    known: dict[str, Any] = field(default_factory=dict)  # of the values that its traces read

    @property
    def texts(self) -> list[torch.Tensor]:
        return [value for name, value in self.example.items() if name.endswith("input_ids")]

    def step(self, recipe: Recipe, more_tokens: int = 0) -> ModuleStep:
        """`more_tokens` have already been generated."""
        inputs = dict(self.example)
        if more_tokens:
            inputs |= extended(inputs, more_tokens)
        inputs = tree_map_only(torch.Tensor, lambda t: repeated(t, recipe.batch), inputs)
        autocast = self.precision.autocast and getattr(torch, self.precision.autocast)
        name, optimizer = recipe.optimizer or "adamw", None
        if recipe.train and name != "none":
            optimizer = as_in_trainer(name, scales_loss=autocast == torch.float16)
        loss = loss_of if recipe.train else None
        assumed = self.assumed | {"inputs": shapes_of(inputs)}
        step = module_step(
            self.model, inputs, loss, optimizer, autocast, 0, recipe.accumulate, assumed
        )
        return step.changed(known=self.known)


def shapes_of(inputs: Arguments) -> str:
    tensors = {name: value for name, value in inputs.items() if torch.is_tensor(value)}
    return ", ".join(f"{name} {list(tensor.shape)}" for name, tensor in tensors.items())


def extended(inputs: Arguments, count: int) -> Arguments:
    """The text, and whatever else has an entry for each of its tokens."""
    names = ["input_ids", "token_type_ids", "mm_token_type_ids", "cross_attention_mask"]
    names = ["decoder_input_ids"] if "decoder_input_ids" in inputs else names
    return {
        name: torch.cat([inputs[name], inputs[name][:, :1].repeat_interleave(count, 1)], dim=1)
        for name in names
        if name in inputs
    }


def build(
    configuration: Configuration,
    recipe: Recipe,
    precision: Precision,
    quantization: Quantization | None,
    machine: Machine,
) -> Built:
    model = empty_model(configuration, recipe, getattr(torch, precision.weights))
    with building(configuration.source):
        inputs, assumed = example_for(Example(model, recipe), machine)
    quantized = quantization.modules_of(model) if quantization else frozenset()
    if quantization and not quantized:
        raise BookError("this model's blocks have no linear layers to quantise")
    if chooses_for_experts(model) and any(name.endswith(".experts") for name in quantized):
        model.set_experts_implementation("grouped_mm")  # packed experts are read in place
    if quantization and quantization.is_bitsandbytes and fused_experts(model):
        assumed["unquantized"] = "experts"
    if recipe.lora:
        packed = quantized if quantization and quantization.is_bitsandbytes else ()
        adapted = add_adapters(model, recipe.lora, recipe.lora_targets, packed)
        assumed["lora"] = f"r={recipe.lora}, float32: {', '.join(adapted)}"
    if recipe.generate:
        prompt = inputs.get("decoder_input_ids", inputs.get("input_ids")).shape[1]
        make_generating(model, prompt + recipe.generate if recipe.compile else None)
        assumed["cache"] = "StaticCache" if recipe.compile else "DynamicCache"
    if recipe.compile:
        assumed["compiled"] = "torch.compile"
    stacks, experts = uniform_stacks(model), ExpertChoices(model)
    return Built(model, inputs, precision, quantization, quantized, assumed, stacks, experts)


def example_for(example: Example, machine: Machine) -> tuple[Any, dict[str, str]]:
    recipe, assumed = example.recipe, {}
    inputs = with_media(example, example.arguments(), machine)
    if recipe.generate and "decoder_input_ids" in inputs:
        inputs["decoder_input_ids"] = inputs["decoder_input_ids"][:, :1]
    if recipe.train:
        labels = labels_for(example, inputs)
        inputs |= labels | ({"use_cache": False} if "use_cache" in example.accepted else {})
        if not labels:
            assumed["stand-in loss"] = "output.mean()"
    return inputs, assumed
