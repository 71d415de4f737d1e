"""How far apart do two runs land when nothing differs but the random seed?"""

from functools import partial

import torch

from helpers.plots import chart
from helpers.report import Result, report
from helpers.values import Claims, Data, Value
from shared.comparisons import (
    comparison_splits,
    fit_with_adam,
    over_seeds,
    percent,
    scores_on_test,
    split_sizes,
)
from shared.made_up_digits import made_up_digits
from shared.mnist_network import evaluate, make_model, train_epoch


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    torch.manual_seed(0)
    train, test = made_up_digits(2000, device), made_up_digits(1000, device)
    for seed in [0, 1, 2, 0]:
        torch.manual_seed(seed)  # first weights, order of batches, dropout masks
        model = make_model().to(device)
        optimizer = torch.optim.Adam(model.parameters())
        for _ in range(3):
            train_epoch(model, optimizer, *train)
        print(f"seed {seed}: {evaluate(model, *test)[1]:.1f}% right")


def measure(device: torch.device) -> Data:
    splits = comparison_splits(device)
    runs = over_seeds(partial(fit_with_adam, make_model, splits, epochs=2), range(8))
    return split_sizes(splits) | {"runs": runs}


def summary(data: Data) -> dict[str, Value]:
    scores = scores_on_test(data["runs"])
    return {
        "train_images": Value(data["train_images"]),
        "validation_images": Value(data["validation_images"]),
        "test_images": Value(data["test_images"]),
        "lowest": percent(min(scores)),
        "highest": percent(max(scores)),
        "gap": Value(max(scores) - min(scores), digits=2),
    }


def claims(data: Data) -> Claims:
    scores = scores_on_test(data["runs"])
    return {"seed_matters": max(scores) - min(scores) > 0.15}


TEXT = {
    "vi": {
        "caption": "Một chương trình, tám seed, mỗi lần chạy hai epoch.",
        "alt": "Độ chính xác trên tập kiểm tra của tám lần chạy chỉ khác nhau ở seed.",
        "accuracy": "độ chính xác (%)",
    },
    "en": {
        "caption": "One program, eight seeds, two epochs a run.",
        "alt": "The test accuracy of eight runs that differ only in their seed.",
        "accuracy": "test accuracy (%)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"], 2.2)
    axes.plot(scores_on_test(data["runs"]), "o", markersize=7)
    axes.margins(y=0.2)
    axes.set(xlabel="seed", ylabel=text["accuracy"])
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
