"""Are a machine's bandwidth and arithmetic rate the same at every size?"""

from collections.abc import Callable
from functools import partial

import torch
from torch.utils.benchmark import Timer

from helpers.plots import GREY, ORANGE, chart, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, byte_size, median, typical

Job = tuple[Callable[[], object], int]  # the call, and the bytes or FLOPs that it gets through


def copy_job(size: int, device: torch.device) -> Job:
    source, target = torch.rand(2, size // 4, device=device)
    return partial(target.copy_, source), 2 * size  # each byte is read, then written


def product_job(side: int, device: torch.device) -> Job:
    a, b, out = torch.rand(3, side, side, device=device)
    return partial(torch.mm, a, b, out=out), 2 * side**3


def billions_a_second(work: Callable[[], object], amount: int) -> float:
    return amount / Timer("work()", globals={"work": work}).blocked_autorange().median / 1e9


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    for size in [2**18, 2**22, 2**26]:
        print(f"copy of {size:8} B: {billions_a_second(*copy_job(size, device)):.1f} GB/s")
    for side in [64, 384, 1024]:
        print(f"side {side:4}: {billions_a_second(*product_job(side, device)):.0f} GFLOP/s")


def rates_of(job: Job, device: torch.device) -> list[float]:
    """Timed alone, so that a large job does not empty the cache of a small one."""
    work, amount = job
    return [amount / seconds for seconds in time_rivals({"job": work}, device, 7)["job"]]


def measure(device: torch.device) -> Data:
    sizes = [2**power for power in range(14, 29, 2)]
    sides = [32, 64, 128, 256, 384, 512, 1024] + ([] if device.type == "cpu" else [2048, 4096])
    return {
        "device": device.type,
        "sizes": sizes,
        "sides": sides,
        "copies": [rates_of(copy_job(size, device), device) for size in sizes],
        "products": [rates_of(product_job(side, device), device) for side in sides],
    }


def summary(data: Data) -> dict[str, Value]:
    copies, products = data["copies"], data["products"]
    best_copy, best_product = max(copies, key=median), max(products, key=median)
    return {
        "best_bandwidth": typical(best_copy, "GB/s", 1e-9),
        "best_size": byte_size(data["sizes"][copies.index(best_copy)], 2),
        "large_bandwidth": typical(copies[-1], "GB/s", 1e-9),
        "large_one_way": typical(copies[-1], "GB/s", 0.5e-9),
        "large_size": byte_size(data["sizes"][-1]),
        "best_rate": typical(best_product, "GFLOP/s", 1e-9),
        "small_rate": typical(products[0], "GFLOP/s", 1e-9),
        "large_rate": typical(products[-1], "GFLOP/s", 1e-9),
    }


def claims(data: Data) -> Claims:
    copies = [median(rates) for rates in data["copies"]]
    return {
        "cache_is_faster": max(copies) > 2 * copies[-1] if data["device"] == "cpu" else None
    }


TEXT = {
    "vi": {
        "caption": "Băng thông của phép chép (tính cả đọc lẫn ghi) và tốc độ nhân ma trận, "
        "theo kích thước. Đường nét đứt là mức đo ở kích thước lớn nhất.",
        "alt": "Hai biểu đồ: băng thông theo số byte, và tốc độ tính toán theo kích thước ma "
        "trận.",
        "sizes": "kích thước tensor (byte)",
        "sides": "cỡ ma trận",
    },
    "en": {
        "caption": "The bandwidth of a copy, reads and writes together, and the rate of a "
        "matrix product, by size. The dashed lines are those of the largest size.",
        "alt": "Two charts: bandwidth against bytes, and arithmetic rate against matrix side.",
        "sizes": "size of the tensor (bytes)",
        "sides": "side of the matrix",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, (upper, lower) = chart(text["alt"], 4.4, nrows=2)
    plot_samples(upper, data["sizes"], data["copies"], scale=1e-9)
    plot_samples(lower, data["sides"], data["products"], scale=1e-9, color=ORANGE)
    for axes, rates in [(upper, data["copies"]), (lower, data["products"])]:
        axes.axhline(median(rates[-1]) / 1e9, color=GREY, linestyle="--")
    logarithmic(upper, "x")
    upper.set(xlabel=text["sizes"], ylabel="GB/s", ylim=(0, None))
    logarithmic(lower, "x")
    lower.set(xlabel=text["sides"], ylabel="GFLOP/s", ylim=(0, None))
    ticks = [side for side in data["sides"] if side.bit_count() == 1]
    lower.set_xticks(ticks, map(str, ticks))
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
