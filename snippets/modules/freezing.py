"""Does freezing most of a model remove most of the backward pass?"""

from collections.abc import Iterable

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size

DEVICES = ("cpu",)
DEPTH, FEATURES, EXAMPLES = 8, 256, 64


def backward_cost(trained: Iterable[int]) -> dict[str, int]:
    """Operations of the backward pass, and bytes of gradient, when only `trained` learn."""
    layers = [nn.Linear(FEATURES, FEATURES, bias=False) for _ in range(DEPTH)]
    model = nn.Sequential(*(nn.Sequential(layer, nn.ReLU()) for layer in layers))
    model.requires_grad_(False)
    for index in trained:
        layers[index].requires_grad_(True)
    loss = model(torch.randn(EXAMPLES, FEATURES)).sum()
    with FlopCounterMode(display=False) as counter:
        loss.backward()
    stored = sum(p.grad.nbytes for p in model.parameters() if p.grad is not None)
    return {"flops": counter.get_total_flops(), "bytes": stored}


def main() -> None:
    for name, trained in {"all": range(DEPTH), "last": [DEPTH - 1], "first": [0]}.items():
        cost = backward_cost(trained)
        work, size = cost["flops"] / 1e6, cost["bytes"] / 1e3
        print(f"training {name}: {work:.1f} MFLOP backward, {size:.0f} kB of gradients")


def measure(device: torch.device) -> Data:
    choices = {"all": range(DEPTH), "last": range(DEPTH - 1, DEPTH), "first": range(1)}
    return {name: backward_cost(trained) for name, trained in choices.items()}


def summary(data: Data) -> dict[str, Value]:
    return {
        f"{name}_share": Value(100 * data[name]["flops"] / data["all"]["flops"], "%", digits=2)
        for name in ("last", "first")
    }


def claims(data: Data) -> Claims:
    first, last = data["first"], data["last"]
    return {
        "same_storage": first["bytes"] == last["bytes"] == data["all"]["bytes"] / DEPTH,
        "position_matters": first["flops"] > 4 * last["flops"],
    }


TEXT: Data = {
    "vi": {
        "caption": "Lượt ngược qua tám tầng 256 × 256, batch 64, đếm bằng `FlopCounterMode`.",
        "header": ["tầng được huấn luyện", "bộ nhớ gradient", "lượng tính toán ở lượt ngược"],
        "all": "cả tám tầng",
        "last": "chỉ tầng cuối",
        "first": "chỉ tầng đầu",
    },
    "en": {
        "caption": "The backward pass through eight 256 × 256 layers at batch 64, "
        "counted by `FlopCounterMode`.",
        "header": ["layers trained", "gradient memory", "backward work"],
        "all": "all eight",
        "last": "the last only",
        "first": "the first only",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [
        [text[name], byte_size(data[name]["bytes"]), Value(data[name]["flops"] / 1e6, "MFLOP")]
        for name in ("all", "last", "first")
    ]
    return Result(text["caption"], Table(text["header"], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
