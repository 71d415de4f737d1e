"""How much memory does training a billion parameters need besides the weights?"""

import math

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size

PARAMETERS = 10**9
BATCH, LAYERS, SEQUENCE, WIDTH = 32, 100, 1024, 1024
SAVED_PER_LAYER = 1


def training_state(
    parameters: int = PARAMETERS,
    batch: int = BATCH,
    layers: int = LAYERS,
    sequence: int = SEQUENCE,
    width: int = WIDTH,
    saved_per_layer: int = SAVED_PER_LAYER,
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
        "caption": "Thuế hành chính của mô hình có {:g} tỷ tham số ở FP16, với batch {}, {} "
        "tầng, chuỗi dài {} và độ rộng {}. Giả định mỗi tầng lưu {} tensor.",
        "header": "Khoản|Cách tính (byte)|Bộ nhớ",
        "weights": "Trọng số",
        "gradients": "Gradient",
        "optimizer": "Trạng thái Adam",
        "activations": "Giá trị kích hoạt",
        "tax": "Thuế: mọi thứ ngoài trọng số",
        "total": "Tổng",
    },
    "en": {
        "caption": "The administrative tax on {:g} billion FP16 parameters: batch {}, {} "
        "layers, sequence {}, width {}. Tensors saved by each layer, assumed: {}.",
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
    state, sizes = training_state(), (BATCH, LAYERS, SEQUENCE, WIDTH, SAVED_PER_LAYER)
    count = f"{PARAMETERS / 1e9:g}×10⁹".removeprefix("1×")
    working = {name: f"{count} × {size / PARAMETERS:g}" for name, size in state.items()} | {
        "activations": " × ".join(
            f"{n:g}" for n in (*sizes, state["activations"] / math.prod(sizes))
        ),
        "tax": "",
        "total": "",
    }
    rows = [(text.get(name, name), product, values[name]) for name, product in working.items()]
    caption = text["caption"].format(PARAMETERS / 1e9, *sizes)
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
