"""How many operations does each mode visit to fill in a whole Jacobian?"""

from typing import Any

import numpy as np

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.dual import Dual
from shared.scalar_tape import Var, gradient

SHAPES = [(1, 1), (10, 1), (100, 1), (10, 10), (1, 10), (1, 100)]


def hourglass(inputs: list[Any], outputs: int) -> tuple[list[Any], int]:
    """Fold the inputs into one number, then fan it out. Also counts the operations."""
    h, results, operations = inputs[0], [], 0
    for x in inputs[1:]:
        h, operations = h + x, operations + 1
    for _ in range(outputs):
        h, operations = h.sin(), operations + 1
        results.append(h)
    return results, operations


def by_columns(point: list[float], outputs: int) -> tuple[np.ndarray, int]:
    """Forward mode: run the function again for each input."""
    columns, visited = [], 0
    for chosen in range(len(point)):
        duals = [Dual(x, float(i == chosen)) for i, x in enumerate(point)]
        results, operations = hourglass(duals, outputs)
        columns.append([y.tangent for y in results])
        visited += operations
    return np.array(columns).T, visited


def by_rows(point: list[float], outputs: int) -> tuple[np.ndarray, int]:
    """Reverse mode: run the function once, then walk the tape for each output."""
    tape: list[Var] = []
    inputs = [Var(x, tape) for x in point]
    results, visited = hourglass(inputs, outputs)
    rows = []
    for y in results:
        rows.append(gradient(y, inputs))
        visited += len(tape) - len(inputs)
    return np.array(rows), visited


def visits(inputs: int, outputs: int) -> tuple[int, int]:
    point = [0.01] * inputs
    return by_columns(point, outputs)[1], by_rows(point, outputs)[1]


def summary(data: Data) -> dict[str, Value]:
    forward, reverse = visits(100, 1)
    return {"forward_100": Value(forward), "reverse_100": Value(reverse)}


def claims(data: Data) -> Claims:
    cases = [([0.01] * inputs, outputs) for inputs, outputs in SHAPES]
    return {"same_jacobian": all(np.allclose(by_columns(*c)[0], by_rows(*c)[0]) for c in cases)}


TEXT = {
    "vi": {
        "caption": "Số phép toán mà mỗi chế độ phải xử lý để tính toàn bộ ma trận Jacobi.",
        "header": "Số đầu vào|Số đầu ra|Chỉ tính giá trị hàm|Chế độ xuôi|Chế độ ngược",
    },
    "en": {
        "caption": "The operations that each mode visits to compute the whole Jacobian.",
        "header": "Inputs|Outputs|Function alone|Forward mode|Reverse mode",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [(n, m, hourglass([Dual(0.0)] * n, m)[1], *visits(n, m)) for n, m in SHAPES]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims)
