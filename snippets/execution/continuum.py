"""Where do eager, just-in-time and ahead-of-time execution overtake each other?"""

import numpy as np

from helpers.plots import GREY, chart, legend_above
from helpers.report import Result, report
from helpers.values import Data, Value
from shared.repayment import break_even

# Assumed: seconds of preparation, and seconds for each example.
STRATEGIES = {"eager": (0, 1e-5), "jit": (10, 5e-6), "aot": (30, 2e-6)}


def crossing(simpler: str, faster: str) -> float:
    """Examples after which the extra preparation of `faster` has been repaid."""
    (setup, slow), (longer_setup, fast) = STRATEGIES[simpler], STRATEGIES[faster]
    return break_even(longer_setup - setup, slow, fast)


def summary(data: Data) -> dict[str, Value]:
    return {
        "jit_millions": Value(crossing("eager", "jit") / 1e6, digits=2),
        "aot_millions": Value(crossing("jit", "aot") / 1e6, digits=3),
    }


TEXT = {
    "vi": {
        "caption": "Ba chiến lược với chi phí giả định. Đường càng thấp càng tốt.",
        "alt": "Ba đường thẳng: lúc đầu đường của cách chạy tức thời thấp nhất, rồi đến đường "
        "JIT, sau cùng là đường AOT.",
        "examples": "số mẫu (triệu)",
        "time": "tổng thời gian (s)",
        "eager": "chạy tức thời",
    },
    "en": {
        "caption": "Three strategies with assumed costs. The lowest line wins.",
        "alt": "Three straight lines: eager is lowest at first, then JIT, and finally AOT.",
        "examples": "examples (millions)",
        "time": "total time (s)",
        "eager": "eager",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    examples = np.array([0, 1e7])
    for name, (setup, each) in STRATEGIES.items():
        axes.plot(examples / 1e6, setup + each * examples, label=text.get(name, name.upper()))
    for simpler, faster in [("eager", "jit"), ("jit", "aot")]:
        count, (setup, each) = crossing(simpler, faster), STRATEGIES[faster]
        point = (count / 1e6, setup + each * count)
        axes.plot(*point, "o", color=GREY)
        axes.annotate(f"{point[0]:.2f}", point, (4, -13), textcoords="offset points")
    axes.set(xlabel=text["examples"], ylabel=text["time"], xlim=(0, 10), ylim=(0, 100))
    legend_above(figure, 3)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary)
