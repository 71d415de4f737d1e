"""What fills memory when ResNet-50 is trained with Adam, in FP32, at batch 64?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.training_bytes import ASSUMED_ACTIVATIONS, training_bytes

RESNET_PARAMETERS = 25_600_000  # rounded
BATCH = 64


def resnet_total(activations: float, batch: int = BATCH) -> float:
    """`activations` is what 64 images leave behind."""
    return training_bytes(RESNET_PARAMETERS, 4, 4, 8, batch, activations / 64)


def summary(data: Data) -> dict[str, Value]:
    low, high = ASSUMED_ACTIVATIONS
    weights = 4 * RESNET_PARAMETERS
    return {
        "weights": byte_size(weights, 4),
        "gradients": byte_size(weights, 4),
        "optimizer": byte_size(2 * weights, 4),
        "fixed": byte_size(resnet_total(0), 4),
        "activations_low": byte_size(low * BATCH / 64, 2),
        "activations_high": byte_size(high * BATCH / 64, 2),
        "total_low": byte_size(resnet_total(low), 2),
        "total_high": byte_size(resnet_total(high)),
        "times_low": Value(round(resnet_total(low) / weights), "×"),
        "times_high": Value(round(resnet_total(high) / weights), "×"),
        "batch_4096": byte_size(resnet_total(low, batch=4096)),
    }


TEXT = {
    "vi": {
        "caption": "Bốn thành phần của bộ nhớ huấn luyện: ResNet-50, FP32, Adam, batch {}. Con "
        "số ở dòng giá trị kích hoạt là giả định.",
        "header": "Thành phần|Tăng theo|Bộ nhớ",
        "rows": "Trọng số|Gradient|Trạng thái Adam|Giá trị kích hoạt|Tổng",
        "grows": "số tham số|số tham số|số tham số|batch, độ sâu, cỡ đầu vào|",
    },
    "en": {
        "caption": "The four components of training memory: ResNet-50, FP32, Adam, batch {}. "
        "The row of activations is an assumption.",
        "header": "Component|Grows with|Memory",
        "rows": "Weights|Gradients|Adam's state|Activations|Total",
        "grows": "parameters|parameters|parameters|batch, depth, input size|",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    sizes = [str(values[name]) for name in ("weights", "gradients", "optimizer")]
    sizes += [f"{values[f'{n}_low']} – {values[f'{n}_high']}" for n in ("activations", "total")]
    rows = list(zip(text["rows"].split("|"), text["grows"].split("|"), sizes, strict=True))
    return Result(text["caption"].format(BATCH), Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
