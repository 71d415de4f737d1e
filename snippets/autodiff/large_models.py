"""How much memory do 7 and 175 billion parameters need before the first activation?"""

import math

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.training_bytes import training_bytes

# Bytes per parameter: weights, gradients, optimiser state.
RECIPES = {
    "weights": (2, 0, 0),
    "with_adam": (2, 0, 8),
    "complete": (2, 2, 4 + 8),  # the optimiser also holds an FP32 master copy
}


def fixed_bytes(parameters: float, recipe: str) -> float:
    return training_bytes(parameters, *RECIPES[recipe], batch=0, activation_bytes=0)


def summary(data: Data) -> dict[str, Value]:
    values = {"adam_7b": byte_size(8 * 7e9, 2)}
    for name, parameters in [("7b", 7e9), ("175b", 175e9)]:
        for recipe in RECIPES:
            size = fixed_bytes(parameters, recipe)
            values[f"{recipe}_{name}"] = Value(round(size / 1e9), "GB")
            values[f"cards_{recipe}_{name}"] = Value(math.ceil(size / 80e9))
    return values


TEXT = {
    "vi": {
        "caption": "Bộ nhớ cần dùng, chưa kể giá trị kích hoạt. Trong ngoặc là số card 80 GB "
        "tối thiểu.",
        "header": "Các khoản được tính|Byte mỗi tham số|7 tỷ tham số|175 tỷ tham số",
        "weights": "Trọng số FP16",
        "with_adam": "+ hai mô-men FP32 của Adam",
        "complete": "+ gradient FP16 và bản trọng số gốc FP32",
    },
    "en": {
        "caption": "Memory before any activation. In brackets, the fewest 80 GB cards that "
        "would hold it.",
        "header": "What is counted|Bytes per parameter|7 billion|175 billion",
        "weights": "FP16 weights",
        "with_adam": "+ Adam's two FP32 moments",
        "complete": "+ FP16 gradients and FP32 master weights",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    rows: list[list[str]] = []
    for recipe, sizes in RECIPES.items():
        names = [f"{recipe}_7b", f"{recipe}_175b"]
        cells = [f"{values[name]} ({values['cards_' + name]})" for name in names]
        rows.append([text.get(recipe, recipe), str(sum(sizes)), *cells])
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
