"""What is the time of a training step made of, when it has almost no arithmetic to do?"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch.nn.functional import cross_entropy, linear
from torch.utils.benchmark import Timer

from helpers.plots import BLUE, GREY, chart
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, as_modelled, duration, median, ratio
from shared.step_costs import CLASSES
from shared.training_step import TrainingStep

RATE = 1e-5
WORKING_OPERATIONS = 18  # of the whole step, as counted at the dispatcher


def by_hand(x: torch.Tensor, one_hot: torch.Tensor, weights: list[torch.Tensor]) -> None:
    w1, b1, w2, b2 = weights
    h = linear(x, w1, b1).relu()
    d_logits = (linear(h, w2, b2).softmax(1) - one_hot) / len(x)
    d_z = (d_logits @ w2) * h.sign()
    gradients = [d_z.T @ x, d_z.sum(0), d_logits.T @ h, d_logits.sum(0)]
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.sub_(gradient, alpha=RATE)


def by_autograd(x: torch.Tensor, y: torch.Tensor, weights: list[torch.Tensor]) -> None:
    w1, b1, w2, b2 = weights
    loss = cross_entropy(linear(linear(x, w1, b1).relu(), w2, b2), y)
    gradients = torch.autograd.grad(loss, weights)
    with torch.no_grad():
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.sub_(gradient, alpha=RATE)


def ways_to_step(step: TrainingStep) -> dict[str, Callable[[], object]]:
    """One update of the same weights, with more and more of the framework's help."""
    weights: list[torch.Tensor] = list(step.model.parameters())
    one_hot = torch.eye(CLASSES, device=step.x.device)[step.y]
    return {
        "by_hand": partial(by_hand, step.x, one_hot, [w.detach() for w in weights]),
        "autograd": partial(by_autograd, step.x, step.y, weights),
        "whole": step,  # with nn.Module and torch.optim too
    }


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for name, work in ways_to_step(TrainingStep(device, hidden=2)).items():
        seconds = Timer("work()", globals={"work": work}).blocked_autorange().median
        print(f"{name:8} on {device}: {seconds * 1e6:.0f} µs a step")


def measure(device: torch.device) -> Data:
    x, ones = torch.zeros(16, device=device), torch.ones(16, device=device)
    rivals = ways_to_step(TrainingStep(device, hidden=2))
    rivals["call"] = partial(x.add_, ones)
    seconds = time_rivals(rivals, device, samples=21)
    seconds["bare_calls"] = [WORKING_OPERATIONS * call for call in seconds.pop("call")]
    return {"device": device.type, "seconds": seconds}


WAYS = ("bare_calls", "by_hand", "autograd", "whole")


def summary(data: Data) -> dict[str, Value]:
    seconds = data["seconds"]
    return {
        **{way: duration(seconds[way]) for way in WAYS},
        "bare_calls": as_modelled(duration(seconds["bare_calls"])),
        "gap": ratio(seconds["whole"], seconds["bare_calls"]),
    }


def claims(data: Data) -> Claims:
    def factor(slow: str, fast: str) -> float:
        return median(np.divide(data["seconds"][slow], data["seconds"][fast]))

    return {
        "real_calls_cost_more": factor("by_hand", "bare_calls") > 1.5,
        "machinery_doubles": factor("whole", "by_hand") > 2,
    }


TEXT = {
    "vi": {
        "caption": "Một bước với tầng ẩn rộng 2, viết theo ba cách. Thanh xám là dự đoán: ta "
        "coi mỗi phép toán tốn thời gian bằng một lời gọi tối giản.",
        "alt": "Bốn thanh thời gian, từ dự đoán tới bước huấn luyện đầy đủ.",
        "time": "thời gian một bước (µs)",
        "bare_calls": "{} lời gọi tối giản",
        "by_hand": "gradient tự viết",
        "autograd": "dùng autograd",
        "whole": "thêm mô-đun, bộ tối ưu",
    },
    "en": {
        "caption": "A step at hidden width 2, written three ways. The grey bar is the "
        "prediction: the number of operations times the measured cost of a bare call.",
        "alt": "Four bars of time, from the prediction to the whole training step.",
        "time": "time of a step (µs)",
        "bare_calls": "{} bare calls",
        "by_hand": "gradients by hand",
        "autograd": "with autograd",
        "whole": "and modules, optimiser",
    },
}


def show(data: Data, lang: str) -> Result:
    text, seconds = TEXT[lang], data["seconds"]
    figure, axes = chart(text["alt"], 2.2)
    labels = [text[way].format(WORKING_OPERATIONS) for way in WAYS]
    lengths = [1e6 * median(seconds[way]) for way in WAYS]
    bars = axes.barh(labels, lengths, color=[GREY, BLUE, BLUE, BLUE])
    axes.bar_label(bars, [str(duration(seconds[way])) for way in WAYS], padding=4)
    axes.set(xlabel=text["time"], xmargin=0.25, yinverted=True)
    axes.grid(axis="y", visible=False)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
