"""What does a plain roofline leave out of published steps in 16 bits?"""

from statistics import mean

from helpers.plots import BLUE, GREEN, GREY, ORANGE, chart, legend_above, logarithmic
from helpers.report import Result, report
from helpers.values import Data, Value
from shared.accuracy import recorded

GROUPS = {
    GREEN: ("vision, inference",),
    ORANGE: ("vision, training",),
    BLUE: ("llama, prefill", "llama, LoRA", "transformers, training"),
}


def points(kinds: tuple[str, ...]) -> list[list[float]]:
    """Each has the predicted milliseconds, and the errors in percent of `explain` and of the
    roofline."""
    return [point for kind in kinds for point in recorded("gpu")["points"][kind]]


def summary(data: Data) -> dict[str, Value]:
    _, ours, plain = zip(*points(sum(GROUPS.values(), ())), strict=True)
    return {
        "steps": Value(len(ours)),
        "roofline": Value(mean(map(abs, plain)), "%", digits=2),
        "explain": Value(mean(map(abs, ours)), "%", digits=2),
    }


TEXT = {
    "vi": {
        "caption": "Mỗi chấm là số đo đã công bố của một bước chạy ở 16 bit. Chấm nằm dưới "
        "đường chéo nghĩa là thời gian dự đoán ngắn hơn thực tế.",
        "alt": "Thời gian dự đoán theo thời gian đo được. Các chấm của roofline nằm dưới đường "
        "chéo, còn các chấm của explain bám sát đường ấy.",
        "axes": "đo được (ms)|dự đoán (ms)",
        "titles": "roofline đơn giản|explain",
        "groups": "xử lý ảnh: suy luận|xử lý ảnh: huấn luyện|ngôn ngữ",
    },
    "en": {
        "caption": "One dot to a published step in 16 bits. Below the diagonal, the prediction "
        "is too short.",
        "alt": "Predicted against measured time. The roofline's dots lie below the diagonal, "
        "and those of explain along it.",
        "axes": "measured (ms)|predicted (ms)",
        "titles": "plain roofline|explain",
        "groups": "vision, inference|vision, training|language",
    },
}


def show(data: Data, lang: str) -> Result:
    text, ends = TEXT[lang], (5, 5000)
    figure, panels = chart(text["alt"], height=6.2, nrows=2, sharex=True)
    across, up = text["axes"].split("|")
    for axes, title, column in zip(panels, text["titles"].split("|"), (2, 1), strict=True):
        axes.plot(ends, ends, color=GREY, linewidth=1)
        for (colour, kinds), label in zip(
            GROUPS.items(), text["groups"].split("|"), strict=True
        ):
            real = [point[0] / (1 + point[1] / 100) for point in points(kinds)]
            said = [x * (1 + p[column] / 100) for x, p in zip(real, points(kinds), strict=True)]
            axes.plot(real, said, ".", color=colour, alpha=0.7, label=label)
        logarithmic(axes)
        axes.set(title=title, ylabel=up, xlim=(10, ends[1]), ylim=ends)
    panels[1].set(xlabel=across)
    legend_above(figure, columns=3)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary)
