"""What does a trained network answer when it is evaluated in training mode?"""

import numpy as np
import torch
from torch import Tensor, nn

from helpers.plots import chart, legend_above
from helpers.report import Result, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value
from shared.comparisons import comparison_splits, percent, split_sizes
from shared.made_up_digits import made_up_digits
from shared.mnist_network import make_model, train_epoch

EPOCHS = 3


@torch.no_grad()
def ten_readings(model: nn.Module, images: Tensor) -> Tensor:
    """The same images ten times, in whatever mode the model was left."""
    return torch.stack([model(images).argmax(dim=1) for _ in range(10)])


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    torch.manual_seed(0)
    model, train = make_model().to(device), made_up_digits(2000, device)
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(EPOCHS):
        train_epoch(model, optimizer, *train)
    images, _ = made_up_digits(1000, device)
    for mode in ("train", "eval"):
        guesses = ten_readings(model.train(mode == "train"), images)
        unstable = (guesses != guesses[0]).any(dim=0).float().mean()
        print(f"{mode} mode: {unstable:.0%} of the images get more than one answer")


def measure(device: torch.device) -> Data:
    splits = comparison_splits(device)
    model = make_model().to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    data = split_sizes(splits)
    with cpu_threads(1):
        for _ in range(EPOCHS):
            train_epoch(model, optimizer, *splits.train)
        for mode in ("train", "eval"):
            guesses = ten_readings(model.train(mode == "train"), splits.test.images)
            data[mode] = {
                "correct": (guesses == splits.test.labels).sum(dim=1).tolist(),
                "unstable": int((guesses != guesses[0]).any(dim=0).sum()),
            }
    return data


def accuracies(data: Data, mode: str) -> np.ndarray:
    return 100 * np.array(data[mode]["correct"]) / data["test_images"]


def summary(data: Data) -> dict[str, Value]:
    return {
        "eval_mode": percent(accuracies(data, "eval").mean()),
        "train_mode": percent(accuracies(data, "train").mean()),
        "unstable": percent(100 * data["train"]["unstable"] / data["test_images"]),
    }


def claims(data: Data) -> Claims:
    return {
        "eval_repeats": data["eval"]["unstable"] == 0,
        "train_mode_wavers": data["train"]["unstable"] > 0.02 * data["test_images"],
        "train_mode_is_worse": bool(
            accuracies(data, "train").mean() < accuracies(data, "eval").mean()
        ),
    }


TEXT = {
    "vi": {
        "caption": "Cùng bộ trọng số, cùng tập kiểm tra, đánh giá mười lần ở mỗi chế độ.",
        "alt": "Độ chính xác không đổi ở chế độ đánh giá và dao động ở chế độ huấn luyện.",
        "eval": "có model.eval()",
        "train": "quên model.eval()",
        "reading": "lần đánh giá",
        "accuracy": "độ chính xác (%)",
    },
    "en": {
        "caption": "The same weights and test images, evaluated ten times in each mode.",
        "alt": "Accuracy is constant in evaluation mode and wavers in training mode.",
        "eval": "with model.eval()",
        "train": "without model.eval()",
        "reading": "evaluation",
        "accuracy": "test accuracy (%)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"], 2.7)
    readings = range(1, len(data["eval"]["correct"]) + 1)
    axes.plot(readings, accuracies(data, "eval"), "o-", label=text["eval"])
    axes.plot(readings, accuracies(data, "train"), "s-", label=text["train"])
    axes.set(xlabel=text["reading"], ylabel=text["accuracy"], xticks=readings)
    legend_above(figure)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
