"""Can a deep network give the same gradients in half the memory?"""

import torch
from torch import Tensor, nn

from helpers.budgets import check_budget
from helpers.report import Result, report
from helpers.values import Data


def inputs() -> tuple[nn.Module, Tensor]:
    layers = [nn.Sequential(nn.Linear(32, 32), nn.LayerNorm(32), nn.Tanh()) for _ in range(16)]
    return nn.Sequential(*layers), torch.randn(4096, 32)


def gradients(model: nn.Module, x: Tensor) -> list[Tensor | None]:
    (model(x) - x).square().mean().backward()
    return [parameter.grad for parameter in model.parameters()]


def solved_gradients(model: nn.Module, x: Tensor) -> list[Tensor | None]:
    for piece in x.split(512):
        share = len(piece) / len(x)
        (share * (model(piece) - piece).square().mean()).backward()
    return [parameter.grad for parameter in model.parameters()]


def show(data: Data, lang: str) -> Result:
    return check_budget(gradients, solved_gradients, inputs, {"peak": 10e6}, lang)


if __name__ == "__main__":
    report(show)
