"""What happens to training when gradients are never cleared, or cleared too late?"""

from functools import partial

import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from helpers.plots import chart, legend_above
from helpers.report import Result, report
from helpers.values import Claims, Data, Value
from shared.comparisons import (
    Splits,
    comparison_splits,
    comparison_table,
    fit,
    mean_curve,
    mean_score,
    over_seeds,
    percent,
    plot_seeds,
    scores_on_test,
    split_sizes,
    verdict,
)
from shared.made_up_digits import made_up_digits
from shared.mnist_network import make_model

LEARNING_RATE = 1e-3


def epoch_clearing(
    place: str, model: nn.Module, optimizer: Optimizer, images: Tensor, labels: Tensor
) -> float:
    model.train()
    total = torch.zeros((), device=images.device)
    for batch in torch.randperm(len(images), device=images.device).split(64):
        if place == "before_forward":
            optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images[batch]), labels[batch])
        loss.backward()
        if place == "before_step":
            optimizer.zero_grad()  # wipes the gradient that step() was about to use
        optimizer.step()
        total += loss.detach() * len(batch)
    return total.item() / len(images)


def trial(place: str, splits: Splits) -> Data:
    model = make_model().to(splits.train.images.device)
    optimizer = Adam(model.parameters(), lr=LEARNING_RATE)
    return fit(model, optimizer, splits, epochs=3, loop=partial(epoch_clearing, place))


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for place in ("before_forward", "nowhere", "before_step"):
        torch.manual_seed(0)
        # Your model and data here.
        model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10)).to(device)
        data = made_up_digits(2000, device)
        optimizer = Adam(model.parameters(), lr=LEARNING_RATE)
        losses = [epoch_clearing(place, model, optimizer, *data) for _ in range(4)]
        print(f"{place:14} loss by epoch:", *(f"{loss:.2f}" for loss in losses))


def measure(device: torch.device) -> Data:
    splits = comparison_splits(device)
    places = ["before_forward", "nowhere", "before_step"]
    runs = {place: over_seeds(partial(trial, place, splits)) for place in places}
    return split_sizes(splits) | runs


def summary(data: Data) -> dict[str, Value]:
    return {
        "correct": percent(mean_score(data["before_forward"])),
        "never": percent(mean_score(data["nowhere"])),
        "too_late": percent(mean_score(data["before_step"])),
        "flat_loss": Value(mean_curve(data["before_step"], "train_loss")[-1]),
    }


def claims(data: Data) -> Claims:
    correct, never = scores_on_test(data["before_forward"]), scores_on_test(data["nowhere"])
    flat = mean_curve(data["before_step"], "train_loss")
    return {
        "never_is_worse": verdict(never, correct) == "worse",
        "never_still_learns": mean_score(data["nowhere"]) > 30,
        "too_late_learns_nothing": all(abs(loss - 2.303) < 0.05 for loss in flat),
    }


TEXT = {
    "vi": {
        "caption": "Ba vị trí của `zero_grad`. Mỗi đường biểu diễn trung bình của bốn seed; "
        "dải màu trải từ lần chạy thấp nhất tới lần chạy cao nhất.",
        "alt": "Mất mát huấn luyện và độ chính xác với ba vị trí của zero_grad.",
        "before_forward": "trước lượt xuôi",
        "nowhere": "không gọi",
        "before_step": "ngay trước step",
    },
    "en": {
        "caption": "Three places for `zero_grad`. A line is the mean of four seeds; its band "
        "runs from the lowest run to the highest.",
        "alt": "Training loss and validation accuracy for three places of zero_grad.",
        "before_forward": "before forward",
        "nowhere": "nowhere",
        "before_step": "just before step",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    methods = {text[name]: data[name] for name in ("before_forward", "nowhere", "before_step")}
    figure, (top, bottom) = chart(text["alt"], 4.8, nrows=2, sharex=True)
    plot_seeds(top, methods, "train_loss", lang)
    plot_seeds(bottom, methods, "accuracy", lang)
    legend_above(figure, 3)
    return Result(text["caption"], figure, comparison_table(methods, lang))


if __name__ == "__main__":
    report(show, summary, claims, measure)
