"""How many cards does a large model need when only a part of it is trained?"""

import math

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size

PARAMETERS = 175e9
CARD_BYTES = 80e9
TRAINED_BYTES = 16  # a parameter's weight, gradient, master copy and Adam's two moments
FROZEN_BYTES = 2  # its FP16 weight alone
TRAINED_SHARES = [1.0, 0.1, 0.01, 0.0]


def state_bytes(trained: float) -> float:
    return PARAMETERS * (TRAINED_BYTES * trained + FROZEN_BYTES * (1 - trained))


def cards_needed(trained: float) -> int:
    return math.ceil(state_bytes(trained) / CARD_BYTES)


def summary(data: Data) -> dict[str, Value]:
    return {
        "cards_all": Value(cards_needed(1.0)),
        "cards_hundredth": Value(cards_needed(0.01)),
    }


TEXT = {
    "vi": {
        "caption": "Bộ nhớ cần dùng (chưa kể giá trị kích hoạt) và số card {} tối thiểu.",
        "header": "Phần được huấn luyện|Bộ nhớ|Số card",
    },
    "en": {
        "caption": "Memory before any activation, and the fewest cards of {} that hold it.",
        "header": "Share trained|Memory|Cards",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[list[Value | int | str]] = [
        [f"{100 * share:g}%", byte_size(state_bytes(share)), cards_needed(share)]
        for share in TRAINED_SHARES
    ]
    caption = text["caption"].format(byte_size(CARD_BYTES, 2))
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
