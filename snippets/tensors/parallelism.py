"""In which three ways can two devices share one training step?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT: Data = {
    "vi": {
        "caption": "Ba cách chia công việc cho hai thiết bị, và dữ liệu phải truyền trong mỗi "
        "cách.",
        "alt": "Chia theo batch thì trao đổi gradient, theo tầng thì trao đổi giá trị kích "
        "hoạt, theo tensor thì trao đổi kết quả từng phần.",
        "rows": [
            ("chia theo batch", "cả mô hình,\nnửa đầu batch", "cả mô hình,\nnửa sau batch"),
            ("chia theo tầng", "các tầng đầu,\ncả batch", "các tầng cuối,\ncả batch"),
            ("chia theo tensor", "nửa trái của\nmỗi ma trận", "nửa phải của\nmỗi ma trận"),
        ],
        "sent": [
            "gradient,\nmỗi bước",
            "giá trị kích hoạt,\ntại chỗ cắt",
            "kết quả từng phần,\nmỗi tầng",
        ],
    },
    "en": {
        "caption": "Three ways to divide the work between two devices, and what must travel.",
        "alt": "A split by batch exchanges gradients, one by layer exchanges activations, "
        "and one by tensor exchanges partial results.",
        "rows": [
            ("by batch", "whole model,\nhalf the batch", "whole model,\nthe other half"),
            ("by layer", "early layers,\nwhole batch", "late layers,\nwhole batch"),
            ("by tensor", "left half of\neach matrix", "right half of\neach matrix"),
        ],
        "sent": [
            "gradients,\nevery step",
            "activations,\nat the cut",
            "partial results,\nevery layer",
        ],
    },
}


def show(data: Data, lang: str) -> Result:
    text, boxes, arrows = TEXT[lang], {}, []
    for row, (title, left, right) in enumerate(text["rows"]):
        boxes[f"title {row}"] = Box(title, 1, 2.2 * row, None)
        boxes[f"left {row}"] = Box(left, 0, 2.2 * row + 0.8, BLUE)
        boxes[f"right {row}"] = Box(right, 2, 2.2 * row + 0.8, ORANGE)
        arrows.append(Arrow(f"left {row}", f"right {row}", text["sent"][row]))
        arrows.append(Arrow(f"right {row}", f"left {row}"))
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, 0.54))


if __name__ == "__main__":
    report(show)
