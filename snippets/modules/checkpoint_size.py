"""Is a saved state dict anything more than its numbers?"""

import io

import torch
from torch import nn

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size

DEVICES = ("cpu",)


def bytes_in_file(model: nn.Module) -> int:
    file = io.BytesIO()
    torch.save(model.state_dict(), file)
    return file.tell()


def main() -> None:
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10))  # or your own
    for dtype in (torch.float32, torch.float16):
        numbers = sum(tensor.nbytes for tensor in model.to(dtype).state_dict().values())
        print(f"{dtype}: {numbers} bytes of numbers, {bytes_in_file(model)} bytes in the file")


def measure(device: torch.device) -> Data:
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10))
    count = sum(parameter.numel() for parameter in model.parameters())
    files = [
        {"dtype": str(dtype), "width": dtype.itemsize, "bytes": bytes_in_file(model.to(dtype))}
        for dtype in (torch.float32, torch.float16)
    ]
    return {"parameters": count, "files": files}


def extra_bytes(data: Data) -> list[int]:
    return [file["bytes"] - data["parameters"] * file["width"] for file in data["files"]]


def summary(data: Data) -> dict[str, Value]:
    return {
        "parameters": Value(data["parameters"]),
        "extra": byte_size(max(extra_bytes(data)), 2),
        "seven_billion": byte_size(7e9 * data["files"][1]["width"], 2, modelled=True),
    }


def claims(data: Data) -> Claims:
    pairs = zip(extra_bytes(data), data["files"], strict=True)
    return {"numbers_dominate": all(0 < extra < 0.01 * file["bytes"] for extra, file in pairs)}


TEXT: Data = {
    "vi": {
        "caption": "Số byte khi lưu từ điển trạng thái của mạng 784 → 256 → 10.",
        "header": ["kiểu dữ liệu", "số tham số × số byte", "tệp thật"],
    },
    "en": {
        "caption": "Bytes in the saved state dict of a 784 → 256 → 10 network.",
        "header": ["data type", "parameters × width", "the file"],
    },
}


def show(data: Data, lang: str) -> Result:
    rows = [
        [f"`{file['dtype']}`", data["parameters"] * file["width"], file["bytes"]]
        for file in data["files"]
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
