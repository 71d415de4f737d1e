"""Does `explain` fuse a step into the kernels that Inductor makes of it?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.accuracy import percent, recorded


def summary(data: Data) -> dict[str, Value]:
    rows = recorded("inductor")
    errors = [abs(row["fused"][1] / row["inductor"][1] - 1) for row in rows]
    return {"mean": percent(sum(errors) / len(errors)), "worst": percent(max(errors))}


TEXT = {
    "vi": {
        "caption": "Số kernel và số byte mà chúng đọc ghi, không kể phép nhân ma trận, tích "
        "chập và attention.",
        "header": "Mạng|Chạy tức thời|`explain`|Inductor",
        "steps": "suy luận|huấn luyện",
    },
    "en": {
        "caption": "Kernels and the bytes that they move, without products, convolutions and "
        "attention.",
        "header": "Network|Eager|`explain`|Inductor",
        "steps": "inference|training",
    },
}


def show(data: Data, lang: str) -> Result:
    text, rows = TEXT[lang], []
    for row in recorded("inductor"):
        name = f"{row['network']}, {text['steps'].split('|')[row['training']]}"
        counts = (row[key] for key in ("eager", "fused", "inductor"))
        rows.append([name, *(f"{number}; {byte_size(size)}" for number, size in counts)])
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
