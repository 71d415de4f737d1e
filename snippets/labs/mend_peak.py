"""Can every query find its nearest point in under 8 MB?"""

import torch
from torch import Tensor

from helpers.budgets import check_budget
from helpers.report import Result, report
from helpers.values import Data


def inputs() -> tuple[Tensor, Tensor]:
    return torch.randn(256, 64), torch.randn(512, 64)


def nearest(queries: Tensor, points: Tensor) -> Tensor:
    """The squared distance from each query to its nearest point."""
    differences = queries[:, None] - points[None]
    return differences.square().sum(2).amin(1)


def solved_nearest(queries: Tensor, points: Tensor) -> Tensor:
    squares = queries.square().sum(1)[:, None] + points.square().sum(1)
    return (squares - 2 * queries @ points.T).amin(1)


def show(data: Data, lang: str) -> Result:
    return check_budget(nearest, solved_nearest, inputs, {"peak": 8e6}, lang)


if __name__ == "__main__":
    report(show)
