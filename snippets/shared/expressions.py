"""Expressions on which a reader's own differentiation is checked against PyTorch's."""

from collections.abc import Callable
from typing import Any

import torch

Expression = Callable[[Any, Any], Any]

POINT = (3.0, -2.0)
EXPRESSIONS: dict[str, Expression] = {
    "x + y": lambda x, y: x + y,
    "x * y": lambda x, y: x * y,
    "x * x": lambda x, y: x * x,
    "(x + x).sin()": lambda x, y: (x + x).sin(),
    "(x + x).relu() + y.relu()": lambda x, y: (x + x).relu() + y.relu(),
    "(x * y).sin() * (x + y).relu()": lambda x, y: (x * y).sin() * (x + y).relu(),
}


def value_and_gradient(f: Expression) -> list[float]:
    point = torch.tensor(POINT, dtype=torch.float64, requires_grad=True)
    output = f(*point)
    return [output.item(), *torch.autograd.grad(output, point)[0].tolist()]
