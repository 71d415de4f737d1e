"""Turn activation checkpointing on in a model that we did not write."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from math import sqrt
from typing import Any

from torch import nn
from torch.utils.checkpoint import checkpoint

from book.predictor.trace import Trace


def would_help(trace: Trace) -> bool:
    """The model has a stack of layers, and does not compute them twice already."""
    parents = Counter(name.rpartition(".")[0] for name in trace.modules if name)
    stacks = [name for name in parents if trace.modules[name] in ("ModuleList", "Sequential")]
    return sum(parents[name] for name in stacks) > 1 and "checkpointing" not in trace.assumed


def turn_on(model: Any) -> None:
    """For each block of a ModuleList, and for a Sequential in about √n segments."""
    if getattr(model, "supports_gradient_checkpointing", False) and model.training:
        model.config.use_cache = False  # Hugging Face's own way
        enable = getattr(model, "activation_checkpointing_enable", None)
        (enable or model.gradient_checkpointing_enable)({"use_reentrant": False})
        return
    for stack in outermost_stacks(model):
        if type(stack).forward is nn.Sequential.forward:
            stack.forward = partial(in_segments, stack)
        else:
            for block in stack.children():
                block.forward = partial(checkpoint, block.forward, use_reentrant=False)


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
