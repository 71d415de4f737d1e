"""How far is the small instrument from 49 published timings on eight GPUs?"""

from statistics import mean

from helpers.plots import BLUE, GREY, chart
from helpers.report import Result, report
from helpers.values import Data, Value
from shared.accuracy import recorded


def summary(data: Data) -> dict[str, Value]:
    errors = [
        error
        for of_one_gpu in recorded("instrument")["errors"].values()
        for error in of_one_gpu
    ]
    sizes = [abs(error) for error in errors]
    return {
        "passes": Value(len(errors)),
        "too_short": Value(sum(error < 0 for error in errors)),
        "mean": Value(mean(sizes), "%", digits=2),
        "worst": Value(max(sizes), "%"),
        **{
            name: Value(error, "%", digits=2)
            for name, error in recorded("instrument")["rivals"].items()
        },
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
    text, by_gpu = TEXT[lang], recorded("instrument")["errors"]
    figure, axes = chart(text["alt"])
    axes.axvline(0, color=GREY)
    for row, errors in enumerate(by_gpu.values()):
        heights = [row + 0.14 * (index % 3 - 1) for index in range(len(errors))]
        axes.plot(errors, heights, "o", color=BLUE, alpha=0.8)
    axes.set_yticks(range(len(by_gpu)), [name.upper() for name in by_gpu])
    axes.set(xlabel=text["x"], xlim=(-52, 52), ylim=(len(by_gpu) - 0.5, -0.5))
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary)
