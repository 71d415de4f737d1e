"""Which nodes of a graph can share a kernel?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Mỗi màu là một nhóm. `sum` không phải phép toán theo từng phần tử; có hai "
        "nhóm cần kết quả của `exp`, nên nó phải được ghi ra bộ nhớ.",
        "alt": "Sáu phép toán được chia thành ba nhóm: sin, neg và exp; sum; div và log.",
        "memory": "bộ nhớ",
    },
    "en": {
        "caption": "A colour is a group. `sum` is not elementwise, and two groups need the "
        "result of `exp`, so that goes to memory.",
        "alt": "A graph of six operations in three groups: sin, neg and exp; sum; div and log.",
        "memory": "memory",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {
        "x": Box("x", 0, 0, None),
        "sin": Box("sin", 1, 0),
        "neg": Box("neg", 2, 0),
        "exp": Box("exp", 3, 0),
        "sum": Box("sum", 3.6, 1, ORANGE),
        "div": Box("div", 2.4, 2, GREEN),
        "log": Box("log", 1.2, 2, GREEN),
        "y": Box("y", 0, 2, None),
    }
    inside = [("sin", "neg"), ("neg", "exp"), ("div", "log")]
    between = [("exp", "sum"), ("exp", "div"), ("sum", "div")]
    arrows = [
        Arrow("x", "sin"),
        *(Arrow(start, end, color=boxes[end].color or GREY) for start, end in inside),
        *(Arrow(start, end, text["memory"]) for start, end in between),
        Arrow("log", "y"),
    ]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.8))


if __name__ == "__main__":
    report(show)
