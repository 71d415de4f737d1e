"""Does mixed precision halve the memory of a training step?"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from helpers.report import Result, Table, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value, byte_size
from shared.saved_bytes import saved_bytes

BATCHES = [64, 16384]


def saved_in_step(model: nn.Module, x: Tensor, y: Tensor, mixed: bool) -> int:
    # Either 16-bit type takes two bytes; each device gets the one that it always has.
    half = torch.bfloat16 if x.device.type == "cpu" else torch.float16
    with torch.autocast(x.device.type, half, enabled=mixed):
        return saved_bytes(lambda: F.cross_entropy(model(x), y), model.parameters())


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10)).to(device)
    fixed = 4 * sum(p.nbytes for p in model.parameters())  # also gradients and Adam's state
    for batch in BATCHES:
        x, y = torch.rand(batch, 784, device=device), torch.randint(10, (batch,), device=device)
        full, mixed = (fixed + saved_in_step(model, x, y, mixed) for mixed in (False, True))
        print(f"batch {batch}: {full / 1e6:.1f} MB in float32, {mixed / 1e6:.1f} MB mixed")


def measure(device: torch.device) -> Data:
    model = nn.Sequential(
        nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 10)
    ).to(device)
    rows = []
    with cpu_threads(1):
        for batch in BATCHES:
            x = torch.rand(batch, 784, device=device)
            y = torch.randint(10, (batch,), device=device)
            full, mixed = (saved_in_step(model, x, y, mixed) for mixed in (False, True))
            rows.append({"batch": batch, "full": full, "mixed": mixed})
    weights = sum(p.nbytes for p in model.parameters())
    return {"device": device.type, "weights": weights, "rows": rows}


def fixed_bytes(data: Data) -> int:
    """Weights, gradients and Adam's two averages, all float32 with or without autocast."""
    return 4 * data["weights"]


def share(data: Data, row: Data) -> float:
    return (fixed_bytes(data) + row["mixed"]) / (fixed_bytes(data) + row["full"])


def summary(data: Data) -> dict[str, Value]:
    small, large = data["rows"]
    return {
        "fixed": byte_size(fixed_bytes(data), modelled=True),
        "small_share": Value(100 * share(data, small), "%", digits=2),
        "large_share": Value(100 * share(data, large), "%", digits=2),
    }


def claims(data: Data) -> Claims:
    small, large = data["rows"]
    return {
        "no_saving_when_small": share(data, small) > 0.9,
        "near_half_when_large": 0.5 < share(data, large) < 0.6,
    }


TEXT = {
    "vi": {
        "caption": "Số byte mà autograd giữ lại để dùng ở lượt ngược của mạng MNIST (không có "
        "dropout). Tỷ lệ ở cột cuối tính trên tổng bộ nhớ, gồm cả trọng số, gradient và trạng "
        "thái của Adam.",
        "header": "Batch|Giá trị kích hoạt (`float32`)|Giá trị kích hoạt (autocast)|"
        "Tổng bộ nhớ, so với `float32`",
    },
    "en": {
        "caption": "Bytes that autograd keeps for the backward pass of the MNIST network "
        "(without dropout). The last column adds weights, gradients and Adam's state to both.",
        "header": "Batch|Kept, `float32`|Kept, mixed|Mixed total / `float32` total",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [
        [
            Value(row["batch"]),
            byte_size(row["full"]),
            byte_size(row["mixed"]),
            Value(100 * share(data, row), "%", digits=2),
        ]
        for row in data["rows"]
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
