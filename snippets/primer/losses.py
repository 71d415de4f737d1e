"""What does each loss expect, and what does it give a model that knows nothing?"""

import torch
from torch import nn

from helpers.report import Result, Table, report
from helpers.values import Data, Value


def losses_of_zeros() -> dict[str, float]:
    """Each loss when every output of the model is zero."""
    targets = torch.tensor([1.0, 1.0, 1.0, 10.0])
    frames = torch.zeros(3, 2).log_softmax(dim=1)  # three frames: a blank or one symbol
    one, three = torch.tensor(1), torch.tensor(3)
    losses = {
        "MSELoss": nn.MSELoss()(torch.zeros(4), targets),
        "L1Loss": nn.L1Loss()(torch.zeros(4), targets),
        "CrossEntropyLoss": nn.CrossEntropyLoss()(torch.zeros(1, 10), torch.tensor([7])),
        "BCEWithLogitsLoss": nn.BCEWithLogitsLoss()(torch.zeros(1), torch.ones(1)),
        "CTCLoss": nn.CTCLoss()(frames, torch.tensor([1]), three, one),
    }
    return {name: loss.item() for name, loss in losses.items()}


def summary(data: Data) -> dict[str, Value]:
    return {"ten_classes": Value(losses_of_zeros()["CrossEntropyLoss"], digits=4)}


TEXT = {
    "vi": {
        "caption": "Năm hàm mất mát. Cột cuối là giá trị mà torch tính được cho ví dụ bên "
        "cạnh, khi mọi đầu ra của mô hình bằng 0.",
        "header": "Hàm|Bài toán|Nhận vào|Ví dụ|Mất mát",
        "MSELoss": "hồi quy|giá trị dự đoán|giá trị đích 1, 1, 1, 10",
        "L1Loss": "hồi quy có điểm ngoại lai|giá trị dự đoán|giá trị đích 1, 1, 1, 10",
        "CrossEntropyLoss": "chọn một trong nhiều lớp (class)|logit thô|10 lớp",
        "BCEWithLogitsLoss": "có hoặc không|logit thô|một câu hỏi",
        "CTCLoss": "chuỗi chưa gán mốc thời gian|log xác suất|1 ký hiệu, 3 khung thời gian",
    },
    "en": {
        "caption": "Five losses. The last column is what torch computes for the example "
        "beside it, when every output of the model is zero.",
        "header": "Loss|Task|Takes|Example|Value",
        "MSELoss": "regression|predictions|targets 1, 1, 1, 10",
        "L1Loss": "regression with outliers|predictions|targets 1, 1, 1, 10",
        "CrossEntropyLoss": "one class of many|raw logits|10 classes",
        "BCEWithLogitsLoss": "yes or no|raw logits|one question",
        "CTCLoss": "unaligned sequences|log-probabilities|1 symbol, 3 frames",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[list[Value | str]] = [
        [f"`{name}`", *text[name].split("|"), Value(loss, digits=4)]
        for name, loss in losses_of_zeros().items()
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
