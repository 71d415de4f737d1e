"""Which term of the running time does each of a framework's levers shorten?"""

import numpy as np

from helpers.plots import chart, legend_above
from helpers.report import Result, report
from helpers.values import Data, Value, byte_size
from shared.assumptions import A100_BANDWIDTH, A100_FLOPS, OVERHEAD_US

M, K, N = 1024, 256, 1024  # an (M, K) by (K, N) product, then elementwise passes
# Assumed: passes over the result, share of the peak rate, launches.
PLANS = {
    "plain": (4, 0.5, 5),
    "fused": (1, 0.5, 2),
    "matched": (1, 0.9, 2),
    "captured": (1, 0.9, 1),
}


def iron_law(moved: float, flops: float, utilisation: float, launches: int) -> list[float]:
    """Microseconds spent moving data, computing and launching."""
    return [
        1e6 * moved / A100_BANDWIDTH,
        1e6 * flops / (A100_FLOPS * utilisation),
        launches * OVERHEAD_US,
    ]


def bytes_moved(passes: int) -> int:
    return 4 * (M * K + K * N + M * N) + passes * 8 * M * N


def plan_terms(plan: str) -> list[float]:
    passes, utilisation, launches = PLANS[plan]
    return iron_law(bytes_moved(passes), 2 * M * K * N, utilisation, launches)


def summary(data: Data) -> dict[str, Value]:
    moving, computing, launching = plan_terms("plain")
    totals = {plan: sum(plan_terms(plan)) for plan in PLANS}
    return {
        "peak": Value(A100_FLOPS / 1e12, "TFLOP/s"),
        "bandwidth": Value(round(A100_BANDWIDTH / 1e9), "GB/s"),
        "flops": Value(2 * M * K * N / 1e6, "MFLOP"),
        "bytes": byte_size(bytes_moved(PLANS["plain"][0])),
        "moving": Value(moving, "µs", digits=2),
        "computing": Value(computing, "µs", digits=2),
        "launching": Value(launching, "µs"),
        **{plan: Value(round(total), "µs") for plan, total in totals.items()},
        "speedup": Value(totals["plain"] / totals["captured"], "×", digits=2),
    }


TEXT = {
    "vi": {
        "caption": "Thời gian của một khối tính toán khi lần lượt áp dụng ba đòn bẩy. Các phép "
        "toán vẫn giữ nguyên.",
        "alt": "Bốn thanh thời gian ngắn dần, mỗi thanh gồm ba số hạng của định luật sắt.",
        "time": "thời gian theo công thức (µs)",
        "terms": ["chuyển dữ liệu", "tính toán", "phụ trội"],
        "plans": ["từng phép toán một", "+ hợp nhất", "+ chọn kernel", "+ bắt đồ thị"],
    },
    "en": {
        "caption": "One block, with three levers added in turn. The mathematics never changes.",
        "alt": "Four ever shorter bars of time, each split into the iron law's three terms.",
        "time": "modelled time (µs)",
        "terms": ["moving data", "computing", "overhead"],
        "plans": ["one by one", "+ fusion", "+ kernel choice", "+ graph capture"],
    },
}


def show(data: Data, lang: str) -> Result:
    text: Data = TEXT[lang]
    figure, axes = chart(text["alt"], 2.6)
    times = np.array([plan_terms(plan) for plan in PLANS])
    for term, label in enumerate(text["terms"]):
        start = times[:, :term].sum(axis=1)
        bars = axes.barh(text["plans"], times[:, term], 0.6, left=start, label=label)
    axes.bar_label(bars, [f"{total:.0f}" for total in times.sum(axis=1)], padding=4)
    axes.set(xlabel=text["time"], xlim=(0, 1.12 * times.sum(axis=1).max()))
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    legend_above(figure, 3)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary)
