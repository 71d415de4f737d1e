"""How long does a service suffer when all its workers restart and compile at once?"""

from helpers.plots import chart, legend_above
from helpers.report import Result, report
from helpers.values import Data, Value
from shared.service_costs import COMPILE_TIME, REQUEST_MS, REQUESTS_A_SECOND, workers_needed

WORKERS = workers_needed(REQUEST_MS["compiled"])
CAPACITY = WORKERS * 1000 / REQUEST_MS["compiled"]  # requests a second
STALLS = {"cold": COMPILE_TIME, "warm": 5.0}  # assumed seconds before the first answer


def recovery(arrivals: float, capacity: float, stall: float) -> tuple[float, float]:
    """The longest queue, and the seconds from the restart until it has gone."""
    if capacity <= arrivals:
        raise ValueError("with no spare capacity the queue never empties")
    queue = arrivals * stall
    return queue, stall + queue / (capacity - arrivals)


def summary(data: Data) -> dict[str, Value]:
    values = {"capacity": Value(round(CAPACITY))}
    for name, stall in STALLS.items():
        queue, seconds = recovery(REQUESTS_A_SECOND, CAPACITY, stall)
        values[f"{name}_stall"] = Value(stall, "s", digits=len(str(int(stall))))
        values[f"{name}_queue"] = Value(round(queue))
        values[f"{name}_recovery"] = Value(seconds, "s")
        values[f"{name}_delayed"] = Value(round(seconds * REQUESTS_A_SECOND))
    return values


TEXT = {
    "vi": {
        "caption": "Hàng đợi của máy chủ giả định sau khi mọi tiến trình khởi động lại cùng "
        "lúc.",
        "alt": "Hai tam giác: hàng đợi dài ra khi đang biên dịch, rồi vơi đi chậm hơn.",
        "time": "thời gian từ lúc khởi động lại (s)",
        "queue": "yêu cầu đang chờ (nghìn)",
        "cold": "chưa có bộ nhớ đệm",
        "warm": "có sẵn bộ nhớ đệm",
    },
    "en": {
        "caption": "The hypothetical server's queue after every worker restarts at once.",
        "alt": "Two triangles: the queue grows during compilation, then drains more slowly.",
        "time": "time since the restart (s)",
        "queue": "requests waiting (thousands)",
        "cold": "cold cache",
        "warm": "warm cache",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    for name, stall in STALLS.items():
        queue, seconds = recovery(REQUESTS_A_SECOND, CAPACITY, stall)
        corners = ([0, stall, seconds], [0, queue / 1000, 0])
        (line,) = axes.plot(*corners, label=text[name])
        axes.fill_between(*corners, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(xlabel=text["time"], ylabel=text["queue"], xlim=(0, None), ylim=(0, None))
    legend_above(figure)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary)
