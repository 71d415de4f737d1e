"""Can gradients be clipped without Python ever reading a value?"""

import torch
from torch import Tensor

from helpers.budgets import check_budget
from helpers.report import Result, report
from helpers.values import Data


def inputs() -> tuple[list[Tensor]]:
    return ([scale * torch.randn(100) for scale in (0.01, 1.0, 0.0, 5.0, 0.05, 0.2)],)


def clipped(gradients: list[Tensor]) -> list[Tensor]:
    """Scale down each gradient that is longer than 1."""
    result = []
    for gradient in gradients:
        length = gradient.norm()
        if length > 1:
            gradient = gradient / length.item()
        result.append(gradient)
    return result


def solved_clipped(gradients: list[Tensor]) -> list[Tensor]:
    return [gradient / gradient.norm().clamp(min=1) for gradient in gradients]


def show(data: Data, lang: str) -> Result:
    return check_budget(clipped, solved_clipped, inputs, {"reads": 0}, lang)


if __name__ == "__main__":
    report(show)
