"""Does `explain` know which published runs fitted in memory, and which did not?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.accuracy import percent, recorded


def summary(data: Data) -> dict[str, Value]:
    peaks = recorded("gpu")["peaks"]
    return {
        "runs": Value(peaks["all"]["cases"]),
        "mean": percent(peaks["all"]["mean"]),
        "prefill": percent(peaks["llama, prefill"]["mean"]),
        "training": percent(peaks["transformers, training"]["mean"]),
        "compiled": percent(peaks["transformers, compiled"]["mean"]),
        "adapters": percent(peaks["adapters, compiled"]["mean"]),
        "adapters_worst": percent(peaks["adapters, compiled"]["worst"]),
    }


TEXT = {
    "vi": {
        "caption": "Kết luận của `explain` về các lượt chạy đã công bố.",
        "header": "Khi chạy thật|`fits`|`tight`|`no`",
        "fitted": "Vừa bộ nhớ",
        "out of memory": "Hết bộ nhớ",
        "next batch": "Cỡ batch kế tiếp của timm, có lẽ đã hết bộ nhớ",
    },
    "en": {
        "caption": "The verdicts on published runs.",
        "header": "The real run|`fits`|`tight`|`no`",
        "fitted": "Fitted",
        "out of memory": "Ran out of memory",
        "next batch": "timm's next batch size, which probably did",
    },
}


def show(data: Data, lang: str) -> Result:
    text, verdicts = TEXT[lang], recorded("gpu")["verdicts"]
    rows = [[text[outcome], *counts.values()] for outcome, counts in verdicts.items()]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
