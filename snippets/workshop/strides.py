"""How do two tensors read one buffer?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Một vùng lưu trữ, hai cách đọc. Xuống một hàng của `x` là nhảy 3 số; "
        "xuống một hàng của ma trận chuyển vị là nhảy 1 số.",
        "alt": "Một dãy sáu số, được đọc thành ma trận 2 nhân 3 và thành ma trận chuyển "
        "vị 3 nhân 2.",
        "storage": "vùng lưu trữ",
        "strides": "sải bước",
        "transposed": "chuyển vị",
    },
    "en": {
        "caption": "One storage, read in two ways. A step down `x` jumps 3 numbers; a step "
        "down its transpose jumps 1.",
        "alt": "A row of six numbers, read as a 2 by 3 matrix and as its 3 by 2 transpose.",
        "storage": "storage",
        "strides": "strides",
        "transposed": "transposed",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    colors = [BLUE] * 3 + [ORANGE] * 3
    boxes = {
        "storage": Box(text["storage"], 4.5, 0, None),
        "x": Box(f"x\n{text['strides']} (3, 1)", 2, 3.2, None),
        "transposed": Box(f"{text['transposed']}\n{text['strides']} (1, 3)", 7.5, 3.2, None),
    }
    for n, color in enumerate(colors):
        row, column = divmod(n, 3)
        boxes[f"stored {n}"] = Box(f" {n} ", 2 + n, 1, color)
        boxes[f"x {n}"] = Box(f" {n} ", 1 + column, 4.5 + row, color)
        boxes[f"transposed {n}"] = Box(f" {n} ", 7 + row, 4.5 + column, color)
    boxes["margin"] = Box("", 9, 6.5, None)
    arrows = [Arrow("x", "stored 0"), Arrow("transposed", "stored 0")]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.36))


if __name__ == "__main__":
    report(show)
