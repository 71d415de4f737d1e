"""Which operations wait for arithmetic on this machine, and which wait for memory?"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch.utils.benchmark import Timer

from helpers.plots import BLUE, GREY, ORANGE, chart, legend_above, logarithmic
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, as_modelled, duration, median, typical

Workload = tuple[Callable[[], object], int, int]  # the call, its FLOP, its bytes


def roofline_seconds(flop: float, moved: float, peak: float, bandwidth: float) -> float:
    """Arithmetic and memory work at the same time, so the slower one sets the pace."""
    return max(flop / peak, moved / bandwidth)


def product_workload(a: torch.Tensor, b: torch.Tensor) -> Workload:
    (m, k), n = a.shape, b.shape[1]
    out = a.new_empty(m, n)
    return partial(torch.mm, a, b, out=out), 2 * m * k * n, 4 * (m * k + k * n + m * n)


def seconds_of(work: Callable[[], object]) -> float:
    return Timer("work()", globals={"work": work}).blocked_autorange().median


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    side = 4096  # too large for the caches
    x, y = torch.rand(2, side, side, device=device)
    square = torch.rand(1024, 1024, device=device) if x.is_cpu else x
    bandwidth = 2 * x.nbytes / seconds_of(partial(y.copy_, x))  # read, and written
    product, flop, _ = product_workload(square, square)
    peak = flop / seconds_of(product)
    print(f"{device}: {bandwidth / 1e9:.1f} GB/s, {peak / 1e9:.0f} GFLOP/s")
    for batch in [1, 8, 32]:  # of a linear layer
        layer, flop, moved = product_workload(x[:batch], y)
        least = roofline_seconds(flop, moved, peak, bandwidth)
        print(
            f"batch {batch:3}: roof {least * 1e3:.2f} ms, took {seconds_of(layer) * 1e3:.2f} ms"
        )


def measure(device: torch.device) -> Data:
    # Tensors too large for the caches, and outputs made beforehand: no allocation is timed.
    side, square = (4096, 1024) if device.type == "cpu" else (8192, 4096)
    x, y, out = (torch.rand(side, side, device=device) for _ in range(3))
    large, tiny = (torch.rand(n, n, device=device) for n in (square, 8))
    count = x.numel()
    workloads: dict[str, Workload] = {
        "copy": (partial(out.copy_, x), 0, 8 * count),
        "add": (partial(torch.add, x, y, out=out), count, 12 * count),
        "relu": (partial(torch.clamp_min, x, 0, out=out), count, 8 * count),
        "batch_1": product_workload(x[:1], y),
        "batch_32": product_workload(x[:32], y),
        "large": product_workload(large, large),
        "tiny": product_workload(tiny, tiny),
    }
    readings = time_rivals({name: w[0] for name, w in workloads.items()}, device, samples=7)
    return {
        "device": device.type,
        "side": side,
        "square": square,
        "matmul_precision": torch.get_float32_matmul_precision(),
        "operations": {
            name: {"flop": flop, "bytes": moved, "seconds": readings[name]}
            for name, (_, flop, moved) in workloads.items()
        },
    }


def rates(data: Data, name: str, quantity: str = "flop") -> list[float]:
    operation = data["operations"][name]
    return [operation[quantity] / seconds for seconds in operation["seconds"]]


def roofs(data: Data) -> tuple[float, float]:
    """Peak FLOP/s from the large product, and bytes/s from the copy."""
    return median(rates(data, "large")), median(rates(data, "copy", "bytes"))


def predicted_seconds(data: Data, name: str) -> float:
    operation = data["operations"][name]
    return roofline_seconds(operation["flop"], operation["bytes"], *roofs(data))


def summary(data: Data) -> dict[str, Value]:
    (peak, bandwidth), layer = roofs(data), data["operations"]["batch_32"]
    return {
        "workload": Value(f"{data['side']} × {data['side']}"),
        "bandwidth": typical(rates(data, "copy", "bytes"), "GB/s", 1e-9),
        "peak_flops": typical(rates(data, "large"), "GFLOP/s", 1e-9),
        "ridge": Value(peak / bandwidth, "FLOP/B", digits=2),
        "relu_share": typical(rates(data, "relu"), "%", 100 / peak),
        "layer_roof": as_modelled(duration(predicted_seconds(data, "batch_32"))),
        "layer_in_turns": as_modelled(
            duration(layer["flop"] / peak + layer["bytes"] / bandwidth)
        ),
        "layer_time": duration(layer["seconds"]),
    }


def claims(data: Data) -> Claims:
    def excess(name: str) -> float:
        return median(data["operations"][name]["seconds"]) / predicted_seconds(data, name)

    return {
        "relu_wastes_arithmetic": median(rates(data, "relu")) < roofs(data)[0] / 10,
        "bytes_predict_time": all(1 / 2 < excess(name) < 2 for name in ("add", "relu")),
        "batching_helps": median(rates(data, "batch_32")) > 2 * median(rates(data, "batch_1")),
        "tiny_is_below": excess("tiny") > 10,
    }


TEXT = {
    "vi": {
        "caption": "Roofline đo được, với sáu phép toán FP32. CPU chỉ dùng một luồng.",
        "alt": "Tốc độ theo cường độ tính toán: đường mái gồm một đoạn dốc và một đoạn nằm "
        "ngang, kèm sáu điểm đo.",
        "intensity": "cường độ tính toán (FLOP/byte)",
        "roof": "đường mái",
        "measured": "đo được",
        "header": "phép toán|FLOP/byte|dự đoán|đo được",
        "add": "phép cộng",
        "relu": "ReLU",
        "batch_1": "tầng tuyến tính, batch 1",
        "batch_32": "tầng tuyến tính, batch 32",
        "large": "nhân ma trận lớn",
        "tiny": "nhân ma trận 8×8",
    },
    "en": {
        "caption": "A measured roofline with six FP32 operations. A CPU uses one thread.",
        "alt": "Rate against arithmetic intensity: a sloping roof, a flat roof and six points.",
        "intensity": "arithmetic intensity (FLOP/byte)",
        "roof": "roof",
        "measured": "measured",
        "header": "operation|FLOP/byte|predicted|measured",
        "add": "addition",
        "relu": "ReLU",
        "batch_1": "linear layer, batch 1",
        "batch_32": "linear layer, batch 32",
        "large": "large matrix product",
        "tiny": "8×8 matrix product",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    peak, bandwidth = roofs(data)
    figure, axes = chart(text["alt"])
    corners = np.array([0.04, peak / bandwidth, 2000])
    roof = np.minimum(peak, bandwidth * corners) / 1e9
    axes.plot(corners, roof, color=GREY, label=text["roof"])
    rows: list[list[Value | float | str | None]] = []
    for letter, name in zip("ABCDEF", list(data["operations"])[1:], strict=True):
        operation = data["operations"][name]
        intensity = operation["flop"] / operation["bytes"]
        point = (intensity, median(rates(data, name)) / 1e9)
        color = ORANGE if name == "tiny" else BLUE
        axes.plot(*point, "o", color=color, label=None if rows else text["measured"])
        above = median(operation["seconds"]) < 0.95 * predicted_seconds(data, name)
        axes.annotate(
            letter, point, (-10, 4) if above else (4, -11), textcoords="offset points"
        )
        times = [duration(predicted_seconds(data, name)), duration(operation["seconds"])]
        rows.append([f"{letter}: {text[name]}", intensity, *times])
    logarithmic(axes)
    axes.set(xlabel=text["intensity"], ylabel="GFLOP/s")
    axes.margins(y=0.12)
    legend_above(figure)
    return Result(text["caption"], figure, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
