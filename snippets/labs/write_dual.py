"""Your turn: can you write forward mode?"""

import math
from dataclasses import dataclass
from functools import partial

from helpers.checks import check_cases
from helpers.report import Result, report
from helpers.values import Data
from shared.expressions import EXPRESSIONS, POINT, Expression, value_and_gradient


@dataclass(frozen=True)
class Dual:
    value: float
    tangent: float = 0.0

    def __add__(self, other: "Dual") -> "Dual":
        return Dual(self.value + other.value, self.tangent + other.tangent)

    def __mul__(self, other: "Dual") -> "Dual":
        raise NotImplementedError

    def sin(self) -> "Dual":
        return Dual(math.sin(self.value), 0.0)  # the tangent is wrong

    def relu(self) -> "Dual":
        raise NotImplementedError


def forward_mode(f: Expression, x: float, y: float) -> list[float]:
    along_x, along_y = f(Dual(x, 1.0), Dual(y, 0.0)), f(Dual(x, 0.0), Dual(y, 1.0))
    return [along_x.value, along_x.tangent, along_y.tangent]


def show(data: Data, lang: str) -> Result:
    return check_cases(
        {
            name: (partial(forward_mode, f, *POINT), value_and_gradient(f))
            for name, f in EXPRESSIONS.items()
        },
        lang,
    )


if __name__ == "__main__":
    report(show)
