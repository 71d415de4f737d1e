"""What would a training step of your own network cost on a T4?"""

from functools import cache

import torch
from torch import nn

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.gpu_rehearsal import rehearse_for_gpu
from shared.instrument import Operation, Step, peak_bytes, price, training

BATCH, SIDE = 64, 224
FP32_RATE, HALF_RATE, BANDWIDTH = 4.0e12, 24e12, 235e9  # what single kernels reach on a T4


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
def my_logs() -> tuple[list[list[Operation]], list[str]]:
    return rehearse_for_gpu(my_step)


def milliseconds(log: list[Operation]) -> float:
    return 1e3 * sum(price([op], HALF_RATE if op.half else FP32_RATE, BANDWIDTH) for op in log)


def summary(data: Data) -> dict[str, Value]:
    (first, later), _ = my_logs()
    return {
        "flops": Value(sum(op.flops for op in later) / 1e9, "GFLOP"),
        "first_peak": byte_size(peak_bytes(first)),
        "later_peak": byte_size(peak_bytes(later)),
        "on_t4": Value(milliseconds(later), "ms"),
    }


TEXT = {
    "vi": {
        "caption": "Các loại phép toán tốn thời gian nhất trên T4, theo ước tính.",
        "not priced": " Đừng tin các con số này: công cụ không tính được chi phí của {}. Hãy "
        "dùng `explain` của sách cho mô hình này.",
        "header": "Phép toán|Số lần gọi|GFLOP|Số byte đọc ghi|Thời gian (ms)",
    },
    "en": {
        "caption": "The operations that take longest on a T4, by estimate.",
        "not priced": " Do not trust these figures: the instrument could not price {}. Use the "
        "book's `explain` for this model.",
        "header": "Operation|Calls|GFLOP|Moved|Time (ms)",
    },
}


def show(data: Data, lang: str) -> Result:
    text, (logs, not_priced) = TEXT[lang], my_logs()
    groups: dict[str, list[Operation]] = {}
    for op in logs[-1]:
        groups.setdefault(op.name, []).append(op)
    rows: list[list[str | float | Value]] = []
    for ops in sorted(groups.values(), key=lambda ops: -milliseconds(ops))[:8]:
        flops, moved = sum(op.flops for op in ops) / 1e9, byte_size(sum(op.moved for op in ops))
        rows.append([f"`{ops[0].name}`", len(ops), flops, moved, milliseconds(ops)])
    warning = text["not priced"].format(", ".join(not_priced)) if not_priced else ""
    return Result(text["caption"] + warning, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
