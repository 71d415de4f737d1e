"""How much memory does an evaluation loop hold when autograd is left recording?"""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from helpers.plots import GREY, chart, legend_above
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, byte_size, median, ratio
from shared.mnist_network import make_model
from shared.saved_bytes import saved_bytes

IMAGE_COUNTS = [256, 2560, 5120, 7680, 10_240]


def sum_tensors(model: nn.Module, batches: list[tuple[Tensor, Tensor]]) -> float:
    total = torch.zeros((), device=batches[0][0].device)
    for x, y in batches:
        total += cross_entropy(model(x), y)  # total now holds this batch's graph too
    return total.item()


def sum_floats(model: nn.Module, batches: list[tuple[Tensor, Tensor]]) -> float:
    return sum(cross_entropy(model(x), y).item() for x, y in batches)


def sum_under_no_grad(model: nn.Module, batches: list[tuple[Tensor, Tensor]]) -> float:
    with torch.no_grad():
        return sum_tensors(model, batches)


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    model = make_model().to(device).eval()
    x, y = torch.rand(256, 784, device=device), torch.randint(10, (256,), device=device)
    for loop in (sum_tensors, sum_floats, sum_under_no_grad):
        work = partial(loop, model, [(x, y)] * 40)
        held = saved_bytes(work, existing=[x, y, *model.parameters()])
        print(f"{loop.__name__:17} holds {held / 1e6:4.1f} MB")


def measure(device: torch.device) -> Data:
    model = make_model().to(device).eval()
    # Memory depends on shapes alone, so noise can stand in for the digits.
    images = torch.rand(IMAGE_COUNTS[-1], 784, device=device)
    labels = torch.randint(10, (len(images),), device=device)
    batches = list(zip(images.split(256), labels.split(256), strict=True))
    loops = {"tensors": sum_tensors, "floats": sum_floats, "no_grad": sum_under_no_grad}
    existing = [images, labels, *model.parameters()]
    peaks = {
        name: [
            saved_bytes(partial(loop, model, batches[: count // 256]), existing)
            for count in IMAGE_COUNTS
        ]
        for name, loop in loops.items()
    }
    rivals = {name: partial(loop, model, batches[:4]) for name, loop in loops.items()}
    return {
        "device": device.type,
        "images": IMAGE_COUNTS,
        "bytes": peaks,
        "losses": [work() for work in rivals.values()],
        "seconds": time_rivals(rivals, device),
    }


def predicted_bytes(images: int) -> int:
    """Two ReLU outputs and the log-probabilities, in float32."""
    return images * (256 + 128 + 10) * 4


def summary(data: Data) -> dict[str, Value]:
    return {
        "images": Value(data["images"][-1]),
        "per_image": Value(predicted_bytes(1), "B", modelled=True),
        "predicted": byte_size(predicted_bytes(data["images"][-1]), modelled=True),
        "tensors": byte_size(data["bytes"]["tensors"][-1]),
        "floats": byte_size(data["bytes"]["floats"][-1]),
        "slowdown": ratio(data["seconds"]["tensors"], data["seconds"]["no_grad"]),
    }


def claims(data: Data) -> Claims:
    peaks, seconds = data["bytes"], data["seconds"]
    return {
        "as_predicted": abs(peaks["tensors"][-1] / predicted_bytes(data["images"][-1]) - 1)
        < 0.01,
        "floats_hold_one_batch": max(peaks["floats"]) == peaks["tensors"][0],
        "no_grad_holds_nothing": max(peaks["no_grad"]) == 0,
        "same_answer": max(data["losses"]) - min(data["losses"]) < 1e-3,
        "time_is_similar": median(seconds["tensors"]) < 1.5 * median(seconds["no_grad"]),
    }


TEXT = {
    "vi": {
        "caption": "Lượng bộ nhớ lớn nhất mà autograd giữ, dù ta không hề chạy lượt ngược.",
        "alt": "Bộ nhớ tăng tuyến tính theo số ảnh khi cộng dồn tensor mà không có no_grad.",
        "tensors": "cộng dồn tensor",
        "floats": "cộng dồn .item()",
        "no_grad": "trong no_grad",
        "predicted": "dự đoán",
        "images": "số ảnh đã đánh giá",
        "memory": "bộ nhớ bị giữ (MB)",
    },
    "en": {
        "caption": "The most memory that autograd holds for a backward pass that never comes.",
        "alt": "Memory grows linearly with the images when tensors are summed without no_grad.",
        "tensors": "summing tensors",
        "floats": "summing .item()",
        "no_grad": "under no_grad",
        "predicted": "predicted",
        "images": "images evaluated",
        "memory": "memory held (MB)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    for name, style in [("tensors", "o"), ("floats", "s-"), ("no_grad", "^-")]:
        megabytes = [peak / 1e6 for peak in data["bytes"][name]]
        axes.plot(data["images"], megabytes, style, label=text[name])
    predicted = [predicted_bytes(count) / 1e6 for count in data["images"]]
    axes.plot(data["images"], predicted, "--", color=GREY, label=text["predicted"], zorder=1)
    axes.set(xlabel=text["images"], ylabel=text["memory"])
    legend_above(figure)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
