"""How many parameters does each building block hold, and what does it do to a shape?"""

import torch
from torch import nn

from helpers.report import Result, Table, report
from helpers.values import Data, Value

# The class, its arguments, the formula for its parameters, and the shape of one example.
BLOCKS: list[tuple[str, tuple[float, ...], str, tuple[int, ...]]] = [
    ("Linear", (784, 256), "in·out + out", (784,)),
    ("Conv2d", (1, 32, 3), "in·out·k² + out", (1, 28, 28)),
    ("BatchNorm1d", (256,), "2·features", (256,)),
    ("LayerNorm", (256,), "2·dim", (256,)),
    ("Embedding", (1000, 64), "vocab·dim", (12,)),
    ("Dropout", (0.2,), "0", (256,)),
    ("ReLU", (), "0", (256,)),
    ("GELU", (), "0", (256,)),
]


def parameter_count(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def summary(data: Data) -> dict[str, Value]:
    return {
        name.lower(): Value(parameter_count(getattr(nn, name)(*arguments)))
        for name, arguments, _, _ in BLOCKS
    }


TEXT = {
    "vi": {
        "caption": "Các khối trong `torch.nn`. Số tham số và hình dạng là do torch trả về; "
        "hình dạng trong bảng là của một mẫu, không kể chiều batch.",
        "header": "Khối|Công thức|Số tham số|Vào → ra",
    },
    "en": {
        "caption": "Building blocks of `torch.nn`. Counts and shapes are torch's answers; a "
        "shape is that of one example, without the batch dimension.",
        "header": "Block|Formula|Parameters|In → out",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[list[Value | float | str]] = []
    for name, arguments, formula, shape in BLOCKS:
        block = getattr(nn, name)(*arguments)
        batch = torch.zeros(2, *shape, dtype=torch.int64 if name == "Embedding" else None)
        shapes = " → ".join("×".join(map(str, t.shape[1:])) for t in (batch, block(batch)))
        call = f"`{name}({', '.join(map(str, arguments))})`"
        rows.append([call, formula, Value(parameter_count(block)), shapes])
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
