"""When may a trace be used again?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import GREY, ORANGE, PURPLE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Python chỉ chạy khi gặp guard mới. Số 2 trong đồ thị vốn là "
        "`x.shape[0]`, nên đồ thị chỉ đúng với hình dạng ấy.",
        "alt": "Lần gọi đi qua guard. Guard mới thì lần theo vết; guard đã gặp thì "
        "chạy lại đồ thị.",
        "guard": "guard: hình dạng (2,), cpu",
        "trace": "chạy Python,\nlần theo vết",
        "new": "mới",
        "seen": "đã gặp",
    },
    "en": {
        "caption": "Python runs only for a new guard. The 2 in the graph was `x.shape[0]`, "
        "so the graph is right for that shape alone.",
        "alt": "A call passes a guard. A new guard leads to a trace, and a known one "
        "straight to the graph.",
        "guard": "guard: shape (2,), cpu",
        "trace": "run Python,\nand trace it",
        "new": "new",
        "seen": "seen before",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {
        "call": Box("mean(x)", 0.5, 0, GREY),
        "guard": Box(text["guard"], 0.5, 1, PURPLE),
        "trace": Box(text["trace"], 0, 2.6, ORANGE),
        "graph": Box("v1 = sum(v0)\nv3 = div(v1, 2)", 1, 2.6),
    }
    arrows = [
        Arrow("call", "guard"),
        Arrow("guard", "trace", text["new"]),
        Arrow("guard", "graph", text["seen"]),
        Arrow("trace", "graph"),
    ]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.62))


if __name__ == "__main__":
    report(show)
