"""A training step to time, the GPT that it is tried on, and the rate to compare it with."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.profiler import record_function

from helpers.timing import time_rivals
from helpers.values import median
from shared.gpt import GPT, GPT2, SMALL, next_token_loss

SIZES = {"cpu": (SMALL, 4, 128), "cuda": (GPT2, 4, 1024)}  # network, batch, tokens


def gpt_and_loss(device: torch.device) -> tuple[GPT, Callable[[], Tensor]]:
    config, batch, length = SIZES[device.type]
    model = GPT(config).to(device)
    tokens = torch.randint(config.vocabulary, (batch, length + 1), device=device)
    return model, lambda: next_token_loss(model(tokens[:, :-1]), tokens[:, 1:])


def training_step(model: nn.Module, forward: Callable[[], Tensor]) -> Callable[[], None]:
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)

    def step() -> None:
        with record_function("forward"):  # the name appears in a profile
            loss = forward()
        with record_function("backward"):
            loss.backward()
        with record_function("update"):
            optimizer.step()
            optimizer.zero_grad()

    return step


def large_product(device: torch.device, dtype: torch.dtype) -> tuple[Callable[[], object], int]:
    """A product that reaches the machine's roof, and its FLOP."""
    side = 1024 if device.type == "cpu" else 8192
    a, out = torch.randn(2, side, side, device=device, dtype=dtype)
    return partial(torch.mm, a, a, out=out), 2 * side**3


def half_is_usable(device: torch.device, half: torch.dtype) -> bool:
    """Some CPUs emulate a 16-bit product so slowly that a step would take minutes."""
    full = torch.randn(256, 256, device=device)
    short = full.to(half)
    seconds = time_rivals(
        {"full": lambda: full @ full, "half": lambda: short @ short}, device, 3
    )
    return median(seconds["half"]) < 5 * median(seconds["full"])
