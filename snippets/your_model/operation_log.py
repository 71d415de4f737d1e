"""Which operations does a small network dispatch, and what does each one cost?"""

import torch
from torch import nn

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.instrument import Log, Operation

BATCH, WIDTH = 64, 256


def log_forward() -> list[Operation]:
    with Log() as log, torch.no_grad():
        model = nn.Sequential(nn.Linear(WIDTH, 1024), nn.GELU(), nn.Linear(1024, WIDTH))
        x = torch.randn(BATCH, WIDTH)
        log.operations.clear()  # forget how they were made, but not that they are alive
        model(x)
    return log.operations


def main() -> None:
    for operation in log_forward():
        print(operation)


def summary(data: Data) -> dict[str, Value]:
    log = log_forward()
    product = max(log, key=lambda op: op.flops)
    return {
        "operations": Value(len(log)),
        "product_flops": Value(product.flops / 1e6, "MFLOP"),
        "product_bytes": byte_size(product.moved),
        "intensity": Value(product.flops / product.moved, "FLOP/B", digits=2),
    }


TEXT = {
    "vi": {
        "caption": "Bản ghi của một lượt xuôi.",
        "header": "Phép toán|MFLOP|Số byte đọc ghi|Bộ nhớ đang dùng",
    },
    "en": {
        "caption": "The log of one forward pass.",
        "header": "Operation|MFLOP|Moved|Alive",
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list[list[str | float | Value]] = [
        [f"`{op.name}`", op.flops / 1e6, byte_size(op.moved), byte_size(op.alive)]
        for op in log_forward()
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
