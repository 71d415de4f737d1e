"""The lists of equal blocks in a model, of which only a few need to be traced."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from torch import nn

from book.predictor.passes.deepen import TRACED
from book.predictor.passes.shard import BLOCK

SHORTEST = 8
OWN_NUMBER = re.compile(r"idx|index|_id$|layer_num|block_num")
NAMES_BLOCKS = re.compile(r"layer|block|indexes|indices")


def outline_of(block: nn.Module) -> list[Any]:
    """All that could make its work differ from another's. A rate matters only if it is 0."""
    return [
        (
            name,
            type(module),
            [(p.shape, p.dtype, p.requires_grad) for p in module.parameters(recurse=False)],
            {
                key: bool(value) if isinstance(value, float) else value
                for key, value in vars(module).items()
                if isinstance(value, int | float | str | None) and not OWN_NUMBER.search(key)
            },
        )
        for name, module in block.named_modules()
    ]


def singles_out_blocks(settings: dict[str, Any], depth: int) -> bool:
    """By a list with an entry for each, or by a list of their numbers."""
    for key, value in settings.items():
        if isinstance(value, dict) and singles_out_blocks(value, depth):
            return True
        items = value if isinstance(value, list | tuple) else ()
        if len(items) == depth:
            if any(each != items[0] for each in items):
                return True
        elif NAMES_BLOCKS.search(str(key)) and any(type(each) is int for each in items):
            return True
    return False


def uniform_stacks(model: Any) -> dict[str, int]:
    """Their names and depths."""
    settings = dict(model.config) if isinstance(model.config, dict) else model.config.to_dict()
    stacks = {}
    for name, stack in model.named_modules():
        if type(stack) is nn.ModuleList and len(stack) >= SHORTEST and not BLOCK.match(name):
            second, *others = map(outline_of, list(stack)[1:])
            if all(o == second for o in others) and not singles_out_blocks(
                settings, len(stack)
            ):
                stacks[name] = len(stack)
    return stacks


@contextmanager
def shortened(model: nn.Module, names: Iterable[str]) -> Iterator[None]:
    stacks: list[Any] = [model.get_submodule(name) for name in names]
    rests = [list(stack.children())[TRACED:] for stack in stacks]
    try:
        for stack in stacks:
            del stack[TRACED:]
        yield
    finally:
        for stack, rest in zip(stacks, rests, strict=True):
            stack.extend(rest)
