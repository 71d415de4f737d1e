"""How far is `explain` from real runs of twelve networks on a CPU?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size, duration
from shared.accuracy import percent, recorded

RIVALS = ("MemTracker", "torchinfo")


def summary(data: Data) -> dict[str, Value]:
    values = {}
    for name in ("time", "memory", *RIVALS):
        errors = [abs(row[name]) for row in recorded("cpu")["rows"] if row[name] is not None]
        values[name.lower()] = percent(sum(errors) / len(errors))
        values[f"worst_{name.lower()}"] = percent(max(errors))
    return values


TEXT = {
    "vi": {
        "caption": "Số đo trên {machine} ({threads} luồng) và sai số của mỗi công cụ.",
        "busy": " Lúc đo có chương trình khác đang chạy, nên thời gian không đáng tin.",
        "header": "Mạng|Loại bước|Thời gian|`explain`|Bộ nhớ|"
        "`explain`|`MemTracker`|`torchinfo`",
        "steps": "suy luận|huấn luyện",
    },
    "en": {
        "caption": "Measurements, and each tool's error. On {machine}; threads: {threads}.",
        "busy": " Another program was running, so the times are not to be trusted.",
        "header": "Network|Step|Time|`explain`|Peak|`explain`|`MemTracker`|`torchinfo`",
        "steps": "inference|training",
    },
}


def show(data: Data, lang: str) -> Result:
    text, record = TEXT[lang], recorded("cpu")
    rows = [
        [f"`{row['network']}`", text["steps"].split("|")[row["training"]]]
        + [duration(row["seconds"]), percent(row["time"]), byte_size(row["peak_bytes"])]
        + [percent(row[name]) for name in ("memory", *RIVALS)]
        for row in record["rows"]
    ]
    caption = text["caption"].format(**record) + text["busy"] * record["was_busy"]
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
