"""What does a tape hold, and in which order is it read?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Cuộn băng của y = x² sin x. Lượt ngược đọc nó từ dưới lên; `x` được dùng"
        " ba lần nên nhận ba gradient.",
        "alt": "Ba lần gọi được ghi từ trên xuống, và ba quy tắc gradient chạy từ dưới lên.",
        "record": "ghi lại",
        "pull": "đi ngược",
    },
    "en": {
        "caption": "The tape of y = x² sin x. The backward pass reads it from the bottom up;"
        " `x` was used three times, so it gets three gradients.",
        "alt": "Three calls recorded from top to bottom, and three gradient rules run "
        "from bottom to top.",
        "record": "record",
        "pull": "walk back",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    entries = {
        "a = x * x": "grad x += grad a * x\ngrad x += grad a * x",
        "b = sin(x)": "grad x += grad b * cos(x)",
        "y = a * b": "grad a += grad y * b\ngrad b += grad y * a",
    }
    boxes = {
        "record": Box(text["record"], 0, 0.3, None),
        "pull": Box(text["pull"], 1, 0.3, None),
    }
    for row, (call, rule) in enumerate(entries.items(), 1):
        boxes[f"call {row}"] = Box(call, 0, row)
        boxes[f"rule {row}"] = Box(rule, 1, row, ORANGE)
    arrows = [
        Arrow("call 1", "call 2", color=BLUE),
        Arrow("call 2", "call 3", color=BLUE),
        Arrow("call 3", "rule 3", "1"),
        Arrow("rule 3", "rule 2", color=ORANGE),
        Arrow("rule 2", "rule 1", color=ORANGE),
    ]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.75))


if __name__ == "__main__":
    report(show)
