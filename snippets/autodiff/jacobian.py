"""Which part of the Jacobian does one pass of each mode give?"""

from matplotlib.patches import Rectangle

from helpers.plots import BLUE, GREY, ORANGE, chart
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Ma trận Jacobi của hàm có mười đầu vào và ba đầu ra. Để điền kín ma trận, "
        "chế độ xuôi cần mười lượt, chế độ ngược cần ba lượt.",
        "alt": "Hai lưới ba hàng mười cột; lưới trên có một cột được tô màu, lưới dưới có một "
        "hàng được tô màu.",
        "forward": "Chế độ xuôi: mỗi lượt một cột (JVP)",
        "reverse": "Chế độ ngược: mỗi lượt một hàng (VJP)",
    },
    "en": {
        "caption": "The Jacobian of a function with ten inputs and three outputs. Filling it "
        "takes ten passes in forward mode and three in reverse mode.",
        "alt": "Two grids of three rows by ten columns: one shades a column, the other a row.",
        "forward": "Forward mode: one column a pass (JVP)",
        "reverse": "Reverse mode: one row a pass (VJP)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, panels = chart(text["alt"], 3.5, nrows=2, gridspec_kw={"hspace": 0.12})
    shaded = {
        "forward": Rectangle((2, 0), 1, 3, color=BLUE, alpha=0.6),
        "reverse": Rectangle((0, 1), 10, 1, color=ORANGE, alpha=0.6),
    }
    for axes, (mode, patch) in zip(panels, shaded.items(), strict=True):
        axes.add_patch(patch)
        axes.hlines(range(4), 0, 10, color=GREY, clip_on=False)
        axes.vlines(range(11), 0, 3, color=GREY, clip_on=False)
        axes.set_xticks([i + 0.5 for i in range(10)], [f"$x_{{{i + 1}}}$" for i in range(10)])
        axes.set_yticks([i + 0.5 for i in range(3)], [f"$y_{i + 1}$" for i in range(3)])
        axes.set(title=text[mode], xlim=(0, 10), ylim=(3, 0))
        axes.tick_params(length=0)
        axes.grid(False)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show)
