"""How many numbers does each optimiser remember for every parameter?"""

from typing import Any

import torch

from helpers.report import Result, Table, report
from helpers.values import Data, Value

SIZE = 100
OPTIMIZERS: dict[str, tuple[str, dict[str, float]]] = {
    "SGD": ("SGD", {}),
    "SGD(momentum=0.9)": ("SGD", {"momentum": 0.9}),
    "Adam": ("Adam", {}),
    "AdamW": ("AdamW", {}),
    "LBFGS(history_size=10)": ("LBFGS", {"history_size": 10}),
}


def vectors_in(state: Any) -> int:
    """Tensors as large as the parameter, however deep they lie."""
    if isinstance(state, torch.Tensor):
        return int(state.numel() == SIZE)
    if isinstance(state, dict):
        return vectors_in(list(state.values()))
    return sum(map(vectors_in, state)) if isinstance(state, list) else 0


def stepped(label: str) -> torch.optim.Optimizer:
    """State appears only with the first step."""
    name, settings = OPTIMIZERS[label]
    x = torch.ones(SIZE, requires_grad=True)
    optimizer = getattr(torch.optim, name)([x], **settings)

    def closure() -> torch.Tensor:
        optimizer.zero_grad()
        loss = (torch.arange(1, SIZE + 1) * x**2).sum()
        loss.backward()
        return loss

    optimizer.step(closure)
    return optimizer


def summary(data: Data) -> dict[str, Value]:
    return {"adam_state": Value(vectors_in(stepped("Adam").state))}


TEXT = {
    "vi": {
        "caption": "Các bộ tối ưu. Tốc độ học mặc định và trạng thái (số giá trị phải lưu cho "
        "mỗi tham số) được đọc từ torch; hai cột cuối chỉ là lời khuyên.",
        "header": "Bộ tối ưu|`lr` mặc định|Cỡ trạng thái|`lr` nên thử|Dùng cho",
        "uses": "mốc so sánh|mạng tích chập, khi đã dò kỹ tốc độ học|lần thử đầu tiên|"
        "mô hình ngôn ngữ|bài toán nhỏ, không chia batch",
    },
    "en": {
        "caption": "Optimisers. The default learning rate and the state (numbers remembered "
        "for each parameter) are read from torch; the last two columns are only advice.",
        "header": "Optimiser|Default `lr`|State|Try|Used for",
        "uses": "a baseline|well-tuned convolutional networks|a first try|"
        "language models|small problems, in one batch",
    },
}
RATES_TO_TRY = ["0.01–0.1", "0.01–0.1", "0.001", "0.0001–0.001", "1"]


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[list[Value | float | str]] = []
    for label, rate, use in zip(OPTIMIZERS, RATES_TO_TRY, text["uses"].split("|"), strict=True):
        optimizer = stepped(label)
        default = Value(optimizer.defaults["lr"], digits=1)
        rows.append([f"`{label}`", default, Value(vectors_in(optimizer.state)), rate, use])
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
