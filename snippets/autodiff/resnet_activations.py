"""How many bytes does ResNet-50 really save for the backward pass at batch 64?"""

import torch

from helpers.plots import BLUE, GREY, ORANGE, chart
from helpers.report import Result, report
from helpers.values import Claims, Data, Value, as_modelled, byte_size
from shared.resnet import resnet50
from shared.saved_bytes import saved_bytes
from shared.training_bytes import ASSUMED_ACTIVATIONS, training_bytes

DEVICES = ("cpu",)  # the meta device computes shapes only, on any machine
BATCH, SIDE = 64, 224


def main() -> None:
    with torch.device("meta"):  # shapes without data: nothing is allocated
        model, images = resnet50(), torch.empty(BATCH, 3, SIDE, SIDE)
    weights = sum(parameter.nbytes for parameter in model.parameters())
    print(f"weights: {weights / 1e9:.2f} GB")
    saved = saved_bytes(lambda: model(images), model.state_dict().values())
    print(f"saved for the backward pass: {saved / 1e9:.2f} GB")


def measure(device: torch.device) -> Data:
    with torch.device("meta"):
        model, images = resnet50(), torch.empty(BATCH, 3, SIDE, SIDE)
    outputs = []
    for layer in model.modules():
        if not list(layer.children()):
            layer.register_forward_hook(lambda layer, x, y: outputs.append(y.nbytes))
    return {
        "batch": len(images),
        "parameters": sum(p.numel() for p in model.parameters()),
        "saved": saved_bytes(lambda: model(images), model.state_dict().values()),
        "outputs": sum(outputs),
    }


def summary(data: Data) -> dict[str, Value]:
    per_image = data["saved"] / data["batch"]
    total = training_bytes(data["parameters"], 4, 4, 8, data["batch"], per_image)
    return {
        "parameters": Value(data["parameters"], modelled=True),
        "saved": byte_size(data["saved"], modelled=True),
        "per_image": as_modelled(byte_size(per_image)),
        "outputs": byte_size(data["outputs"], modelled=True),
        "total": as_modelled(byte_size(total)),
        "share": as_modelled(Value(100 * data["saved"] / total, "%", digits=2)),
    }


def assumed_range(data: Data) -> list[float]:
    """The assumption is for 64 images of side 224, and grows with the pixels."""
    return [size * data["batch"] / 64 * (SIDE / 224) ** 2 for size in ASSUMED_ACTIVATIONS]


def claims(data: Data) -> Claims:
    low, high = assumed_range(data)
    return {
        "below_assumption": data["saved"] < low,
        "outputs_match_assumption": low < data["outputs"] < high,
        "activations_dominate": data["saved"] > 10 * 16 * data["parameters"],
    }


TEXT = {
    "vi": {
        "caption": "ResNet-50, FP32, batch {0}, ảnh {1} × {1}, đếm trên thiết bị `meta`.",
        "alt": "Các thanh so sánh phần bộ nhớ cố định với bộ nhớ của giá trị kích hoạt, theo "
        "kết quả đếm và theo giả định.",
        "bars": "trọng số, gradient\nvà Adam|autograd thật sự lưu|đầu ra của mọi tầng|giả định",
    },
    "en": {
        "caption": "ResNet-50, FP32, batch {0}, {1} × {1} images, counted on the "
        "`meta` device.",
        "alt": "Bars compare the fixed state with the counted and the assumed activations.",
        "bars": "weights, gradients\nand Adam|saved by autograd|every layer's output|assumed",
    },
}


def show(data: Data, lang: str) -> Result:
    text, (low, high) = TEXT[lang], assumed_range(data)
    figure, axes = chart(text["alt"], 2.4)
    sizes = [16 * data["parameters"], data["saved"], data["outputs"], high]
    labels = [
        *(str(byte_size(size)) for size in sizes[:3]),
        f"{low / 1e9:.3g}–{high / 1e9:.3g} GB",
    ]
    solid = [size / 1e9 for size in [*sizes[:3], low]]
    names = text["bars"].split("|")
    axes.barh(names, solid, 0.6, color=[ORANGE, BLUE, GREY, GREY])
    axes.barh(names[-1], (high - low) / 1e9, 0.6, low / 1e9, color=GREY, alpha=0.4)
    for row, (size, label) in enumerate(zip(sizes, labels, strict=True)):
        axes.text((size + max(sizes) / 60) / 1e9, row, label, va="center")
    axes.set(xlabel="GB", xlim=(0, 1.3 * max(sizes) / 1e9))
    axes.invert_yaxis()
    return Result(text["caption"].format(data["batch"], SIDE), figure)


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
