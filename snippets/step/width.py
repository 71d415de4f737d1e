"""How does the time of a training step grow with the width of its hidden layer?"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch.utils.benchmark import Timer

from helpers.plots import GREEN, GREY, ORANGE, chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, as_modelled, duration, median, ratio, typical
from shared.step_costs import ASSUMED_LAUNCHES, HIDDEN, paper_costs
from shared.training_step import TrainingStep

CPU_WIDTHS = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096]
GPU_WIDTHS = [2, 16, 64, 256, 1024, 4096, 16_384, 65_536, 262_144]


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for width in [2, 16, 256, 4096]:
        step = TrainingStep(device, hidden=width)
        seconds = Timer("step()", globals={"step": step}).blocked_autorange().median
        print(f"width {width:4} on {device}: {seconds * 1e3:.2f} ms a step")


def measure(device: torch.device) -> Data:
    widths, side = (CPU_WIDTHS, 384) if device.type == "cpu" else (GPU_WIDTHS, 4096)
    rivals: dict[str, Callable[[], object]] = {
        str(width): TrainingStep(device, hidden=width) for width in widths
    }
    # This machine's own constants for the paper model: a small call, and a large product.
    rivals["call"] = partial(torch.zeros(1, device=device).add_, 1.0)
    square = torch.rand(side, side, device=device)
    rivals["product"] = partial(torch.mm, square, square)
    seconds = time_rivals(rivals, device)
    return {"device": device.type, "widths": widths, "side": side, "seconds": seconds}


def product_rates(data: Data) -> list[float]:
    return [2 * data["side"] ** 3 / seconds for seconds in data["seconds"]["product"]]


def paper_overheads(data: Data) -> list[float]:
    return [ASSUMED_LAUNCHES * seconds for seconds in data["seconds"]["call"]]


def seconds_near(data: Data, width: int) -> list[float]:
    return data["seconds"][str(min(data["widths"], key=lambda timed: abs(timed - width)))]


def summary(data: Data) -> dict[str, Value]:
    seconds, widths = data["seconds"], sorted(data["widths"])
    floor, ours = seconds[str(widths[0])], seconds_near(data, HIDDEN)
    return {
        "workload": Value(f"≤ {Value(widths[-1])}"),
        "floor": duration(floor),
        "narrow_growth": ratio(seconds_near(data, 8 * widths[0]), floor),
        "step": duration(ours),
        "floor_share": typical([100 * a / b for a, b in zip(floor, ours, strict=True)], "%"),
        "widest": Value(widths[-1]),
        "widest_step": duration(seconds[str(widths[-1])]),
        "call": duration(seconds["call"]),
        "rate": typical(product_rates(data), "GFLOP/s", 1e-9),
        "paper_floor": as_modelled(duration(paper_overheads(data))),
        "floor_gap": ratio(floor, paper_overheads(data)),
    }


def claims(data: Data) -> Claims:
    times = {width: median(data["seconds"][str(width)]) for width in data["widths"]}
    floor, (*_, wide, widest) = times[min(times)], sorted(times)
    on_gpu = data["device"] == "cuda"
    growth = median(
        np.divide(seconds_near(data, 8 * min(times)), seconds_near(data, 0)).tolist()
    )
    return {
        "flat_at_first": growth < 1.5,
        "grows_later": times[widest] / times[wide] > (widest / wide) ** 0.5,
        "floor_above_paper": floor > 3 * median(paper_overheads(data)),
        "gpu_still_flat": median(seconds_near(data, 1024)) < 1.25 * floor if on_gpu else None,
    }


TEXT = {
    "vi": {
        "caption": "Thời gian một bước theo độ rộng tầng ẩn, bên cạnh hai số hạng của ước "
        "lượng trên giấy. Hai số hạng này được tính theo các thông số của chính máy này.",
        "alt": "Thời gian một bước lúc đầu gần như không đổi, sau đó tăng theo độ rộng tầng "
        "ẩn.",
        "width": "độ rộng tầng ẩn",
        "time": "thời gian một bước (µs)",
        "measured": "đo được",
        "overhead": "trên giấy: phụ trội",
        "compute": "trên giấy: tính toán",
    },
    "en": {
        "caption": "The time of a step against hidden width, beside two terms of the paper "
        "model worked out with this machine's own constants.",
        "alt": "The time of a step is flat at first, then grows with the hidden width.",
        "width": "hidden width",
        "time": "time of a step (µs)",
        "measured": "measured",
        "overhead": "paper: overhead",
        "compute": "paper: computing",
    },
}


def show(data: Data, lang: str) -> Result:
    text, widths = TEXT[lang], data["widths"]
    figure, axes = chart(text["alt"], 3.4)
    samples = [data["seconds"][str(width)] for width in widths]
    plot_samples(axes, widths, samples, scale=1e6, label=text["measured"])
    rate, overhead = median(product_rates(data)), 1e6 * median(paper_overheads(data))
    compute = [1e6 * paper_costs(hidden=width)["total"][0] / rate for width in widths]
    axes.plot(widths, compute, "--", color=ORANGE, label=text["compute"])
    axes.axhline(overhead, linestyle=":", color=GREEN, label=text["overhead"])
    axes.axvline(HIDDEN, color=GREY, linewidth=0.8)
    logarithmic(axes)
    axes.set(xlabel=text["width"], ylabel=text["time"])
    axes.set_ylim(bottom=overhead / 5)
    legend_above(figure)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
