"""Compare ways of training over several seeds, and say when they tie."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from matplotlib.axes import Axes
from torch import nn
from torch.optim import Adam, Optimizer
from torch.optim.lr_scheduler import LRScheduler

from helpers.images import Split, load_images
from helpers.report import Table
from helpers.timing import cpu_threads
from helpers.values import Data, Value
from shared.mnist_network import evaluate, learning_curves, train_epoch


def verdict(scores: Sequence[float], baseline: Sequence[float]) -> str:
    """A method wins only if its worst run beats the other's best."""
    if min(scores) > max(baseline):
        return "better"
    return "worse" if max(scores) < min(baseline) else "tie"


class Splits(NamedTuple):
    train: Split
    validation: Split
    test: Split


def comparison_splits(device: torch.device) -> Splits:
    """Half the training images, 12 000 at most, with a fifth held out to choose settings."""
    train, test = load_images("mnist", device)
    count = min(12_000, len(train.labels) // 2)
    cut = count * 4 // 5
    return Splits(
        Split(train.images[:cut], train.labels[:cut]),
        Split(train.images[cut:count], train.labels[cut:count]),
        test,
    )


def fit(
    model: nn.Module,
    optimizer: Optimizer,
    splits: Splits,
    epochs: int,
    schedule: LRScheduler | None = None,
    loop: Callable[..., float] = train_epoch,
) -> Data:
    """Learning curves on the validation split; the test split is read once, at the end."""

    def one_epoch() -> float:
        loss = loop(model, optimizer, *splits.train)
        if schedule:
            schedule.step()
        return loss

    curves = learning_curves(model, one_epoch, splits.validation, epochs)
    return curves | {"test": evaluate(model, *splits.test)[1]}


def fit_with_adam(
    build: Callable[[], nn.Module], splits: Splits, epochs: int, rate: float = 1e-3
) -> Data:
    model = build().to(splits.train.images.device)
    return fit(model, Adam(model.parameters(), lr=rate), splits, epochs)


def over_seeds(trial: Callable[[], Data], seeds: range = range(4)) -> list[Data]:
    runs = []
    with cpu_threads(1):
        for seed in seeds:
            torch.manual_seed(seed)  # first weights, order of batches, dropout masks
            runs.append(trial())
    return runs


def split_sizes(splits: Splits) -> Data:
    sizes = {f"{name}_images": len(split.labels) for name, split in splits._asdict().items()}
    return sizes | {"device": splits.train.images.device.type}


def scores_on_test(runs: Sequence[Data]) -> list[float]:
    return [run["test"] for run in runs]


def mean_curve(runs: Sequence[Data], name: str) -> list[float]:
    return np.mean([run[name] for run in runs], axis=0).tolist()


def mean_score(runs: Sequence[Data]) -> float:
    return float(np.mean(scores_on_test(runs)))


def percent(number: float) -> Value:
    return Value(float(number), "%", digits=3 if number >= 9.95 else 2)


COMPARISON_TEXT = {
    "vi": {
        "method": "phương án",
        "mean": "độ chính xác trên tập kiểm tra",
        "range": "thấp nhất – cao nhất",
        "verdict": "so với dòng đầu",
        "better": "tốt hơn",
        "worse": "kém hơn",
        "tie": "hoà",
        "accuracy": "độ chính xác trên\ntập xác thực (%)",
        "train_loss": "mất mát huấn luyện",
    },
    "en": {
        "method": "method",
        "mean": "test accuracy",
        "range": "lowest – highest",
        "verdict": "against the first row",
        "better": "better",
        "worse": "worse",
        "tie": "tie",
        "accuracy": "validation accuracy (%)",
        "train_loss": "training loss",
    },
}


def comparison_table(methods: Mapping[str, Sequence[Data]], lang: str) -> Table:
    """The mean and range of each method's test accuracy, judged against the first method."""
    text = COMPARISON_TEXT[lang]
    baseline = scores_on_test(next(iter(methods.values())))
    rows: list[list[Value | str | None]] = []
    for label, runs in methods.items():
        scores = scores_on_test(runs)
        extremes = f"{percent(min(scores))} – {percent(max(scores))}"
        outcome = text[verdict(scores, baseline)] if rows else None
        rows.append([label, percent(mean_score(runs)), extremes, outcome])
    return Table([text[name] for name in ("method", "mean", "range", "verdict")], rows)


def plot_seeds(axes: Axes, methods: Mapping[str, Sequence[Data]], name: str, lang: str) -> None:
    """Each method's mean over the seeds, in a band from the lowest run to the highest."""
    for (label, runs), marker in zip(methods.items(), "os^D", strict=False):
        curves = np.array([run[name] for run in runs])
        epochs = range(1, curves.shape[1] + 1)
        (line,) = axes.plot(epochs, curves.mean(axis=0), marker=marker, label=label)
        low, high = curves.min(axis=0), curves.max(axis=0)
        axes.fill_between(epochs, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set(xlabel="epoch", xticks=epochs, ylabel=COMPARISON_TEXT[lang][name])
    axes.label_outer()
