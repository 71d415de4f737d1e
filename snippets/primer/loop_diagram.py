"""In what order do the five lines of a training step run?"""

from itertools import pairwise

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện. Hai ô xanh lam ghi lại đồ thị tính toán, hai ô cam "
        "thay đổi `.grad`, và chỉ ô xanh lục thay đổi trọng số.",
        "alt": "Một vòng: lấy batch, xoá gradient, lượt xuôi, mất mát, lượt ngược, cập nhật.",
        "steps": "lấy batch kế tiếp|1. xoá gradient|2. lượt xuôi|3. mất mát|"
        "4. lượt ngược|5. cập nhật",
    },
    "en": {
        "caption": "One training step. The blue boxes record the graph, the orange ones write "
        "to `.grad`, and only the green one changes the weights.",
        "alt": "A cycle: next batch, clear, forward, loss, backward, update.",
        "steps": "next batch|1. clear|2. forward|3. loss|4. backward|5. update",
    },
}
STEPS = [
    Box("for x, y in loader", 0, 0, GREY),
    Box("optimizer.zero_grad()", 1, 0, ORANGE),
    Box("logits = model(x)", 1, 1, BLUE),
    Box("loss_function(logits, y)", 1, 2, BLUE),
    Box("loss.backward()", 0, 2, ORANGE),
    Box("optimizer.step()", 0, 1, GREEN),
]


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    names = text["steps"].split("|")
    boxes = {
        name: box._replace(label=f"{name}\n{box.label}")
        for name, box in zip(names, STEPS, strict=True)
    }
    arrows = [Arrow(start, end) for start, end in pairwise([*names, names[0]])]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.9))


if __name__ == "__main__":
    report(show)
