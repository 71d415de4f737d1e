"""Whole traces and reports, which a change to the predictor's shape must leave as they are.

After a change that is meant to alter them, run this file as a script and read the difference.
"""

import json
import re
from pathlib import Path

import pytest
import torch
from torch import nn

from book import explain

GOLDEN = Path(__file__).with_name("golden")
CPU = {"name": "plain", "device": "cpu", "flops": 1e11, "bandwidth": 1e10, "memory_bytes": 8e9}


def encoder():
    layer = nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True)
    return layer, torch.empty(16, 128, 256)


def convolutional():
    layers = nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)
    return nn.Sequential(*layers, nn.Conv2d(32, 32, 3, groups=32)), torch.empty(16, 3, 64, 64)


CASES = {
    "encoder-t4": (encoder, None, "t4"),
    "encoder-h100-bfloat16": (encoder, torch.bfloat16, "h100"),
    "encoder-cpu": (encoder, None, CPU),
    "convolutional-t4-float16": (convolutional, torch.float16, "t4"),
}


def described(name):
    make, autocast, machine = CASES[name]
    with torch.device("meta"):
        model, x = make()
    report = explain(model, x, lambda y: y.float().mean(), torch.optim.AdamW, autocast, machine)
    rows = zip(report.trace.operations, json.loads(report.to_json())["live_bytes"], strict=True)
    lines = [
        f"{op.phase} {op.module} {op.name} {op.cost.flops} {op.cost.bytes} {live}"
        for op, live in rows
        if op.cost.kind != "view"
    ]
    return "\n".join([*lines, "", str(report), ""])


@pytest.mark.parametrize("name", CASES)
def test_a_trace_and_its_report_are_as_recorded(name):
    assert described(name) == (GOLDEN / f"{name}.txt").read_text("utf-8")


def test_the_readmes_example_prints_what_it_shows(capsys):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    code, shown = re.search(r"(?s)```python\n(.*?)```\s+```text\n(.*?)```", readme).groups()
    exec(code, {})
    assert capsys.readouterr().out.startswith(shown)


if __name__ == "__main__":
    for name in CASES:
        (GOLDEN / f"{name}.txt").write_text(described(name), "utf-8")
