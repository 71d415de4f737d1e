"""How does attention get by with one tile of scores at a time?"""

from itertools import product

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Điểm số attention của sáu token, chia thành các ô (tile) rộng hai khoá. "
        "Mỗi ô được gộp vào ba tensor rồi bỏ đi. Dấu chấm là chỗ bị mặt nạ che.",
        "alt": "Ma trận điểm số hình tam giác, chia thành ba ô dọc, lần lượt cập nhật "
        "top, total và out.",
        "keys": "khoá",
        "queries": "truy vấn",
    },
    "en": {
        "caption": "The scores of six tokens, in tiles of two keys. Each tile is folded into"
        " three running tensors, and is then done with. A dot is a masked score.",
        "alt": "A triangle of scores, cut into three upright tiles that update top, "
        "total and out in turn.",
        "keys": "keys",
        "queries": "queries",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {
        "keys": Box(text["keys"], 4.8, 0, None),
        "queries": Box(text["queries"], 0.2, 3.5, None),
    }
    for tile, color in enumerate([BLUE, ORANGE, GREEN]):
        left = 1.7 + 2.6 * tile
        for query, key in product(range(6), range(2)):
            is_seen = 2 * tile + key <= query
            label, fill = ("    ", color) if is_seen else ("·", None)
            boxes[f"{tile} {query} {key}"] = Box(label, left + key, 1 + query, fill)
        boxes[f"state {tile}"] = Box("top\ntotal\nout", left + 0.5, 8.2, color)
    boxes["margin"] = Box("", 8.4, 8.9, None)
    arrows = [Arrow("state 0", "state 1"), Arrow("state 1", "state 2")]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.33))


if __name__ == "__main__":
    report(show)
