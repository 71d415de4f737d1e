"""The optimizers that the command can name, and what `Trainer` does around an update."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch
from torch.optim import Optimizer

from book.errors import unknown
from book.predictor.capture.internals import multiply_each
from book.predictor.capture.kernel import kernel
from book.predictor.trace import Cost

MakeOptimizer = Callable[..., Optimizer]


class AdamW8bit(Optimizer):
    """What bitsandbytes' optimizer holds and launches: a byte for each moment, a scale for each
    block of 256, and one kernel for each tensor. It computes nothing, so it is for traces."""

    SMALLEST, BLOCK = 4096, 256

    def __init__(self, parameters: Iterable[torch.Tensor]) -> None:
        super().__init__(parameters, {})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for p in (p for group in self.param_groups for p in group["params"]):
            if p.grad is None:
                continue
            state, count = self.state[p], p.numel()
            if not state and count < self.SMALLEST:
                state["moments"] = p.new_empty(2, count, dtype=torch.float32)
            elif not state:
                state["moments"] = p.new_empty(2, count, dtype=torch.uint8)
                state["scales"] = p.new_empty(2, -(-count // self.BLOCK), dtype=torch.float32)
            moved = 3 * count * p.itemsize + 2 * sum(t.nbytes for t in state.values())
            cost = Cost(
                "elementwise", 30 * count, moved, waits=True
            )  # it synchronises each time
            kernel("adamw_8bit", cost, (p, p.grad, *state.values()), ())


OPTIMIZERS: dict[str, MakeOptimizer] = {
    "adamw": torch.optim.AdamW,
    "adamw_8bit": AdamW8bit,
    "adam": torch.optim.Adam,
    "sgd": torch.optim.SGD,
}


def as_in_trainer(name: str, scales_loss: bool) -> MakeOptimizer:
    """AdamW is fused, and the gradients are first unscaled and clipped."""
    if name not in OPTIMIZERS:
        raise unknown("optimizer", name, [*OPTIMIZERS, "none"])
    make = partial(OPTIMIZERS[name], fused=True) if name == "adamw" else OPTIMIZERS[name]

    def build(parameters: Iterable[torch.Tensor]) -> Optimizer:
        trained = [p for p in parameters if p.requires_grad]

        def clip(*_: Any) -> None:
            if scales_loss:
                multiply_each([p.grad for p in trained if p.grad is not None], 2.0**-16)
            torch.nn.utils.clip_grad_norm_(trained, 1.0, foreach=True)

        optimizer = make(trained)
        optimizer.register_step_pre_hook(clip)
        return optimizer

    return build
