"""What would a training step of your own network cost on a T4 and on an H100?"""

from functools import cache

import torch
from torch import nn

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.instrument import Operation, Step, peak_bytes, price, rehearse, training

BATCH, SIDE = 64, 224
T4, H100 = (4.0e12, 235e9), (50.4e12, 2970e9)  # FP32 FLOP/s and bytes/s, of single kernels


def my_step() -> Step:
    """Put your own model, inputs and loss here. They must all be made inside this function."""
    model = nn.Sequential(
        *[nn.Conv2d(3, 64, 3, padding=1), nn.ReLU()],
        *[nn.Conv2d(64, 64, 3, padding=1), nn.ReLU()],
        *[nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 10)],
    )
    images, labels = torch.randn(BATCH, 3, SIDE, SIDE), torch.randint(10, (BATCH,))
    return training(model, lambda: nn.functional.cross_entropy(model(images), labels))


@cache
def my_logs() -> list[list[Operation]]:
    return rehearse(my_step)


def summary(data: Data) -> dict[str, Value]:
    first, later = my_logs()
    return {
        "flops": Value(sum(op.flops for op in later) / 1e9, "GFLOP"),
        "first_peak": byte_size(peak_bytes(first)),
        "later_peak": byte_size(peak_bytes(later)),
        "on_t4": Value(1e3 * price(later, *T4), "ms"),
        "on_h100": Value(1e3 * price(later, *H100), "ms"),
    }


TEXT = {
    "vi": {
        "caption": "Tám loại phép toán tốn thời gian nhất trên T4, theo dự đoán.",
        "header": "Phép|Số lần gọi|GFLOP|Đọc và ghi|Thời gian (ms)",
    },
    "en": {
        "caption": "The eight operations that are predicted to take longest on a T4.",
        "header": "Operation|Calls|GFLOP|Moved|Time (ms)",
    },
}


def show(data: Data, lang: str) -> Result:
    groups: dict[str, list[Operation]] = {}
    for op in my_logs()[-1]:
        groups.setdefault(op.name, []).append(op)
    rows: list[list[str | float | Value]] = []
    for ops in sorted(groups.values(), key=lambda ops: -price(ops, *T4))[:8]:
        flops, moved = sum(op.flops for op in ops) / 1e9, byte_size(sum(op.moved for op in ops))
        rows.append([f"`{ops[0].name}`", len(ops), flops, moved, 1e3 * price(ops, *T4)])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
