"""Into how many operations can a layer's work be cut before overhead outweighs it?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, duration
from shared.assumptions import OVERHEAD_US

WORK_US = 100_000  # assumed: one layer of GPT-3, however it is written
OPERATIONS = [3, 300, 3_000, 30_000]


def overhead_to_work(operations: int) -> float:
    return operations * OVERHEAD_US / WORK_US


def summary(data: Data) -> dict[str, Value]:
    return {"balance": Value(round(WORK_US / OVERHEAD_US))}


TEXT = {
    "vi": {
        "caption": "Phần việc thật vẫn mất {}, nhưng chia thành ngày càng nhiều phép toán.",
        "header": "Số phép toán|Tổng phụ trội|Tỷ số phụ trội trên việc thật",
    },
    "en": {
        "caption": "The same {} of work, spread over more and more operations.",
        "header": "Operations|Total overhead|Ratio of overhead to work",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[list[Value | int]] = [
        [count, duration(count * OVERHEAD_US / 1e6), Value(overhead_to_work(count), digits=2)]
        for count in OPERATIONS
    ]
    caption = text["caption"].format(duration(WORK_US / 1e6))
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
