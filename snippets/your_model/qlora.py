"""What does fine-tuning a 7B model hold, with adapters and with 4-bit weights under them?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size

PARAMETERS, ADAPTERS = 7e9, 20e6
FROZEN_BITS = {"lora": 16, "qlora": 4.5}  # the scales add half a bit


def state_bytes(method: str) -> float:
    """Weights, gradients and moments: 16 bytes for each parameter that is trained."""
    if method == "full":
        return 16 * PARAMETERS
    return PARAMETERS * FROZEN_BITS[method] / 8 + 16 * ADAPTERS


def summary(data: Data) -> dict[str, Value]:
    return {method: byte_size(state_bytes(method)) for method in ("full", *FROZEN_BITS)}


TEXT = {
    "vi": {
        "caption": "Tinh chỉnh mô hình 7 tỷ tham số bằng AdamW, chưa tính giá trị kích hoạt. "
        "Các adapter có 20 triệu tham số.",
        "header": "cách tinh chỉnh|trọng số, gradient và mô-men",
        "names": "huấn luyện mọi trọng số|LoRA, trọng số 16 bit|QLoRA, trọng số 4 bit",
    },
    "en": {
        "caption": "Fine-tuning 7 billion parameters with AdamW, before any activation. The "
        "adapters have 20 million parameters.",
        "header": "method|weights, gradients and moments",
        "names": "every weight trained|LoRA on 16-bit weights|QLoRA on 4-bit weights",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = list(zip(text["names"].split("|"), summary(data).values(), strict=True))
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
