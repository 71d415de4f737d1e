"""Can one epoch with a rising learning rate tell us which rate to train with?"""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from helpers.plots import BLUE, GREEN, GREY, RED, chart, legend_above, logarithmic
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value
from shared.comparisons import (
    comparison_splits,
    comparison_table,
    fit_with_adam,
    mean_curve,
    mean_score,
    over_seeds,
    percent,
    split_sizes,
    verdict,
)
from shared.mnist_network import make_model, train_step
from shared.read_mnist import read_mnist


def sweep(model: nn.Module, images: Tensor, labels: Tensor) -> tuple[list[float], list[float]]:
    """One epoch, with the rate multiplied by the same factor after every batch."""
    batches = torch.randperm(len(images), device=images.device).split(64)
    rates = np.geomspace(1e-7, 1, len(batches)).tolist()
    optimizer = torch.optim.Adam(model.parameters())
    losses = []
    for rate, batch in zip(rates, batches, strict=True):
        optimizer.param_groups[0]["lr"] = rate
        losses.append(train_step(model, optimizer, images[batch], labels[batch]).item())
    return rates, losses


def smoothed(losses: list[float]) -> list[float]:
    """One batch's loss is noisy: take the median of it and two neighbours on each side."""
    return [float(np.median(losses[max(0, i - 2) : i + 3])) for i in range(len(losses))]


def rate_at_bottom(rates: list[float], losses: list[float]) -> float:
    return rates[int(np.argmin(smoothed(losses)))]


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    images, labels = (t[:9600].to(device) for t in read_mnist("train"))
    torch.manual_seed(0)
    rates, losses = sweep(make_model().to(device), images, labels)
    for rate, loss in list(zip(rates, smoothed(losses), strict=True))[:: len(rates) // 14]:
        print(f"rate {rate:.0e}: loss {loss:.2f}")
    print(f"the bottom is at {rate_at_bottom(rates, losses):.1e}")


def measure(device: torch.device) -> Data:
    splits = comparison_splits(device)
    with cpu_threads(1):
        rates, losses = sweep(make_model().to(device), *splits.train)
    bottom = rate_at_bottom(rates, losses)
    candidates = {"default": 1e-3, "tenth": bottom / 10, "bottom": bottom, "past": bottom * 10}
    runs = {
        name: over_seeds(partial(fit_with_adam, make_model, splits, epochs=2, rate=rate))
        for name, rate in candidates.items()
    }
    swept = {"rates": rates, "losses": losses, "candidates": candidates}
    return split_sizes(splits) | swept | runs


def validation_score(data: Data, name: str) -> float:
    return mean_curve(data[name], "accuracy")[-1]


def chosen_candidate(data: Data) -> str:
    """The best of the finder's three rates, by validation accuracy alone."""
    return max(["tenth", "bottom", "past"], key=partial(validation_score, data))


def summary(data: Data) -> dict[str, Value]:
    chosen = chosen_candidate(data)
    return {
        "steps": Value(len(data["rates"])),
        "bottom": Value(data["candidates"]["bottom"], digits=2),
        "chosen": Value(data["candidates"][chosen], digits=2),
        "chosen_accuracy": percent(mean_score(data[chosen])),
        "default_accuracy": percent(mean_score(data["default"])),
    }


def claims(data: Data) -> Claims:
    curve = smoothed(data["losses"])
    slow = [loss for rate, loss in zip(data["rates"], curve, strict=True) if rate < 1e-5]
    chosen = chosen_candidate(data)
    past, best = ([run["accuracy"][-1] for run in data[name]] for name in ("past", chosen))
    beyond = curve[int(np.argmin(curve)) :]
    return {
        "three_regions": min(slow) > 2.2 and min(curve) < 2.15 and max(beyond) > 3,
        "past_is_worse": verdict(past, best) == "worse",
        "default_is_close": abs(mean_score(data[chosen]) - mean_score(data["default"])) < 3,
    }


TEXT = {
    "vi": {
        "caption": "Ta dò tốc độ học trong một epoch, rồi huấn luyện lại hai epoch với bốn "
        "seed. Ta chọn tốc độ học trên tập xác thực, rồi so nó với giá trị mặc định trên "
        "tập kiểm tra.",
        "alt": "Khi tốc độ học tăng, mất mát lúc đầu gần như không đổi, sau đó giảm rồi vọt "
        "lên.",
        "rate": "tốc độ học",
        "loss": "mất mát",
        "batch": "từng batch",
        "smooth": "đã làm trơn",
        "candidate": "ứng viên",
        "validation": "độ chính xác trên tập xác thực",
        "range": "thấp nhất – cao nhất",
        "tenth": "đáy ÷ 10",
        "bottom": "đáy",
        "past": "đáy × 10",
        "default": "mặc định, 0.001",
        "chosen": "được chọn",
    },
    "en": {
        "caption": "One epoch of the finder, then two epochs of retraining with four seeds: "
        "chosen on the validation split, compared with the default on the test split.",
        "alt": "The loss is flat, falls, then shoots up as the learning rate grows.",
        "rate": "learning rate",
        "loss": "loss",
        "batch": "each batch",
        "smooth": "smoothed",
        "candidate": "candidate",
        "validation": "validation accuracy",
        "range": "lowest – highest",
        "tenth": "bottom ÷ 10",
        "bottom": "bottom",
        "past": "bottom × 10",
        "default": "default, 0.001",
        "chosen": "chosen",
    },
}


def candidates_table(data: Data, text: dict[str, str]) -> Table:
    rows: list[list[Value | str]] = []
    for name in ("tenth", "bottom", "past"):
        scores = [run["accuracy"][-1] for run in data[name]]
        rate = Value(data["candidates"][name], digits=2)
        extremes = f"{percent(min(scores))} – {percent(max(scores))}"
        rows.append([text[name], rate, percent(validation_score(data, name)), extremes])
    return Table([text[name] for name in ("candidate", "rate", "validation", "range")], rows)


def show(data: Data, lang: str) -> Result:
    text, rates = TEXT[lang], data["candidates"]
    figure, axes = chart(text["alt"], 3.3)
    axes.plot(data["rates"], data["losses"], ".", color=GREY, label=text["batch"])
    axes.plot(data["rates"], smoothed(data["losses"]), color=BLUE, label=text["smooth"])
    axes.axvline(rates["tenth"], linestyle="--", color=GREEN, label=text["tenth"])
    axes.axvline(rates["bottom"], linestyle=":", color=RED, label=text["bottom"])
    logarithmic(axes, "x")
    axes.set(ylim=(0, 4), xlabel=text["rate"], ylabel=text["loss"])
    legend_above(figure)
    chosen = chosen_candidate(data)
    label = f"{text['chosen']}, {Value(rates[chosen], digits=2)}"
    final = comparison_table({text["default"]: data["default"], label: data[chosen]}, lang)
    return Result(text["caption"], figure, candidates_table(data, text), final)


if __name__ == "__main__":
    report(show, summary, claims, measure)
