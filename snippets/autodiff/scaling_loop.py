"""Which parts of a mixed-precision step run in which format?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import ORANGE, RED
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện với độ chính xác hỗn hợp và hệ số co giãn s.",
        "alt": "Vòng lặp đi từ trọng số FP32, qua lượt xuôi và lượt ngược ở FP16, tới bước "
        "kiểm tra và cập nhật.",
        "weights": "trọng số gốc\nFP32",
        "forward": "lượt xuôi\nFP16",
        "loss": "mất mát × s\nFP32",
        "backward": "lượt ngược\nFP16",
        "unscale": "gradient ÷ s\nFP32",
        "update": "cập nhật\nFP32",
        "skip": "bỏ bước này,\ngiảm s một nửa",
        "finite": "hữu hạn",
        "overflow": "có inf hoặc NaN",
    },
    "en": {
        "caption": "One training step in mixed precision, with loss scale s.",
        "alt": "A loop from FP32 weights, through two FP16 passes, to a check and the update.",
        "weights": "master weights\nFP32",
        "forward": "forward pass\nFP16",
        "loss": "loss × s\nFP32",
        "backward": "backward pass\nFP16",
        "unscale": "gradients ÷ s\nFP32",
        "update": "update\nFP32",
        "skip": "skip the step,\nhalve S",
        "finite": "finite",
        "overflow": "inf or NaN",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {
        "weights": Box(text["weights"], 0, 0),
        "forward": Box(text["forward"], 1.2, 0, ORANGE),
        "loss": Box(text["loss"], 2.4, 0),
        "backward": Box(text["backward"], 2.4, 1, ORANGE),
        "unscale": Box(text["unscale"], 1.2, 1),
        "update": Box(text["update"], 0, 1),
        "skip": Box(text["skip"], 1.2, 2.1, RED),
    }
    arrows = [
        Arrow("weights", "forward"),
        Arrow("forward", "loss"),
        Arrow("loss", "backward"),
        Arrow("backward", "unscale"),
        Arrow("unscale", "update", text["finite"]),
        Arrow("update", "weights"),
        Arrow("unscale", "skip", text["overflow"]),
    ]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.95))


if __name__ == "__main__":
    report(show)
