"""What does one call of `add_(1.0)` cost, apart from the work that it does?"""

from functools import partial

import numpy as np
import torch
from torch.utils.benchmark import Timer

from helpers.plots import GREY, chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio

ELEMENTS = 2**16
CALLS = [1, 4, 16, 64, 256, 1024, 2048, 4096]


def add_one_to_each(pieces: tuple[torch.Tensor, ...]) -> None:
    """The same additions however the tensor was cut: only the number of calls changes."""
    for piece in pieces:
        piece.add_(1.0)


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    x = torch.zeros(ELEMENTS, device=device)
    for calls in [1, 64, 4096]:
        names = {"work": add_one_to_each, "pieces": x.chunk(calls)}  # or your own function
        seconds = Timer("work(pieces)", globals=names).blocked_autorange().median
        print(f"{calls:4} calls on {device}: {seconds * 1e6:8.1f} µs")


def measure(device: torch.device) -> Data:
    x = torch.zeros(ELEMENTS, device=device)
    rivals = {str(calls): partial(add_one_to_each, x.chunk(calls)) for calls in CALLS}
    readings = time_rivals(rivals, device)
    return {"calls": CALLS, "seconds": [readings[str(calls)] for calls in CALLS]}


def slopes(data: Data) -> list[float]:
    """Seconds that one more call adds, fitted once for each round of readings."""
    return list(np.polyfit(data["calls"], np.array(data["seconds"]), 1)[0])


def summary(data: Data) -> dict[str, Value]:
    return {
        "per_call": duration(slopes(data)),
        "one_call": duration(data["seconds"][0]),
        "most_calls": duration(data["seconds"][-1]),
        "slowdown": ratio(data["seconds"][-1], data["seconds"][0]),
    }


def claims(data: Data) -> Claims:
    return {
        "microseconds": 1e-6 < median(slopes(data)) < 20e-6,
        "splitting_is_slower": median(data["seconds"][-1]) > 100 * median(data["seconds"][0]),
    }


TEXT = {
    "vi": {
        "caption": "Tổng số phép cộng không đổi, nhưng được chia ra thành ngày càng nhiều lần "
        "gọi.",
        "alt": "Tổng thời gian theo số lần gọi, trên hai trục logarit.",
        "calls": "số lần gọi",
        "time": "tổng thời gian (µs)",
        "measured": "đo được",
        "fit": "số lần gọi × chi phí mỗi lần",
    },
    "en": {
        "caption": "The same additions, split over more and more calls.",
        "alt": "Total time against the number of calls, on logarithmic axes.",
        "calls": "calls",
        "time": "total time (µs)",
        "measured": "measured",
        "fit": "calls × cost of a call",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    plot_samples(axes, data["calls"], data["seconds"], scale=1e6, label=text["measured"])
    overhead = np.array(data["calls"]) * median(slopes(data)) * 1e6
    axes.plot(data["calls"], overhead, "--", color=GREY, label=text["fit"])
    logarithmic(axes)
    axes.set(xlabel=text["calls"], ylabel=text["time"])
    legend_above(figure)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
