"""Does SGD with momentum, with or without a cosine schedule, match Adam in ten epochs?"""

from functools import partial

import torch
from torch import nn
from torch.optim import SGD
from torch.optim.lr_scheduler import CosineAnnealingLR

from helpers.plots import chart, legend_above
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.comparisons import (
    Splits,
    comparison_splits,
    comparison_table,
    fit,
    fit_with_adam,
    mean_score,
    over_seeds,
    percent,
    plot_seeds,
    split_sizes,
)
from shared.mnist_network import make_model, predict, train_epoch
from shared.read_mnist import read_mnist

SGD_RATES = [0.01, 0.03, 0.1]


def sgd_with_cosine(model: nn.Module, rate: float) -> tuple[SGD, CosineAnnealingLR]:
    optimizer = SGD(model.parameters(), lr=rate, momentum=0.9)
    # T_max counts calls of schedule.step(): here one after each of ten epochs.
    return optimizer, CosineAnnealingLR(optimizer, T_max=10)


def fit_with_sgd(splits: Splits, rate: float, cosine: bool) -> Data:
    model = make_model().to(splits.train.images.device)
    optimizer, schedule = sgd_with_cosine(model, rate)
    return fit(model, optimizer, splits, epochs=10, schedule=schedule if cosine else None)


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    images, labels = (t[:10_000].to(device) for t in read_mnist("train"))
    for name in ("constant", "cosine"):
        torch.manual_seed(0)
        optimizer, schedule = sgd_with_cosine(model := make_model().to(device), rate=0.03)
        for _ in range(10):
            train_epoch(model, optimizer, images[1000:], labels[1000:])
            if name == "cosine":
                schedule.step()
        right = predict(model, images[:1000]).argmax(dim=1) == labels[:1000]  # held out
        print(f"{name} rate: {right.float().mean():.1%}")


def measure(device: torch.device) -> Data:
    splits = comparison_splits(device)
    validation, final_losses = [], []
    for rate in SGD_RATES:  # on a seed of its own, so that a lucky run is not counted twice
        (run,) = over_seeds(partial(fit_with_sgd, splits, rate, cosine=False), range(100, 101))
        validation.append(run["accuracy"])
        final_losses.append(run["loss"][-1])
    # By the loss: two rates' accuracies can differ by a couple of images, which is noise.
    rate = SGD_RATES[final_losses.index(min(final_losses))]
    return split_sizes(splits) | {
        "rates": SGD_RATES,
        "validation": validation,
        "chosen": rate,
        "adam": over_seeds(partial(fit_with_adam, make_model, splits, epochs=10)),
        "sgd": over_seeds(partial(fit_with_sgd, splits, rate, cosine=False)),
        "cosine": over_seeds(partial(fit_with_sgd, splits, rate, cosine=True)),
    }


def summary(data: Data) -> dict[str, Value]:
    scores = {name: percent(mean_score(data[name])) for name in ("adam", "sgd", "cosine")}
    return scores | {"chosen": Value(data["chosen"], digits=1)}


def last_move(runs: list[Data]) -> float:
    """How far the validation loss moved in the last epoch, on average."""
    return sum(abs(run["loss"][-1] - run["loss"][-2]) for run in runs) / len(runs)


def claims(data: Data) -> Claims:
    scores = [mean_score(data[name]) for name in ("adam", "sgd", "cosine")]
    first_epoch = [curve[0] for curve in data["validation"]]
    long_enough = data["train_images"] >= 9000
    return {
        "all_close": max(scores) - min(scores) < 1 if long_enough else None,
        "smallest_rate_lags": first_epoch[0] < max(first_epoch) - 3,
        "schedule_changes_little": abs(scores[2] - scores[1]) < 1 if long_enough else None,
        "cosine_settles": last_move(data["cosine"]) < last_move(data["sgd"]),
    }


TEXT = {
    "vi": {
        "caption": "Chọn tốc độ học cho SGD trên tập xác thực, với một seed; sau đó so sánh ba "
        "phương án qua mười epoch với bốn seed mới.",
        "alt": "Độ chính xác trên tập xác thực theo epoch của Adam, SGD và SGD có "
        "tốc độ học giảm theo cosin.",
        "rate": "tốc độ học của SGD",
        "first": "độ chính xác trên tập xác thực, epoch 1",
        "last": "epoch 10",
        "adam": "Adam",
        "sgd": "SGD",
        "cosine": "SGD, tốc độ học giảm theo cosin",
    },
    "en": {
        "caption": "SGD's rate is chosen on the validation split with one seed; then three "
        "methods run for ten epochs on four new seeds.",
        "alt": "Validation accuracy by epoch for Adam, SGD, and SGD with a cosine schedule.",
        "rate": "SGD's learning rate",
        "first": "validation accuracy, epoch 1",
        "last": "epoch 10",
        "adam": "Adam",
        "sgd": "SGD",
        "cosine": "SGD, cosine schedule",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    tried = zip(data["rates"], data["validation"], strict=True)
    rows = [
        [Value(rate, digits=1), percent(curve[0]), percent(curve[-1])] for rate, curve in tried
    ]
    tuning = Table([text["rate"], text["first"], text["last"]], rows)
    methods = {text[name]: data[name] for name in ("adam", "sgd", "cosine")}
    figure, axes = chart(text["alt"])
    plot_seeds(axes, methods, "accuracy", lang)
    legend_above(figure, 3)
    return Result(text["caption"], tuning, figure, comparison_table(methods, lang))


if __name__ == "__main__":
    report(show, summary, claims, measure)
