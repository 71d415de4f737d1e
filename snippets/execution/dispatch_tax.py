"""What share of an operation's time goes to getting it started?"""

import numpy as np

from helpers.plots import ORANGE, chart, logarithmic
from helpers.report import Result, report
from helpers.values import Data, Value
from shared.assumptions import OVERHEAD_US

SMALL_KERNEL_US = 1
LARGE_KERNEL_US = 100


def dispatch_tax(overhead: float, kernel: float) -> float:
    """The share of a call that is overhead, from 0 to 1. Both times in one unit."""
    return overhead / (overhead + kernel)


def tax_percent(kernel_us: float) -> Value:
    return Value(100 * dispatch_tax(OVERHEAD_US, kernel_us), "%", digits=2)


def summary(data: Data) -> dict[str, Value]:
    return {
        "overhead": Value(OVERHEAD_US, "µs"),
        "kernel_small": Value(SMALL_KERNEL_US, "µs"),
        "kernel_large": Value(LARGE_KERNEL_US, "µs"),
        "tax_small": tax_percent(SMALL_KERNEL_US),
        "tax_large": tax_percent(LARGE_KERNEL_US),
    }


TEXT = {
    "vi": {
        "caption": "Thuế điều phối theo thời gian chạy kernel, với phụ trội giả định {}.",
        "alt": "Thuế điều phối giảm từ gần 100% về gần 0 khi kernel chạy lâu hơn.",
        "kernel": "thời gian chạy kernel (µs)",
        "tax": "thuế điều phối (%)",
    },
    "en": {
        "caption": "The dispatch tax against kernel time, assuming {} of overhead a call.",
        "alt": "The dispatch tax falls from nearly 100% to nearly 0 as the kernel gets longer.",
        "kernel": "kernel time (µs)",
        "tax": "dispatch tax (%)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    kernels = np.geomspace(0.1, 10_000, 101)
    axes.plot(kernels, [100 * dispatch_tax(OVERHEAD_US, kernel) for kernel in kernels])
    for kernel in (SMALL_KERNEL_US, OVERHEAD_US, LARGE_KERNEL_US):
        point = (kernel, 100 * dispatch_tax(OVERHEAD_US, kernel))
        label = f"{Value(kernel, 'µs')}: {tax_percent(kernel)}"
        axes.plot(*point, "o", color=ORANGE)
        axes.annotate(label, point, xytext=(7, 4), textcoords="offset points")
    logarithmic(axes, "x")
    axes.set(ylim=(0, 108), xlabel=text["kernel"], ylabel=text["tax"])
    return Result(text["caption"].format(Value(OVERHEAD_US, "µs")), figure)


if __name__ == "__main__":
    report(show, summary)
