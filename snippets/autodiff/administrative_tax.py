"""How much memory does training a billion parameters need besides the weights?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size


def training_state(
    parameters: int = 10**9,
    batch: int = 32,
    layers: int = 100,
    sequence: int = 1024,
    width: int = 1024,
    saved_per_layer: int = 1,
) -> dict[str, int]:
    """Bytes, with everything in FP16 but Adam's two FP32 moments."""
    return {
        "weights": 2 * parameters,
        "gradients": 2 * parameters,
        "optimizer": 8 * parameters,
        "activations": 2 * batch * layers * sequence * width * saved_per_layer,
    }


def summary(data: Data) -> dict[str, Value]:
    state = training_state()
    total = sum(state.values())
    tax = total - state["weights"]
    return {name: byte_size(size, 2) for name, size in state.items()} | {
        "tax": byte_size(tax),
        "total": byte_size(total),
        "tax_over_weights": Value(tax / state["weights"], "×", digits=2),
    }


TEXT = {
    "vi": {
        "caption": "Thuế hành chính của mô hình có 1 tỷ tham số ở FP16, với batch 32, 100 "
        "tầng, chuỗi dài 1024 và độ rộng 1024. Ta giả định mỗi tầng chỉ lưu một tensor.",
        "header": "Khoản|Cách tính (byte)|Bộ nhớ",
        "weights": "Trọng số",
        "gradients": "Gradient",
        "optimizer": "Trạng thái Adam",
        "activations": "Giá trị kích hoạt",
        "tax": "Thuế: mọi thứ ngoài trọng số",
        "total": "Tổng",
    },
    "en": {
        "caption": "The administrative tax on a billion FP16 parameters: batch 32, 100 layers, "
        "sequence 1024, width 1024, assuming that each layer saves only one tensor.",
        "header": "Item|Working (bytes)|Memory",
        "weights": "Weights",
        "gradients": "Gradients",
        "optimizer": "Adam's state",
        "activations": "Activations",
        "tax": "The tax: all but the weights",
        "total": "Total",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    working = {
        "weights": "10⁹ × 2",
        "gradients": "10⁹ × 2",
        "optimizer": "10⁹ × 8",
        "activations": "32 × 100 × 1024 × 1024 × 1 × 2",
        "tax": "",
        "total": "",
    }
    rows = [(text[name], product, values[name]) for name, product in working.items()]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
