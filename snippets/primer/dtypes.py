"""What range and how many digits does each data type hold?"""

import math

import torch

from helpers.report import Result, Table, report
from helpers.values import Data, Value

FLOATS = [torch.float32, torch.float16, torch.bfloat16]


def decimal_digits(dtype: torch.dtype) -> float:
    """Rounding errs by at most half of eps, the gap between 1 and the next number."""
    return -math.log10(torch.finfo(dtype).eps / 2)


def summary(data: Data) -> dict[str, Value]:
    return {
        "float16_max": Value(int(torch.finfo(torch.float16).max)),
        "float16_digits": Value(decimal_digits(torch.float16), digits=2),
        "bfloat16_digits": Value(decimal_digits(torch.bfloat16), digits=2),
    }


TEXT = {
    "vi": {
        "caption": "Các kiểu dữ liệu thường gặp, theo `torch.finfo` và `torch.iinfo`.",
        "header": "Kiểu dữ liệu|Số byte|Nhỏ nhất|Lớn nhất|Số chữ số có nghĩa|Dùng cho",
        "float32": "mặc định",
        "float16": "độ chính xác hỗn hợp",
        "bfloat16": "huấn luyện mô hình lớn",
        "int64": "nhãn, chỉ số",
        "int8": "suy luận với mô hình lượng tử hoá",
    },
    "en": {
        "caption": "The common data types, according to `torch.finfo` and `torch.iinfo`.",
        "header": "Type|Bytes|Least|Greatest|Digits|Used for",
        "float32": "the default",
        "float16": "mixed precision",
        "bfloat16": "training large models",
        "int64": "labels, indices",
        "int8": "quantised inference",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[list[Value | float | str]] = []
    for dtype in [*FLOATS, torch.int64, torch.int8]:
        if dtype.is_floating_point:
            info = torch.finfo(dtype)
            limits, digits = (info.tiny, info.max), round(decimal_digits(dtype), 1)
        else:
            limits, digits = (torch.iinfo(dtype).min, torch.iinfo(dtype).max), None
        # Whole numbers that fit a cell are printed in full.
        ends = [Value(int(v) if 1 < abs(v) < 1e6 else float(v)) for v in limits]
        name = str(dtype).removeprefix("torch.")
        rows.append([f"`{name}`", dtype.itemsize, *ends, Value(digits, digits=2), text[name]])
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
