"""Your turn: can you store each number of a tensor in one byte?"""

from functools import partial

import torch

from helpers.checks import check_cases
from helpers.report import Result, report
from helpers.values import Data


def quantise(x: torch.Tensor) -> tuple[torch.Tensor, float, int]:
    """The `int8` tensor q, the scale s and the zero point z, such that x ≈ (q - z) * s."""
    raise NotImplementedError


def dequantise(q: torch.Tensor, scale: float, zero_point: int) -> torch.Tensor:
    """Back to FP32."""
    raise NotImplementedError


def stored(x: list[float]) -> list[object]:
    q, scale, zero_point = quantise(torch.tensor(x))
    return [q, float(scale), int(zero_point)]


def stored_by_torch(x: list[float]) -> list[object]:
    scale = (max(*x, 0) - min(*x, 0)) / 255
    zero_point = -128 - round(min(*x, 0) / scale)
    rounded = torch.fake_quantize_per_tensor_affine(
        torch.tensor(x), scale, zero_point, -128, 127
    )
    return [(rounded / scale + zero_point).round().to(torch.int8), scale, zero_point]


def show(data: Data, lang: str) -> Result:
    examples = [[-1.28, 0.0, 1.27], [-1.0, 0.255, 4.1], [1.0, 2.0, 5.1], [-5.1, -1.015]]
    cases: Data = {f"quantise({x})": (partial(stored, x), stored_by_torch(x)) for x in examples}
    ends, zeros = torch.tensor([-128, 127], dtype=torch.int8), torch.zeros(2)
    cases["dequantise([-128, 127], 0.5, -100)"] = (
        partial(dequantise, ends, 0.5, -100),
        torch.tensor([-14.0, 113.5]),
    )
    cases["dequantise(*quantise([0, 0]))"] = lambda: dequantise(*quantise(zeros)), zeros
    return check_cases(cases, lang)


if __name__ == "__main__":
    report(show)
