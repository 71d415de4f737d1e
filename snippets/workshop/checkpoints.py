"""Which results stay alive for the backward pass?"""

from helpers.diagrams import Box, draw_boxes
from helpers.plots import BLUE, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Kết quả của chín tầng: ô xanh được giữ, ô cam được tính lại. Mỗi lúc chỉ"
        " có một đoạn được tính lại.",
        "alt": "Không chia đoạn thì giữ cả chín kết quả. Với đoạn ba tầng thì giữ ba kết "
        "quả và tính lại hai kết quả.",
        "rows": "không chia đoạn|đoạn 3 tầng: sau lượt xuôi|"
        "đoạn 3 tầng: lượt ngược ở đoạn cuối",
    },
    "en": {
        "caption": "The results of nine layers: blue ones are kept, and orange ones computed"
        " again, for one segment at a time.",
        "alt": "With no checkpoints all nine results are kept. With segments of three, "
        "three are kept and two computed again.",
        "rows": "no checkpoints|segments of 3, after the forward pass|segments of 3, "
        "walking back through the last",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    colors = {"k": BLUE, "r": ORANGE, ".": None}  # kept, recomputed, freed
    rows = zip(text["rows"].split("|"), ["kkkkkkkkk", "..k..k..k", "..k..krrk"], strict=True)
    boxes = {}
    for row, (title, fates) in enumerate(rows):
        boxes[title] = Box(title, 4, 2.4 * row, None)
        for n, fate in enumerate(fates):
            label = f" {n + 1} " if colors[fate] else "·"
            boxes[f"{row} {n}"] = Box(label, n, 2.4 * row + 1, colors[fate])
    return Result(text["caption"], draw_boxes(text["alt"], boxes, [], row_height=0.36))


if __name__ == "__main__":
    report(show)
