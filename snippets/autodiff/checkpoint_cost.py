"""Checkpointing should cost a third more time: where does the rest go?"""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.utils.benchmark import Timer

from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, median, ratio
from shared.live_bytes import relu_stack, segmented_loss

LAYERS, SEGMENTS = 16, 4
SHAPES = [(2048, 128), (1, 1)]  # batch and width; the second has next to no arithmetic


def ways_to_step(model: nn.Sequential, x: torch.Tensor) -> dict[str, Callable[[], object]]:
    weights = list(model.parameters())
    return {
        "forward": lambda: segmented_loss(model, x, 0),
        "plain": lambda: torch.autograd.grad(segmented_loss(model, x, 0), weights),
        "checkpointed": lambda: torch.autograd.grad(
            segmented_loss(model, x, SEGMENTS), weights
        ),
    }


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for batch, width in SHAPES:
        model = relu_stack(LAYERS, width).to(device)  # your layers here
        for name, work in ways_to_step(model, torch.randn(batch, width, device=device)).items():
            seconds = Timer("work()", globals={"work": work}).timeit(5).median
            print(f"{batch} x {width} on {device}, {name}: {seconds * 1e3:.2f} ms")


def ways_at(batch: int, width: int, device: torch.device) -> dict[str, Callable[[], object]]:
    model, x = relu_stack(LAYERS, width).to(device), torch.randn(batch, width, device=device)
    return ways_to_step(model, x)


def keep_freed_memory() -> None:
    """Once it has freed a block this large, Linux's malloc keeps twice as much for reuse."""
    torch.empty(30 * 2**20, dtype=torch.uint8)


def measure(device: torch.device) -> Data:
    batch, width = SHAPES[0] if device.type == "cpu" else (16384, 512)
    data: Data = {"device": device.type, "batch": batch, "width": width}
    data["tiny"] = time_rivals(ways_at(*SHAPES[1], device), device, samples=15)
    ways = ways_at(batch, width, device)
    data["usual"] = time_rivals(ways, device, samples=11)
    keep_freed_memory()
    data["kept"] = time_rivals(ways, device, samples=15)
    return data


def extra_shares(data: Data, memory: str) -> dict[str, list[float]]:
    """The time that checkpointing adds, and its parts, as shares of a plain step."""
    seconds = {way: np.array(readings) for way, readings in data[memory].items()}
    tiny = {way: median(readings) for way, readings in data["tiny"].items()}
    bookkeeping = tiny["checkpointed"] - tiny["plain"] - tiny["forward"]
    extra = seconds["checkpointed"] - seconds["plain"]
    parts = {
        "forward": seconds["forward"],
        "bookkeeping": bookkeeping,
        "rest": extra - seconds["forward"] - bookkeeping,
        "extra": extra,
    }
    return {name: list(part / seconds["plain"]) for name, part in parts.items()}


def summary(data: Data) -> dict[str, Value]:
    values = {
        f"{memory}_{part}": Value(round(100 * median(shares)), "%")
        for memory in ("usual", "kept")
        for part, shares in extra_shares(data, memory).items()
    }
    return values | {
        "tiny_slowdown": ratio(data["tiny"]["checkpointed"], data["tiny"]["plain"])
    }


def claims(data: Data) -> Claims:
    shares = {part: median(readings) for part, readings in extra_shares(data, "kept").items()}
    tiny = {way: median(readings) for way, readings in data["tiny"].items()}
    return {
        "two_parts_explain_it": abs(shares["rest"]) < shares["extra"] / 3,
        "tiny_layers_suffer": tiny["checkpointed"] > 2 * tiny["plain"],
    }


TEXT = {
    "vi": {
        "caption": "Thời gian tốn thêm khi lưu điểm kích hoạt, so với một bước thông thường. "
        "Mỗi dòng là một trung vị, nên kết quả cộng các dòng có thể hơi khác dòng tổng.",
        "header": "Khoản|Dự đoán|Đo được|Đo được, khi giữ lại bộ nhớ",
        "forward": "lượt xuôi thứ hai",
        "bookkeeping": "phụ trội của `checkpoint`",
        "rest": "phần còn lại",
        "extra": "tổng",
    },
    "en": {
        "caption": "The time that checkpointing adds, as a share of a plain step. Each row is "
        "a median, so the rows need not add up exactly.",
        "header": "Part|Predicted|Measured|With memory kept",
        "forward": "the second forward pass",
        "bookkeeping": "bookkeeping",
        "rest": "the rest",
        "extra": "in all",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    predicted = {"forward": 33, "bookkeeping": 0, "rest": 0, "extra": 33}
    rows = [
        (
            text[part],
            Value(share, "%", modelled=True),
            values[f"usual_{part}"],
            values[f"kept_{part}"],
        )
        for part, share in predicted.items()
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
