"""LoRA, with the operations and the dtypes that peft gives it."""

from collections.abc import Collection
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from book.errors import BookError, unknown
from book.predictor.passes.shard import BLOCK


def linear_layers(model: nn.Module) -> dict[str, tuple[int, int]]:
    """Their numbers of inputs and outputs. GPT-2's Conv1D is a linear layer, transposed."""
    layers: dict[str, Any] = dict(model.named_modules())
    return {
        name: tuple(layer.weight.shape[:: -1 if isinstance(layer, nn.Linear) else 1])
        for name, layer in layers.items()
        if isinstance(layer, nn.Linear) or type(layer).__name__ == "Conv1D"
    }


def is_in_a_block(name: str) -> bool:
    """Unlike the layer `classifier.1` of a head."""
    block = BLOCK.match(name)
    return block is not None and block[0] != name


def add_adapters(
    model: Any, rank: int, targets: Collection[str], packed: Collection[str] = ()
) -> list[str]:
    """Freezes the model, but for a classifier's head, and gives the adapted layers' own names.
    `packed` are the layers of bitsandbytes, which peft treats a little differently."""
    layers = linear_layers(model)
    for target in targets:
        if not any(f".{name}".endswith(f".{target}") for name in layers):
            raise unknown("linear layer", target, {name.split(".")[-1] for name in layers})
    endings = tuple(f".{target}" for target in targets)
    chosen = [n for n in layers if (f".{n}".endswith(endings) if targets else is_in_a_block(n))]
    if not chosen:
        raise BookError("this model's blocks have no linear layers for LoRA to adapt")
    model.requires_grad_(False)
    if type(model).__name__.endswith(("Classification", "QuestionAnswering")):
        for head in (child for child in model.children() if child is not model.base_model):
            head.requires_grad_(model.base_model is not model)
    for name in chosen:
        layer, (inputs, outputs) = model.get_submodule(name), layers[name]
        layer.lora_A = nn.Linear(inputs, rank, bias=False, device="meta", dtype=torch.float32)
        layer.lora_B = nn.Linear(rank, outputs, bias=False, device="meta", dtype=torch.float32)
        adapted = packed_forward if name in packed else plain_forward
        layer.forward = partial(adapted, layer, layer.forward)
    return list(dict.fromkeys(name.rpartition(".")[2] for name in chosen))


def update(layer: Any, x: Tensor) -> Tensor:
    return layer.lora_B(layer.lora_A(x)) * 2.0  # alpha / rank, whose value changes no cost


def plain_forward(layer: Any, frozen: Any, x: Tensor) -> Tensor:
    result = frozen(x)
    dtype, x = result.dtype, x.to(layer.lora_A.weight.dtype)
    result = result + update(layer, x)
    return result.to(dtype)


def packed_forward(layer: Any, frozen: Any, x: Tensor) -> Tensor:
    result = frozen(x).clone()
    if torch.is_autocast_enabled(x.device.type):
        return result + update(layer, x)
    return result + update(layer, x.to(layer.lora_A.weight.dtype)).to(result.dtype)
