"""One expression, a @ b: how much does its speed depend on the kernel that it lands on?"""

from functools import partial

import numpy as np
import torch
from torch.utils.benchmark import Timer

from helpers.plots import chart, legend_above
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, median, ratio

DTYPES = [torch.float32, torch.float16, torch.bfloat16, torch.float64, torch.int32]
CPU_SIDE, GPU_SIDE = 256, 4096


def has_product(dtype: torch.dtype, device: torch.device) -> bool:
    if device.type == "cuda":  # a T4 only emulates bfloat16
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return dtype.is_floating_point and (native or dtype != torch.bfloat16)
    return device.type == "cpu" or dtype in (torch.float32, torch.float16)


def fillings(side: int, device: torch.device) -> dict[str, torch.Tensor]:
    """Two pairs of matrices that differ only in their values."""
    random = torch.randn(2, side, side, device=device)
    return {"random": random, "binary": (random > 0).float()}


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    side = CPU_SIDE if device.type == "cpu" else GPU_SIDE
    for dtype in (dtype for dtype in DTYPES if has_product(dtype, device)):
        for name, pair in fillings(side, device).items():
            a, b = pair.to(dtype)
            seconds = Timer("a @ b", globals={"a": a, "b": b}).blocked_autorange().median
            print(f"{dtype}, {name}, on {device}: {2 * side**3 / seconds / 1e9:.1f} GFLOP/s")


def measure(device: torch.device) -> Data:
    # A GPU needs long readings, to give its clock time to react to the power that it draws.
    side, reading = (CPU_SIDE, 0.02) if device.type == "cpu" else (GPU_SIDE, 0.05)
    types = {str(t).removeprefix("torch."): t for t in DTYPES if has_product(t, device)}
    pairs = fillings(side, device)
    rivals = {
        f"{name} {filling}": partial(torch.mm, *pair.to(dtype))
        for name, dtype in types.items()
        for filling, pair in pairs.items()
    }
    expected = torch.mm(*pairs["binary"])  # every type holds zeros and ones exactly
    for name in types:
        torch.testing.assert_close(
            rivals[f"{name} binary"]().float(), expected, rtol=0.03, atol=0
        )
    readings = time_rivals(rivals, device, samples=15, sample_seconds=reading)
    return {
        "device": device.type,
        "side": side,
        "seconds": {name: readings[f"{name} binary"] for name in types},
        "random": {name: readings[f"{name} random"] for name in types},
    }


def extremes(data: Data) -> tuple[str, str]:
    order = sorted(data["seconds"], key=lambda name: median(data["seconds"][name]))
    return order[0], order[-1]


def summary(data: Data) -> dict[str, Value]:
    fastest, slowest = extremes(data)
    return {
        "workload": Value(f"{data['side']} × {data['side']}"),
        "fastest": Value(fastest),
        "slowest": Value(slowest),
        "gap": ratio(data["seconds"][slowest], data["seconds"][fastest]),
    }


def claims(data: Data) -> Claims:
    """If width were all that mattered, every type would take the same time for a byte."""
    per_byte = [median(s) / getattr(torch, n).itemsize for n, s in data["seconds"].items()]
    slowdowns = [
        median(np.divide(random, data["seconds"][name]))
        for name, random in data.get("random", {}).items()
    ]
    return {
        "kernels_differ": max(per_byte) > 2 * min(per_byte),
        "within_a_quarter": all(0.75 < s < 1.25 for s in slowdowns) if slowdowns else None,
    }


TEXT = {
    "vi": {
        "caption": "Nhân hai ma trận {0} × {0} ở từng kiểu dữ liệu.",
        "alt": "Số phép tính mỗi giây của phép nhân ma trận, theo từng kiểu dữ liệu.",
        "rate": "tốc độ (tỷ phép tính mỗi giây)",
        "seconds": "toàn số 0 và 1",
        "random": "số ngẫu nhiên",
    },
    "en": {
        "caption": "One product of two {0} × {0} matrices, in each type.",
        "alt": "Operations a second of a matrix product, for each data type.",
        "rate": "billions of operations a second",
        "seconds": "zeros and ones",
        "random": "random numbers",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"], 3.2)
    names = sorted(data["seconds"], key=lambda name: median(data["seconds"][name]))
    series = [key for key in ("seconds", "random") if key in data]
    height = 0.8 / len(series)
    for place, key in enumerate(series):
        rates = [2 * data["side"] ** 3 / median(data[key][name]) / 1e9 for name in names]
        rows = np.arange(len(names)) + (place + 0.5) * height - 0.4
        bars = axes.barh(rows, rates, height, label=text[key])
        axes.bar_label(bars, [str(Value(rate, digits=2)) for rate in rates], padding=3)
    axes.set(xlabel=text["rate"], yticks=range(len(names)), yticklabels=names)
    axes.margins(x=0.2)
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    legend_above(figure)
    axes.locator_params(axis="x", nbins=4)
    axes.ticklabel_format(axis="x", style="plain")
    return Result(text["caption"].format(data["side"]), figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
