"""Can one compiled graph serve sequences of five lengths?"""

import torch
from torch import Tensor

from helpers.budgets import check_budget
from helpers.report import Result, report
from helpers.values import Data


def inputs() -> list[Tensor]:
    return [torch.rand(length, 16) for length in (3, 4, 5, 6, 7)]


def running_mean(x: Tensor) -> Tensor:
    """Row t of the result is the mean of rows 0 to t."""
    return torch.stack([x[: t + 1].mean(0) for t in range(len(x))])


def solved_running_mean(x: Tensor) -> Tensor:
    counts = torch.arange(1, len(x) + 1, device=x.device)
    return x.cumsum(0) / counts[:, None]


def show(data: Data, lang: str) -> Result:
    return check_budget(running_mean, solved_running_mean, inputs, {"graphs": 1}, lang)


if __name__ == "__main__":
    report(show)
