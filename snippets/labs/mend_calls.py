"""Can the distance of every point from a centre be found in three calls?"""

import torch
from torch import Tensor

from helpers.budgets import check_budget
from helpers.report import Result, report
from helpers.values import Data


def inputs() -> tuple[Tensor, Tensor]:
    return torch.randn(200, 16), torch.randn(16)


def distances(points: Tensor, centre: Tensor) -> Tensor:
    result = torch.empty(len(points))
    for row, point in enumerate(points):
        result[row] = (point - centre).square().sum().sqrt()
    return result


def solved_distances(points: Tensor, centre: Tensor) -> Tensor:
    return torch.linalg.vector_norm(points - centre, dim=1)


def show(data: Data, lang: str) -> Result:
    return check_budget(distances, solved_distances, inputs, {"calls": 3}, lang)


if __name__ == "__main__":
    report(show)
