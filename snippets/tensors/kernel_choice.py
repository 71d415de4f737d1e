"""One expression, a @ b: how much does its speed depend on the kernel that it lands on?"""

from functools import partial

import torch
from torch.utils.benchmark import Timer

from helpers.device import has_native_bf16
from helpers.plots import chart
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, median, ratio

DTYPES = [torch.float32, torch.float16, torch.bfloat16]


def operands(side: int, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """Two matrices of zeros and ones, which every type can hold exactly."""
    generator = torch.Generator().manual_seed(0)
    return torch.randint(2, (2, side, side), generator=generator).to(device, dtype)


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    side = 256 if device.type == "cpu" else 4096
    for dtype in DTYPES:
        a, b = operands(side, dtype, device)
        seconds = Timer("a @ b", globals={"a": a, "b": b}).blocked_autorange().median
        print(f"{dtype} on {device}: {2 * side**3 / seconds / 1e9:.1f} GFLOP/s")


def measure(device: torch.device) -> Data:
    side = 256 if device.type == "cpu" else 4096
    names = ["float32", "float16"]
    if device.type == "cpu" or has_native_bf16(device):
        names.append("bfloat16")
    if device.type != "mps":
        names.append("float64")
    if device.type == "cpu":  # CUDA has no int32 kernel for this operation at all
        names.append("int32")
    rivals = {
        name: partial(torch.mm, *operands(side, getattr(torch, name), device)) for name in names
    }
    expected = rivals["float32"]()
    for product in rivals.values():
        torch.testing.assert_close(product().float(), expected, rtol=0.03, atol=0)
    return {"device": device.type, "side": side, "seconds": time_rivals(rivals, device, 7)}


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
    return {"kernels_differ": max(per_byte) > 2 * min(per_byte)}


TEXT = {
    "vi": {
        "caption": "Nhân hai ma trận {0} × {0} gồm toàn số 0 và 1, ở từng kiểu dữ liệu.",
        "alt": "Số phép tính mỗi giây của phép nhân ma trận, theo từng kiểu dữ liệu.",
        "rate": "tốc độ (tỷ phép tính mỗi giây)",
    },
    "en": {
        "caption": "One product of two {0} × {0} matrices of zeros and ones, in each type.",
        "alt": "Operations a second of a matrix product, for each data type.",
        "rate": "billions of operations a second",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"], 2.4)
    rates = {n: 2 * data["side"] ** 3 / median(s) / 1e9 for n, s in data["seconds"].items()}
    names = sorted(rates, key=rates.__getitem__)
    bars = axes.barh(names, [rates[name] for name in names])
    axes.bar_label(bars, [str(Value(rates[name], digits=2)) for name in names], padding=3)
    axes.set(xlabel=text["rate"], xlim=(0, 1.2 * max(rates.values())))
    axes.locator_params(axis="x", nbins=4)
    axes.ticklabel_format(axis="x", style="plain")
    return Result(text["caption"].format(data["side"]), figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
