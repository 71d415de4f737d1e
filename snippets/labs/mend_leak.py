"""Why does an evaluation loop need more memory with every batch?"""

import torch
from torch import Tensor, nn

from helpers.budgets import check_budget
from helpers.report import Result, report
from helpers.values import Data


def inputs() -> tuple[nn.Module, tuple[Tensor, ...]]:
    model = nn.Sequential(nn.Linear(8, 1024), nn.GELU(), nn.Linear(1024, 8))
    return model, torch.randn(40 * 128, 8).chunk(40)


def mean_loss(model: nn.Module, batches: tuple[Tensor, ...]) -> float:
    total = torch.zeros(())
    for x in batches:
        total += (model(x) - x).square().mean()
    return total.item() / len(batches)


@torch.no_grad()
def solved_mean_loss(model: nn.Module, batches: tuple[Tensor, ...]) -> float:
    total = torch.zeros(())
    for x in batches:
        total += (model(x) - x).square().mean()
    return total.item() / len(batches)


def show(data: Data, lang: str) -> Result:
    return check_budget(mean_loss, solved_mean_loss, inputs, {"peak": 4e6}, lang)


if __name__ == "__main__":
    report(show)
