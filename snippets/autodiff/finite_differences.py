"""Why not get a derivative by nudging the input and subtracting?"""

import math

import numpy as np

from helpers.plots import chart, legend_above, logarithmic
from helpers.report import Result, report
from helpers.values import Claims, Data, Value

STEPS = [10 ** (-half / 2) for half in range(1, 31)]


def difference_error(step: float, real: type[np.floating]) -> float:
    """Relative error of (f(x + h) - f(x)) / h for f = x² sin x at 2, in one precision."""
    x, h = real(2.0), real(step)
    estimate = ((x + h) ** 2 * np.sin(x + h) - x**2 * np.sin(x)) / h
    exact = 4 * math.sin(2) + 4 * math.cos(2)
    return abs(float(estimate) - exact) / exact


def summary(data: Data) -> dict[str, Value]:
    best = min(difference_error(step, np.float32) for step in STEPS)
    return {"best_fp32": Value(100 * best, "%", digits=1)}


def claims(data: Data) -> Claims:
    return {"small_step_fails": difference_error(1e-8, np.float32) > 0.5}


TEXT = {
    "vi": {
        "caption": "Sai phân hữu hạn cho x² sin x tại 2: bước h quá lớn hay quá nhỏ đều gây "
        "sai số lớn.",
        "alt": "Đường sai số theo bước h có hình chữ V, với cả FP32 lẫn FP64.",
        "step": "bước h",
        "error": "sai số tương đối",
    },
    "en": {
        "caption": "Finite differences on x² sin x at 2: large and small steps both fail.",
        "alt": "The error against the step h forms a V, in FP32 and in FP64.",
        "step": "step h",
        "error": "relative error",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"], 2.8)
    logarithmic(axes)
    axes.plot(STEPS, [difference_error(h, np.float32) for h in STEPS], "o-", label="FP32")
    axes.plot(STEPS, [difference_error(h, np.float64) for h in STEPS], "s-", label="FP64")
    axes.set(xlabel=text["step"], ylabel=text["error"])
    legend_above(figure)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims)
