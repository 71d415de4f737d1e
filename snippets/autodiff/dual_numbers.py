"""Forward mode: can a number carry its own derivative through a program?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.dual import Dual


def forward_trace(at: float = 2.0) -> dict[str, Dual]:
    """Every step of y = x² sin x."""
    x = Dual(at, 1.0)  # dx/dx = 1
    a = x * x
    b = x.sin()
    return {"x": x, "a": a, "b": b, "y": a * b}


def main() -> None:
    for name, number in forward_trace(at=2.0).items():
        print(f"{name} = {number.value:.4f}, d{name}/dx = {number.tangent:.4f}")


def summary(data: Data) -> dict[str, Value]:
    y = forward_trace()["y"]
    return {"value": Value(y.value, digits=5), "derivative": Value(y.tangent, digits=5)}


TEXT = {
    "vi": {
        "caption": "Các bước tính của chế độ xuôi cho x² sin x tại x = {:g}.",
        "header": "Bước|Giá trị|Quy tắc|Tiếp tuyến",
    },
    "en": {
        "caption": "The forward-mode trace of x² sin x at x = {:g}.",
        "header": "Step|Value|Rule|Tangent",
    },
}


def show(data: Data, lang: str) -> Result:
    text, x = TEXT[lang], forward_trace()["x"]
    steps = ["x", "a = x·x", "b = sin x", "y = a·b"]
    rules = [f"x′ = {x.tangent:g}", "a′ = x′·x + x·x′", "b′ = cos x · x′", "y′ = a′·b + a·b′"]
    rows = [
        (step, f"{number.value:.4f}", rule, f"{number.tangent:.4f}".replace("-", "−"))
        for step, rule, number in zip(steps, rules, forward_trace().values(), strict=True)
    ]
    return Result(text["caption"].format(x.value), Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
