"""Which cards does `explain` know, and with which constants?"""

from typing import Any

from helpers.report import Result, Table, report
from helpers.values import Data, Value

COLUMNS = {"flops": 1e12, "tf32_flops": 1e12, "half_flops": 1e12, "bandwidth": 1e9}


def catalogue() -> dict[str, Any]:
    from book.predictor.hardware.catalogue import GPUS

    return GPUS


def cell(card: Any, constant: str) -> str:
    if not (rate := getattr(card, constant)):
        return "–"
    mark = "†" if card.sources[constant] == "data sheet" else ""
    return f"{Value(rate / COLUMNS[constant])}{mark}"


def summary(data: Data) -> dict[str, Value]:
    return {"cards": Value(len(catalogue()))}


TEXT = {
    "vi": {
        "caption": "Tốc độ nhân ma trận tính bằng TFLOP/s, băng thông bằng GB/s, bộ nhớ bằng "
        "GB. Số có dấu † được suy ra từ bảng thông số chứ không phải số đo.",
        "header": "GPU|FP32|TF32|16 bit|Băng thông|Bộ nhớ|Dành cho tensor",
    },
    "en": {
        "caption": "Products in TFLOP/s, bandwidth in GB/s and memory in GB. A † marks a rate "
        "that is derived from a data sheet, for want of a measurement.",
        "header": "GPU|FP32|TF32|16 bits|Bandwidth|Memory|For tensors",
    },
}


def show(data: Data, lang: str) -> Result:
    rows = [
        [f"`{name}`", *(cell(card, constant) for constant in COLUMNS)]
        + [f"{size / 1e9:.1f}" for size in (card.memory_bytes, card.room_bytes)]
        for name, card in catalogue().items()
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
