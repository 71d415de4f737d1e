"""What do TF32 and bfloat16 matrix products gain in rate, and lose in accuracy?"""

from functools import partial

import torch
from torch.utils.benchmark import Timer

from helpers.device import Needs, has_native_bf16
from helpers.plots import chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, median, ratio, typical

DEVICES = ("cuda",)
PRODUCT_SIDES = [128, 256, 512, 1024, 2048, 4096, 8192]
ERROR_SIDE = 1024
# The type in memory, and how torch may round float32 inside a product.
FORMATS = {
    "fp32": (torch.float32, "highest"),
    "tf32": (torch.float32, "high"),
    "bf16": (torch.bfloat16, "highest"),
}


def product_with(precision: str, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision(precision)  # a global setting: put it back
    try:
        return a @ b
    finally:
        torch.set_float32_matmul_precision(before)


def relative_errors(a: torch.Tensor, b: torch.Tensor) -> dict[str, float]:
    """How far each format's product lies from the float64 one, as a share of its size."""
    exact, errors = a.double() @ b.double(), {}
    for name, (dtype, precision) in FORMATS.items():
        product = product_with(precision, a.to(dtype), b.to(dtype))
        errors[name] = float((product.double() - exact).norm() / exact.norm())
    return errors


def main() -> None:
    if not torch.cuda.is_available() or torch.cuda.get_device_capability() < (8, 0):
        print("This needs a CUDA GPU of compute capability 8.0 or later.")
        return
    side = 4096
    a, b = torch.randn(2, side, side, device="cuda")
    errors = relative_errors(a, b)
    for name, (dtype, precision) in FORMATS.items():
        product = partial(product_with, precision, a.to(dtype), b.to(dtype))
        seconds = Timer("product()", globals={"product": product}).timeit(20).median
        print(f"{name}: {2 * side**3 / seconds / 1e12:.0f} TFLOP/s, error {errors[name]:.1e}")


def measure(device: torch.device) -> Data:
    if not has_native_bf16(device):  # TF32 and bfloat16 came with the same GPUs
        raise Needs("capability", "8.0")
    errors = relative_errors(*torch.randn(2, ERROR_SIDE, ERROR_SIDE, device=device))
    assert max(errors.values()) < 0.05, f"the formats disagree: {errors}"
    rivals = {}
    for n in PRODUCT_SIDES:
        a, b = torch.randn(2, n, n, device=device)
        for name, (dtype, precision) in FORMATS.items():
            rivals[f"{name} {n}"] = partial(product_with, precision, a.to(dtype), b.to(dtype))
    return {"sides": PRODUCT_SIDES, "errors": errors, "seconds": time_rivals(rivals, device)}


def teraflops(data: Data, name: str, n: int) -> list[float]:
    return [2 * n**3 / seconds / 1e12 for seconds in data["seconds"][f"{name} {n}"]]


def summary(data: Data) -> dict[str, Value]:
    seconds, small, large = data["seconds"], data["sides"][0], data["sides"][-1]
    values = {"small_side": Value(small), "large_side": Value(large)}
    for name in FORMATS:
        values[f"{name}_rate"] = typical(teraflops(data, name, large), "TFLOP/s")
        values[f"{name}_error"] = Value(data["errors"][name], digits=2)
    for name in ("tf32", "bf16"):
        values[f"{name}_speedup"] = ratio(seconds[f"fp32 {large}"], seconds[f"{name} {large}"])
    values["small_speedup"] = ratio(seconds[f"fp32 {small}"], seconds[f"bf16 {small}"])
    return values


def claims(data: Data) -> Claims:
    def speedup(name: str, n: int) -> float:
        return median(teraflops(data, name, n)) / median(teraflops(data, "fp32", n))

    errors, small, large = data["errors"], data["sides"][0], data["sides"][-1]
    return {
        "faster_when_large": min(speedup("tf32", large), speedup("bf16", large)) > 2,
        "little_gain_when_small": speedup("bf16", small) < 1.25,
        "fewer_bits_more_error": 20 * errors["fp32"] < errors["tf32"] < errors["bf16"] / 2,
    }


TEXT = {
    "vi": {
        "caption": "Nhân hai ma trận n × n trên GPU theo ba định dạng. Bảng ghi tốc độ ở n lớn "
        "nhất và sai số so với float64 ở n = 1024.",
        "alt": "Tốc độ tính toán theo kích thước ma trận, với FP32, TF32 và BF16.",
        "side": "cỡ ma trận n",
        "header": ["Định dạng", "Tốc độ", "Sai số tương đối"],
    },
    "en": {
        "caption": "The product of two n × n matrices on a GPU in three formats. The table has "
        "the rate at the largest n, and the error against float64 at n = 1024.",
        "alt": "Arithmetic rate against matrix side in FP32, TF32 and BF16.",
        "side": "matrix side n",
        "header": ["Format", "Rate", "Relative error"],
    },
}


def show(data: Data, lang: str) -> Result:
    text: Data = TEXT[lang]
    sides, values = data["sides"], summary(data)
    figure, axes = chart(text["alt"])
    rows: list[list[Value | str]] = []
    for name in FORMATS:
        plot_samples(axes, sides, [teraflops(data, name, n) for n in sides], label=name.upper())
        rows.append([name.upper(), values[f"{name}_rate"], values[f"{name}_error"]])
    logarithmic(axes)
    axes.set(xlabel=text["side"], ylabel="TFLOP/s")
    axes.set_xticks(sides, map(str, sides))
    legend_above(figure, 3)
    return Result(text["caption"], figure, Table(text["header"], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
