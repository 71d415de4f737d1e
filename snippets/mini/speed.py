"""How much faster than pure Python is PyTorch, on the very same training step?"""

from collections.abc import Callable
from functools import partial
from itertools import cycle

import torch
from torch import nn
from torch.utils.benchmark import Timer

from helpers.plots import BLUE, ORANGE, chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio
from mini.framework import Adam, Linear, Module, circle_points, mini_network, mini_step
from mini.port import torch_network, torch_step

WIDTHS = [4, 16, 64, 128]
BATCHES = [2, 16, 64]


def copy_weights(source: Module, target: nn.Module) -> None:
    """Both frameworks list the same numbers in the same order."""
    numbers = [v for p in source.parameters() for v in p.value]
    flat = torch.tensor(numbers, dtype=next(target.parameters()).dtype)
    nn.utils.vector_to_parameters(flat, target.parameters())


def twin_steps(
    width: int, batch: int, p: float, device: torch.device
) -> tuple[Callable[[], float], Callable[[], torch.Tensor]]:
    """One training step in each framework, from the same weights on the same batch."""
    mini, twin = mini_network(width, p), torch_network(width, p)
    copy_weights(mini, twin)
    twin.to(device)
    x, y = circle_points(batch)
    tensors = torch.tensor(x, device=device), torch.tensor(y, device=device)
    return (
        partial(mini_step, mini, Adam(mini.parameters(), 1e-3), x, y),
        partial(torch_step, twin, torch.optim.Adam(twin.parameters(), 1e-3), *tensors),
    )


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for width, batch in [(2, 1), (16, 16), (128, 64)]:  # one linear layer, forward and backward
        x = torch.rand(batch, width, device=device, requires_grad=True)
        ours, theirs = Linear(width, width), nn.Linear(width, width).to(device)
        names = {"ours": ours, "rows": x.tolist(), "theirs": theirs, "x": x}
        mini, fast = (
            Timer(work, globals=names).blocked_autorange().median * 1e6
            for work in ("ours.backward(ours.forward(rows))", "theirs(x).backward(x)")
        )
        print(f"width {width}, batch {batch}: mini {mini:.0f} µs, PyTorch {fast:.0f} µs")


def measure(device: torch.device) -> Data:
    # Without dropout, whose random numbers differ, the two must take the same steps.
    in_python, in_torch = twin_steps(16, 64, 0.0, device)
    gap = max(abs(in_python() - in_torch().item()) for _ in range(10))
    assert gap < 1e-3, f"the two losses differ by {gap}"
    rows = []
    for width in WIDTHS:
        for batch in BATCHES:
            in_python, in_torch = twin_steps(width, batch, 0.1, device)
            readings = time_rivals({"mini": in_python, "torch": in_torch}, device, samples=5)
            rows.append({"width": width, "batch": batch, **readings})
    return {"device": device.type, "gap": gap, "rows": rows}


def multiply_adds(row: Data) -> int:
    """Three matrix products a linear layer: its output, and two gradients."""
    return 3 * row["batch"] * (2 * row["width"] ** 2 + 4 * row["width"])


def batch_growth(data: Data) -> tuple[list[float], list[float]]:
    """The mini framework's times at the greatest width: largest batch, then smallest."""
    widest = [row["mini"] for row in data["rows"] if row["width"] == data["rows"][-1]["width"]]
    return widest[-1], widest[0]


def summary(data: Data) -> dict[str, Value]:
    small, large = data["rows"][0], data["rows"][-1]
    return {
        "gap": Value(data["gap"], digits=1),
        "small_work": Value(multiply_adds(small), modelled=True),
        "large_work": Value(multiply_adds(large), modelled=True),
        "small_ratio": ratio(small["mini"], small["torch"]),
        "large_ratio": ratio(large["mini"], large["torch"]),
        "small_mini": duration(small["mini"]),
        "large_mini": duration(large["mini"]),
        "small_torch": duration(small["torch"]),
        "large_torch": duration(large["torch"]),
        "batch_growth": ratio(*batch_growth(data)),
        "per_multiply_add": duration([s / multiply_adds(large) for s in large["mini"]]),
    }


def claims(data: Data) -> Claims:
    small, large = data["rows"][0], data["rows"][-1]
    growth = {name: median(large[name]) / median(small[name]) for name in ("mini", "torch")}
    most, fewest = map(median, batch_growth(data))
    return {
        "grows_less_than_batch": most < 16 * fewest,
        "python_wins_when_tiny": median(small["mini"]) < median(small["torch"]),
        "torch_wins_when_large": median(large["mini"]) > 20 * median(large["torch"]),
        "torch_grows_far_less": growth["mini"] > 50 * growth["torch"],
    }


TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện trong hai framework. Bảng ghi thời gian của framework "
        "mini chia cho thời gian của PyTorch: tỷ số dưới 1 nghĩa là Python thuần nhanh hơn.",
        "alt": "Thời gian một bước trong framework mini và trong PyTorch, theo độ rộng của "
        "mạng.",
        "time": "thời gian một bước (ms)",
        "width": "Độ rộng",
    },
    "en": {
        "caption": "One training step in both frameworks. The table divides the mini "
        "framework's time by PyTorch's: below 1×, pure Python wins.",
        "alt": "Time of a step against the width, for the mini framework and PyTorch.",
        "time": "time of a step (ms)",
        "width": "Width",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"], 3.7)
    widths, sizes = (sorted({row[key] for row in data["rows"]}) for key in ("width", "batch"))
    rivals = [("mini", "mini", BLUE), ("torch", f"PyTorch ({data['device']})", ORANGE)]
    for name, label, color in rivals:
        for size, dashes in zip(sizes, cycle([":", "--", "-"])):
            readings = [row[name] for row in data["rows"] if row["batch"] == size]
            style = {"color": color, "linestyle": dashes, "label": f"{label}, batch {size}"}
            plot_samples(axes, widths, readings, 1e3, **style)
    logarithmic(axes)
    axes.set(xlabel=text["width"].lower(), ylabel=text["time"])
    axes.set_xticks(widths, map(str, widths))
    legend_above(figure)
    lines: dict[int, list[Value]] = {}
    for row in data["rows"]:
        lines.setdefault(row["width"], []).append(ratio(row["mini"], row["torch"]))
    header = [text["width"], *(f"Batch {size}" for size in sizes)]
    table = Table(header, [[width, *cells] for width, cells in lines.items()])
    return Result(text["caption"], figure, table)


if __name__ == "__main__":
    report(show, summary, claims, measure)
