"""What does one call cost, apart from the work that it does, and what is that cost made of?"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import nn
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


class Add(nn.Module):
    def forward(self, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        return a.add(b)


def ways_to_add(device: torch.device) -> dict[str, Callable[[], object]]:
    """Sixteen additions take no time, so all that is timed is the way of asking for them."""
    x, ones = torch.zeros(16, device=device), torch.ones(16, device=device)
    weight, module = x.clone().requires_grad_(), Add()
    return {
        "no_kernel": lambda: x.dim(),  # only enters PyTorch
        "bare": lambda: x.add_(ones),  # dispatches to a kernel
        "number": lambda: x.add_(1.0),  # first makes a tensor of the number
        "allocating": lambda: x.add(ones),  # allocates its result
        "recorded": lambda: weight.add(ones),  # and writes on the tape
        "module": lambda: module(weight, ones),  # and goes through nn.Module
    }


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    x = torch.zeros(ELEMENTS, device=device)
    splits = {f"{n} calls": partial(add_one_to_each, x.chunk(n)) for n in (CALLS[0], CALLS[-1])}
    for name, work in (splits | ways_to_add(device)).items():  # or your own function
        seconds = Timer("work()", globals={"work": work}).blocked_autorange().median
        print(f"{name:>10} on {device}: {seconds * 1e6:8.2f} µs")


def measure(device: torch.device) -> Data:
    x = torch.zeros(ELEMENTS, device=device)
    splits = {len(pieces): pieces for pieces in map(x.chunk, CALLS)}  # no piece is empty
    rivals = {str(n): partial(add_one_to_each, pieces) for n, pieces in splits.items()}
    return {
        "device": device.type,
        "calls": list(splits),
        "seconds": list(time_rivals(rivals, device).values()),
        "ways": time_rivals(ways_to_add(device), device, samples=21),
    }


def slopes(data: Data) -> list[float]:
    """Seconds that one more call adds, fitted once for each round of readings."""
    return list(np.polyfit(data["calls"], np.array(data["seconds"]), 1)[0])


def summary(data: Data) -> dict[str, Value]:
    return {
        "per_call": duration(slopes(data)),
        "one_call": duration(data["seconds"][0]),
        "most_calls": duration(data["seconds"][-1]),
        "slowdown": ratio(data["seconds"][-1], data["seconds"][0]),
        **{name: duration(readings) for name, readings in data.get("ways", {}).items()},
    }


def claims(data: Data) -> Claims:
    verdicts: Claims = {
        "microseconds": 1e-6 < median(slopes(data)) < 20e-6,
        "splitting_is_slower": median(data["seconds"][-1]) > 100 * median(data["seconds"][0]),
    }
    if "ways" not in data:
        return verdicts
    bare_calls = {
        n: median(np.divide(s, data["ways"]["bare"])) for n, s in data["ways"].items()
    }
    on_cpu = data["device"] == "cpu"  # a GPU kernel takes the number as an argument
    return verdicts | {
        "entering_is_cheap": bare_calls["no_kernel"] < 1 / 4,
        "number_doubles": bare_calls["number"] > 2 if on_cpu else None,
        "layers_add_up": bare_calls["module"] > 2,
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
