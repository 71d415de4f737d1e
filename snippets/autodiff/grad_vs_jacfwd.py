"""Which mode is faster as a function gains inputs, and as it gains outputs?"""

from collections.abc import Callable
from functools import partial

import torch
from torch.func import grad, jacfwd, jacrev
from torch.utils.benchmark import Timer

from helpers.plots import chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio

SIZES = [4, 16, 64, 256, 1024, 2048]
GPU_SIZES = [4, 32, 256, 2048, 16384]


def many_to_one(x: torch.Tensor) -> torch.Tensor:
    """Shaped like a loss: n inputs, one output."""
    return (x.sin() * x).tanh().sum()


def one_to_many(t: torch.Tensor, rates: torch.Tensor) -> torch.Tensor:
    """Shaped like a simulation with one knob: one input, n outputs."""
    x = t * rates
    return (x.sin() * x).tanh()


def time_modes(
    forward: Callable[[], torch.Tensor],
    reverse: Callable[[], torch.Tensor],
    device: torch.device,
) -> dict[str, list[float]]:
    torch.testing.assert_close(forward(), reverse(), rtol=1e-3, atol=1e-4)
    rivals = {"forward": forward, "reverse": reverse}
    return time_rivals(rivals, device, samples=7, sample_seconds=0.002)


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for n in (SIZES[0], SIZES[-1]):
        for mode in (grad, jacfwd):  # reverse, then forward
            names = {"derivative": mode(many_to_one), "x": torch.rand(n, device=device)}
            seconds = Timer("derivative(x)", globals=names).blocked_autorange().median
            print(f"{n:5} inputs, {mode.__name__:6} on {device}: {seconds * 1e3:6.2f} ms")


def measure(device: torch.device) -> Data:
    sizes = GPU_SIZES if device.type == "cuda" else SIZES
    data: Data = {"device": device.type, "sizes": sizes, "inputs": [], "outputs": []}
    for n in sizes:
        x, t = torch.rand(n, device=device), torch.ones((), device=device)
        narrow = partial(jacfwd(many_to_one), x), partial(grad(many_to_one), x)
        wide = partial(jacfwd(one_to_many), t, x), partial(jacrev(one_to_many), t, x)
        data["inputs"].append(time_modes(*narrow, device))
        data["outputs"].append(time_modes(*wide, device))
    return data


def summary(data: Data) -> dict[str, Value]:
    few, inputs, outputs = data["inputs"][0], data["inputs"][-1], data["outputs"][-1]
    return {
        "workload": Value(f"≤ {Value(data['sizes'][-1])}"),
        "largest": Value(data["sizes"][-1]),
        "grad": duration(inputs["reverse"]),
        "jacfwd": duration(inputs["forward"]),
        "few_inputs": ratio(few["forward"], few["reverse"]),
        "many_inputs": ratio(inputs["forward"], inputs["reverse"]),
        "many_outputs": ratio(outputs["reverse"], outputs["forward"]),
    }


def forward_over_reverse(readings: Data) -> float:
    return median(readings["forward"]) / median(readings["reverse"])


def claims(data: Data) -> Claims:
    few, many = (forward_over_reverse(data["inputs"][i]) for i in (0, -1))
    smallest, largest = (min(data["inputs"][i]["reverse"]) for i in (0, -1))
    return {
        "grad_is_overhead": largest < 3 * smallest,
        "reverse_wins_on_inputs": many > 4,
        "gap_grows": many > 2 * few,
        "forward_wins_on_outputs": forward_over_reverse(data["outputs"][-1]) < 1 / 2,
    }


TEXT = {
    "vi": {
        "caption": "Thời gian để tính toàn bộ ma trận Jacobi. Chế độ xuôi là `jacfwd`; chế độ "
        "ngược là `grad` ở hình trên và `jacrev` ở hình dưới.",
        "alt": "Chế độ xuôi chậm dần khi thêm đầu vào; chế độ ngược chậm dần khi thêm đầu ra.",
        "inputs": "số đầu vào (một đầu ra)",
        "outputs": "số đầu ra (một đầu vào)",
        "forward": "chế độ xuôi",
        "reverse": "chế độ ngược",
        "time": "thời gian (ms)",
    },
    "en": {
        "caption": "The time to compute a whole Jacobian. Forward mode is `jacfwd`; reverse "
        "mode is `grad` in the upper panel and `jacrev` in the lower.",
        "alt": "Forward mode slows as inputs are added, and reverse mode as outputs are.",
        "inputs": "inputs (one output)",
        "outputs": "outputs (one input)",
        "forward": "forward mode",
        "reverse": "reverse mode",
        "time": "time (ms)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, panels = chart(text["alt"], 4.6, nrows=2, sharey=True)
    for axes, growing in zip(panels, ("inputs", "outputs"), strict=True):
        for mode, marker in [("forward", "o"), ("reverse", "s")]:
            samples = [readings[mode] for readings in data[growing]]
            plot_samples(axes, data["sizes"], samples, 1e3, label=text[mode], marker=marker)
        logarithmic(axes)
        axes.set(xlabel=text[growing], ylabel=text["time"])
    legend_above(figure)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
