"""What is the cost of a call made of?"""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.utils.benchmark import Timer

from helpers.plots import BLUE, GREY, ORANGE, chart
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio
from shared.time_bars import plot_microseconds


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
    for name, call in ways_to_add(device).items():
        seconds = Timer("call()", globals={"call": call}).blocked_autorange().median
        print(f"{name:10} on {device}: {seconds * 1e6:5.2f} µs")


def measure(device: torch.device) -> Data:
    return {
        "device": device.type,
        "seconds": time_rivals(ways_to_add(device), device, samples=21),
    }


def summary(data: Data) -> dict[str, Value]:
    seconds = data["seconds"]
    return {
        **{name: duration(readings) for name, readings in seconds.items()},
        "number_factor": ratio(seconds["number"], seconds["bare"]),
        "module_factor": ratio(seconds["module"], seconds["bare"]),
    }


def claims(data: Data) -> Claims:
    def in_bare_calls(name: str) -> float:
        return median(np.divide(data["seconds"][name], data["seconds"]["bare"]))

    on_cpu = data["device"] == "cpu"  # a GPU kernel takes the number as an argument
    return {
        "entering_is_cheap": in_bare_calls("no_kernel") < 1 / 4,
        "number_doubles": in_bare_calls("number") > 2 if on_cpu else None,
        "layers_add_up": in_bare_calls("module") > 2,
    }


TEXT = {
    "vi": {
        "caption": "Một lời gọi không chạy kernel nào, và năm cách gọi cùng một phép cộng "
        "trên 16 số.",
        "alt": "Sáu thanh ngang, mỗi thanh là thời gian của một cách gọi.",
        "time": "thời gian một lần gọi (µs)",
        "no_kernel": "không chạy kernel",
        "bare": "lời gọi tối giản",
        "number": "tối giản, với số Python",
        "allocating": "có cấp phát kết quả",
        "recorded": "… và ghi lên băng",
        "module": "… và qua nn.Module",
    },
    "en": {
        "caption": "A call that runs no kernel, and five ways to ask for one addition "
        "of 16 numbers.",
        "alt": "Six bars, each the time of one way of calling.",
        "time": "time of a call (µs)",
        "no_kernel": "no kernel",
        "bare": "bare call",
        "number": "bare, with a Python number",
        "allocating": "allocating its result",
        "recorded": "… and on the tape",
        "module": "… and through nn.Module",
    },
}


def show(data: Data, lang: str) -> Result:
    text, seconds = TEXT[lang], data["seconds"]
    figure, axes = chart(text["alt"], 2.6)
    colors = [{"no_kernel": GREY, "number": ORANGE}.get(name, BLUE) for name in seconds]
    plot_microseconds(axes, {text[name]: seconds[name] for name in seconds}, colors)
    axes.set(xlabel=text["time"])
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
