"""Your turn: can you write reverse mode?"""

import math
from functools import partial

from helpers.checks import check_cases
from helpers.report import Result, report
from helpers.values import Data
from shared.expressions import EXPRESSIONS, POINT, Expression, value_and_gradient


class Var:
    """A value on a tape. Each of its `inputs` is a Var and the local derivative for it."""

    def __init__(self, value: float, tape: list["Var"], *inputs: tuple["Var", float]) -> None:
        self.value, self.tape, self.inputs = value, tape, inputs
        self.adjoint = 0.0
        tape.append(self)

    def __add__(self, other: "Var") -> "Var":
        return Var(self.value + other.value, self.tape, (self, 1.0), (other, 1.0))

    def __mul__(self, other: "Var") -> "Var":
        raise NotImplementedError

    def sin(self) -> "Var":
        return Var(math.sin(self.value), self.tape)  # its input is missing

    def relu(self) -> "Var":
        raise NotImplementedError


def gradient(output: Var, inputs: list[Var]) -> list[float]:
    """Walk `output.tape` backwards, and return the adjoint of each input."""
    raise NotImplementedError


def reverse_mode(f: Expression, walks: int = 1) -> list[float]:
    tape: list[Var] = []
    inputs = [Var(value, tape) for value in POINT]
    output = f(*inputs)
    return [output.value, *[gradient(output, inputs) for _ in range(walks)][-1]]


def show(data: Data, lang: str) -> Result:
    cases = {
        name: (partial(reverse_mode, f), value_and_gradient(f))
        for name, f in EXPRESSIONS.items()
    }
    last = list(EXPRESSIONS.values())[-1]
    cases["gradient(…); gradient(…)"] = partial(reverse_mode, last, 2), value_and_gradient(last)
    return check_cases(cases, lang)


if __name__ == "__main__":
    report(show)
