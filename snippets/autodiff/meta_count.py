"""Does a count on the meta device still hold with autocast and fused attention?"""

from contextlib import nullcontext
from typing import Any

import torch
from torch import nn
from torch._subclasses import FakeTensorMode

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size
from shared.saved_bytes import saved_bytes

DEVICES = ("cpu",)
SEQUENCE, WIDTH, HEADS = 1024, 128, 4


def count_saved(tensors: str, autocast: bool) -> int:
    """One transformer layer, on "real", "meta" or "fake" tensors."""
    contexts: Any = {"meta": torch.device("meta"), "fake": FakeTensorMode()}
    context = contexts.get(tensors, nullcontext())
    with context, torch.autocast("cpu", torch.bfloat16, enabled=autocast):
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, dropout=0, batch_first=True)
        return saved_bytes(lambda: layer(torch.randn(1, SEQUENCE, WIDTH)), layer.parameters())


def main() -> None:
    for tensors in ("real", "meta", "fake"):
        plain, mixed = (count_saved(tensors, autocast) / 1e6 for autocast in (False, True))
        print(f"{tensors} tensors: {plain:.1f} MB saved in FP32, {mixed:.1f} MB under autocast")


def measure(device: torch.device) -> Data:
    return {
        tensors: [count_saved(tensors, autocast) for autocast in (False, True)]
        for tensors in ("real", "meta", "fake")
    }


def summary(data: Data) -> dict[str, Value]:
    return {
        tensors: byte_size(counts[1], modelled=tensors != "real")
        for tensors, counts in data.items()
    }


def claims(data: Data) -> Claims:
    real, meta = data["real"], data["meta"]
    return {
        "meta_ignores_autocast": meta[1] == meta[0] and real[1] < real[0],
        "meta_overcounts": meta[0] > 2 * real[0],
        "fake_is_exact": data["fake"] == real,
    }


TEXT = {
    "vi": {
        "caption": "Số byte mà một tầng transformer lưu cho lượt ngược: chuỗi 1024 token, "
        "độ rộng 128, bốn đầu attention, không dropout.",
        "header": "Đếm trên|FP32|Autocast BF16",
        "real": "tensor thật trên CPU",
        "meta": "thiết bị `meta`",
        "fake": "tensor giả trên CPU",
    },
    "en": {
        "caption": "The bytes that one transformer layer saves for the backward pass: 1024 "
        "tokens, width 128, four attention heads, no dropout.",
        "header": "Counted on|FP32|BF16 autocast",
        "real": "real CPU tensors",
        "meta": "the `meta` device",
        "fake": "fake CPU tensors",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[tuple[str | Value, ...]] = [
        (text[name], *map(byte_size, data[name])) for name in ("real", "meta", "fake")
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
