"""A transpose is free as a view: what does it cost to make it real?"""

from collections.abc import Callable
from functools import partial

import torch
from torch.utils.benchmark import Timer

from helpers.plots import chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, byte_size, duration, median, ratio

SIDES = [64, 256, 1024, 2048]
GPU_SIDES = [64, 256, 1024, 4096, 8192]


def plain_copy(source: torch.Tensor, target: torch.Tensor) -> None:
    target.copy_(source)


def transposing_copy(source: torch.Tensor, target: torch.Tensor) -> None:
    """What source.T.contiguous() does, without the allocation."""
    target.copy_(source.T)


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    source, target = torch.rand(2, SIDES[-1], SIDES[-1], device=device)
    for copy in (plain_copy, transposing_copy):
        names = {"copy": copy, "source": source, "target": target}
        seconds = Timer("copy(source, target)", globals=names).blocked_autorange().median
        print(f"{copy.__name__} of {source.nbytes / 1e6:.1f} MB: {seconds * 1e3:.2f} ms")


def measure(device: torch.device) -> Data:
    sides = SIDES if device.type == "cpu" else GPU_SIDES
    data: Data = {"device": device.type, "sides": sides, "view": [], "plain": [], "turned": []}
    for side in sides:
        source = torch.rand(side, side, device=device)
        target = torch.empty_like(source)
        transposing_copy(source, target)
        assert target.is_contiguous() and torch.equal(target, source.T)
        rivals: dict[str, Callable[[], object]] = {
            "view": partial(torch.t, source),
            "plain": partial(plain_copy, source, target),
            "turned": partial(transposing_copy, source, target),
        }
        for name, seconds in time_rivals(rivals, device, samples=7).items():
            data[name].append(seconds)
    return data


def summary(data: Data) -> dict[str, Value]:
    side = data["sides"][-1]
    return {
        "workload": Value(f"≤ {side} × {side}"),
        "side": Value(side),
        "size": byte_size(4 * side**2),
        "view": duration(data["view"][-1]),
        "plain": duration(data["plain"][-1]),
        "transposing": duration(data["turned"][-1]),
        "slowdown": ratio(data["turned"][-1], data["plain"][-1]),
        "cached_slowdown": ratio(data["turned"][1], data["plain"][1]),
    }


def claims(data: Data) -> Claims:
    return {
        "view_is_flat": min(data["view"][-1]) < 2.5 * min(data["view"][0]),
        "order_matters": median(data["turned"][-1]) > 2 * median(data["plain"][-1]),
    }


TEXT = {
    "vi": {
        "caption": "Chuyển vị một ma trận vuông `float32`: chỉ tạo view, hay chép thật.",
        "alt": "Thời gian tạo view, chép thường và chép chuyển vị, theo độ dài cạnh của ma "
        "trận.",
        "side": "độ dài cạnh của ma trận",
        "time": "thời gian (µs)",
        "view": "view",
        "plain": "chép thường",
        "turned": "chép chuyển vị",
    },
    "en": {
        "caption": "Transposing a square `float32` matrix: as a view, and as a real copy.",
        "alt": "Time of a view, a plain copy and a transposing copy against the matrix's side.",
        "side": "side of the matrix",
        "time": "time (µs)",
        "view": "view",
        "plain": "plain copy",
        "turned": "transposing copy",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    for name in ("view", "plain", "turned"):
        plot_samples(axes, data["sides"], data[name], scale=1e6, label=text[name])
    logarithmic(axes)
    axes.set(xlabel=text["side"], ylabel=text["time"])
    axes.set_xticks(data["sides"], map(str, data["sides"]))
    axes.set_xticks([], minor=True)
    legend_above(figure, 3)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
