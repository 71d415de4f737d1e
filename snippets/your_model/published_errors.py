"""How far is the small instrument from 49 published timings on eight GPUs?"""

from statistics import mean

from helpers.plots import BLUE, GREY, chart
from helpers.report import Result, report
from helpers.values import Data, Value

# Printed by scripts/benchmarks/small_instrument.py, from the timings that Lee, Phanishayee and
# Mahajan published with NeuSight. Each is an error, in percent of the measured time.
ERRORS = {
    "p4": [-48, -39, -23],
    "p100": [-3, -2, -2, -2],
    "v100": [-15, -10, -9, -6, -5, -5, -5, -4],
    "t4": [-5, -2, 7, 15],
    "l4": [2, 7, 11, 11, 17, 18, 19, 21],
    "a100-40": [-8, -4, -3, 1, 2, 2],
    "a100-80": [-33, -29, -20, -20, -9],
    "h100": [-28, -20, -12, -11, -9, -9, -9, -8, -8, -7, -7],
}
RIVALS = {"roofline": 32.0, "neusight": 9.8}  # mean absolute errors, as published


def summary(data: Data) -> dict[str, Value]:
    errors = [error for of_one_gpu in ERRORS.values() for error in of_one_gpu]
    sizes = [abs(error) for error in errors]
    return {
        "passes": Value(len(errors)),
        "too_short": Value(sum(error < 0 for error in errors)),
        "mean": Value(mean(sizes), "%", digits=2),
        "worst": Value(max(sizes), "%"),
        **{name: Value(error, "%", digits=2) for name, error in RIVALS.items()},
    }


TEXT = {
    "vi": {
        "caption": "Sai số của công cụ nhỏ so với các số đo đã công bố; mỗi chấm là một lượt "
        "chạy. Chấm nằm bên trái vạch 0 nghĩa là thời gian dự đoán ngắn hơn thực tế.",
        "alt": "Sai số trên tám GPU. Phần lớn các chấm nằm hơi lệch về bên trái vạch 0.",
        "x": "sai số của thời gian dự đoán (%)",
    },
    "en": {
        "caption": "The small instrument's errors against published timings, one dot to a "
        "pass. Left of zero, the prediction is too short.",
        "alt": "Errors on eight GPUs. Most dots lie a little to the left of zero.",
        "x": "error of the predicted time (%)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    axes.axvline(0, color=GREY)
    for row, errors in enumerate(ERRORS.values()):
        heights = [row + 0.14 * (index % 3 - 1) for index in range(len(errors))]
        axes.plot(errors, heights, "o", color=BLUE, alpha=0.8)
    axes.set_yticks(range(len(ERRORS)), [name.upper() for name in ERRORS])
    axes.set(xlabel=text["x"], xlim=(-52, 52), ylim=(len(ERRORS) - 0.5, -0.5))
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary)
