"""What does a softmax in front of the cross-entropy do to training?"""

import math
from functools import partial

import torch
from torch import nn

from helpers.plots import GREY, chart, legend_above
from helpers.report import Result, report
from helpers.values import Claims, Data, Value
from shared.comparisons import (
    comparison_splits,
    comparison_table,
    fit_with_adam,
    mean_curve,
    mean_score,
    over_seeds,
    percent,
    plot_seeds,
    split_sizes,
)
from shared.made_up_digits import made_up_digits
from shared.mnist_network import make_model, train_epoch


def model_with_softmax() -> nn.Sequential:
    return make_model().append(nn.Softmax(dim=1))  # the mistake


def loss_floor(classes: int) -> float:
    """The cross-entropy of a perfect answer, (1, 0, ..., 0), taken for logits."""
    return math.log(1 + (classes - 1) / math.e)


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for build in (make_model, model_with_softmax):
        torch.manual_seed(0)
        model, data = build().to(device), made_up_digits(2000, device)
        optimizer = torch.optim.Adam(model.parameters())
        losses = [train_epoch(model, optimizer, *data) for _ in range(8)]
        print(f"{build.__name__:18} loss by epoch:", *(f"{loss:.2f}" for loss in losses))
    print(f"predicted floor: {loss_floor(10):.2f}")


def measure(device: torch.device) -> Data:
    splits = comparison_splits(device)
    return split_sizes(splits) | {
        "logits": over_seeds(partial(fit_with_adam, make_model, splits, epochs=3)),
        "softmax": over_seeds(partial(fit_with_adam, model_with_softmax, splits, epochs=3)),
    }


def summary(data: Data) -> dict[str, Value]:
    return {
        "floor": Value(loss_floor(10), modelled=True),
        "correct": percent(mean_score(data["logits"])),
        "mistaken": percent(mean_score(data["softmax"])),
        "correct_loss": Value(mean_curve(data["logits"], "train_loss")[-1], digits=2),
        "mistaken_loss": Value(mean_curve(data["softmax"], "train_loss")[-1]),
    }


def claims(data: Data) -> Claims:
    losses = [loss for run in data["softmax"] for loss in run["train_loss"]]
    return {
        "stays_above_floor": min(losses) > loss_floor(10),
        "correct_goes_below": mean_curve(data["logits"], "train_loss")[-1] < loss_floor(10) / 2,
        "still_learns": mean_score(data["softmax"]) > 0.85 * mean_score(data["logits"]),
    }


TEXT = {
    "vi": {
        "caption": "Cùng một mạng, có và không có softmax ở cuối; bốn seed.",
        "alt": "Mất mát huấn luyện không xuống dưới một mức sàn khi có softmax thừa, trong khi "
        "độ chính xác vẫn tăng.",
        "logits": "logit thô",
        "softmax": "thừa softmax",
        "floor": "mức sàn dự đoán",
    },
    "en": {
        "caption": "The same network with and without a final softmax; four seeds.",
        "alt": "With the extra softmax the training loss stays above a floor, while accuracy "
        "still rises.",
        "logits": "raw logits",
        "softmax": "extra softmax",
        "floor": "predicted floor",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    methods = {text[name]: data[name] for name in ("logits", "softmax")}
    figure, (top, bottom) = chart(text["alt"], 4.8, nrows=2, sharex=True)
    plot_seeds(top, methods, "train_loss", lang)
    top.axhline(loss_floor(10), linestyle="--", color=GREY, label=text["floor"])
    top.set_ylim(bottom=0)
    plot_seeds(bottom, methods, "accuracy", lang)
    legend_above(figure, 3)
    return Result(text["caption"], figure, comparison_table(methods, lang))


if __name__ == "__main__":
    report(show, summary, claims, measure)
