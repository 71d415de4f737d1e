"""Can a layer with a low-rank correction be applied with a tenth of the arithmetic?"""

import torch
from torch import Tensor

from helpers.budgets import check_budget
from helpers.report import Result, report
from helpers.values import Data


def inputs() -> tuple[Tensor, ...]:
    return (
        torch.rand(2, 1024),
        torch.rand(1024, 1024),
        torch.rand(1024, 32),
        torch.rand(32, 1024),
    )


def adapted(x: Tensor, weight: Tensor, down: Tensor, up: Tensor) -> Tensor:
    return x @ (weight + down @ up)


def solved_adapted(x: Tensor, weight: Tensor, down: Tensor, up: Tensor) -> Tensor:
    return x @ weight + (x @ down) @ up


def show(data: Data, lang: str) -> Result:
    return check_budget(adapted, solved_adapted, inputs, {"flops": 6e6}, lang)


if __name__ == "__main__":
    report(show)
