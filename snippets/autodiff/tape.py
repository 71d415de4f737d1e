"""Reverse mode: can one walk back along a record give every input's derivative?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import GREEN, ORANGE
from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.scalar_tape import Var, gradient, walk_back

AT = 2.0


def reverse_trace(at: float = AT) -> list[list[float]]:
    """The adjoints of y, b, a and x in y = x² sin x, after each step back."""
    x = Var(at, [])
    y = (x * x) * x.sin()
    return [[v.adjoint for v in reversed(y.tape)] for entry in walk_back(y) if entry.inputs]


def main() -> None:
    x = Var(AT, tape=[])
    y = (x * x) * x.sin()  # or your own expression
    (derivative,) = gradient(y, [x])
    print(f"y = {y.value:.4f}, dy/dx = {derivative:.4f}, from {len(y.tape)} entries of tape")


def summary(data: Data) -> dict[str, Value]:
    _, after_sin, after_square = (adjoints[-1] for adjoints in reverse_trace())
    return {
        "through_sin": Value(after_sin, digits=5),
        "through_square": Value(after_square - after_sin, digits=5),
        "derivative": Value(after_square, digits=5),
    }


TEXT = {
    "vi": {
        "caption": "Chế độ ngược cho x² sin x tại x = {:g}. Trên mỗi mũi tên là phần đóng góp "
        "được truyền ngược về; bảng ghi các liên hợp sau khi xử lý từng phép toán trên băng.",
        "alt": "Liên hợp được truyền từ y qua a và b, rồi cộng lại tại x.",
        "header": "Phép toán vừa xử lý|Liên hợp của y|của b|của a|của x",
        "adjoint": "liên hợp",
    },
    "en": {
        "caption": "Reverse mode on x² sin x at x = {:g}. Arrows carry the contributions that "
        "flow back; the table gives the adjoints after each entry of the tape.",
        "alt": "Adjoints flow from y through a and b, and add up at x.",
        "header": "Entry just handled|Adjoint of y|of b|of a|of x",
        "adjoint": "adjoint",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    trace = [[f"{n:.4f}".replace("-", "−") for n in step] for step in reverse_trace()]
    y, b, a, x = (f"\n{text['adjoint']} {number}" for number in trace[-1])
    boxes = {
        "y": Box("y = a·b" + y, 0.5, 0, ORANGE),
        "a": Box("a = x·x" + a, 0, 1),
        "b": Box("b = sin x" + b, 1, 1),
        "x": Box(f"x = {AT:g}" + x, 0.5, 2, GREEN),
    }
    arrows = [
        Arrow("y", "a", "× b"),
        Arrow("y", "b", "× a"),
        Arrow("a", "x", f"× 2x → {values['through_square']}"),
        Arrow("b", "x", f"× cos x → {values['through_sin']}"),
    ]
    steps = ["y = a·b", "b = sin x", "a = x·x"]
    rows = [[step, *adjoints] for step, adjoints in zip(steps, trace, strict=True)]
    figure = draw_boxes(text["alt"], boxes, arrows, row_height=1.15)
    return Result(text["caption"].format(AT), figure, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
