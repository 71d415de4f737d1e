"""Do our dual numbers and our tape agree with torch.autograd on random programs?"""

import random
from typing import Any

import torch

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.dual import Dual
from shared.scalar_tape import Var, gradient

DEVICES = ("cpu",)
Program = list[tuple[str, int, int]]


def run_program(program: Program, inputs: list[Any]) -> Any:
    """Each step may read any earlier value, so subexpressions get shared."""
    values = list(inputs)
    for operation, i, j in program:
        if operation == "add":
            values.append(values[i] + values[j])
        elif operation == "mul":
            values.append(values[i] * values[j])
        else:
            values.append(getattr(values[i], operation)())  # sin or relu
    return values[-1]


def three_gradients(program: Program, point: list[float]) -> dict[str, list[float]]:
    forward = []
    for chosen in range(len(point)):  # one pass for each input
        duals = [Dual(x, float(i == chosen)) for i, x in enumerate(point)]
        forward.append(run_program(program, duals).tangent)
    tape: list[Var] = []
    inputs = [Var(x, tape) for x in point]
    reverse = gradient(run_program(program, inputs), inputs)
    tensor = torch.tensor(point, dtype=torch.float64, requires_grad=True)
    (exact,) = torch.autograd.grad(run_program(program, list(tensor)), tensor)
    return {"dual": forward, "tape": reverse, "torch": exact.tolist()}


def random_program(rng: random.Random, inputs: int, steps: int) -> Program:
    operations = ["add", "add", "mul", "mul", "sin", "relu"]
    # One operand is always the latest value, so that every step reaches the output.
    return [
        (rng.choice(operations), n - 1, rng.randrange(n)) for n in range(inputs, inputs + steps)
    ]


def main() -> None:
    point = [1.5, -0.5]  # values 0 and 1; each step adds the next value
    steps = [("mul", 0, 1), ("sin", 2, 2), ("mul", 2, 3), ("add", 4, 2)]
    tape: list[Var] = []
    inputs = [Var(x, tape) for x in point]
    ours = gradient(run_program(steps, inputs), inputs)
    tensor = torch.tensor(point, dtype=torch.float64, requires_grad=True)
    (theirs,) = torch.autograd.grad(run_program(steps, list(tensor)), tensor)
    print("our tape:", *(f"{x:.10f}" for x in ours))
    print("PyTorch: ", *(f"{x:.10f}" for x in theirs))


def measure(device: torch.device) -> Data:
    rng = random.Random(0)
    errors: Data = {"dual": [], "tape": []}
    for _ in range(200):
        point = [rng.uniform(-2, 2) for _ in range(3)]
        found = three_gradients(random_program(rng, inputs=3, steps=10), point)
        for name, worst in errors.items():
            pairs = zip(found[name], found["torch"], strict=True)
            worst.append(max(abs(ours - exact) / max(1, abs(exact)) for ours, exact in pairs))
    example = three_gradients([("mul", 0, 0), ("sin", 0, 0), ("mul", 1, 2)], [2.0])
    return {"errors": errors, "example": example}


def summary(data: Data) -> dict[str, Value]:
    return {
        "programs": Value(len(data["errors"]["tape"])),
        "worst": Value(max(map(max, data["errors"].values())), digits=1),
    }


def claims(data: Data) -> Claims:
    return {"agree": max(map(max, data["errors"].values())) < 1e-10}


TEXT = {
    "vi": {
        "caption": "So sánh hai cách tính đạo hàm tự viết với `torch.autograd`, ở FP64.",
        "header": "Cách tính|(x² sin x)′ tại 2|"
        "Độ lệch lớn nhất trên các chương trình ngẫu nhiên",
        "dual": "Số đối ngẫu",
        "tape": "Cuộn băng",
    },
    "en": {
        "caption": "Our two implementations against `torch.autograd`, in FP64.",
        "header": "Method|(x² sin x)′ at 2|Worst difference on random programs",
        "dual": "Dual numbers",
        "tape": "Tape",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [
        (text[name], Value(data["example"][name][0], digits=12), Value(max(errors), digits=1))
        for name, errors in data["errors"].items()
    ]
    rows += [("`torch.autograd`", Value(data["example"]["torch"][0], digits=12), Value(None))]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
