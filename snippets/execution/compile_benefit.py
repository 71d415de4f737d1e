"""For which kinds of job does compiling save more time than it takes, on hypothetical rates?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value
from shared.repayment import resnet_seconds

# Assumed: examples processed, and compilations after the first.
JOBS = {
    "prototype": (10_000, 10),
    "training": (90 * 1_280_000, 2),  # ninety epochs of 1.28 million images
    "serving": (500 * 86_400, 0),  # a day at 500 requests a second
}


def benefit(
    examples: int, recompilations: int, compiling: float, eager: float, compiled: float
) -> float:
    """Seconds saved over seconds spent compiling: above 1, compile."""
    return examples * (eager - compiled) / ((1 + recompilations) * compiling)


def summary(data: Data) -> dict[str, Value]:
    return {
        name: Value(benefit(*job, *resnet_seconds()), digits=2) for name, job in JOBS.items()
    }


TEXT = {
    "vi": {
        "caption": "Lợi ích biên dịch của ResNet-50 trong từng loại công việc, theo "
        "số liệu giả định.",
        "header": "công việc|số mẫu|số lần biên dịch lại|lợi ích",
        "prototype": "thử ý tưởng",
        "training": "huấn luyện",
        "serving": "phục vụ mô hình",
    },
    "en": {
        "caption": "The compilation benefit of the hypothetical ResNet-50 in each job.",
        "header": "job|examples|recompilations|benefit",
        "prototype": "trying ideas",
        "training": "training",
        "serving": "serving",
    },
}


def show(data: Data, lang: str) -> Result:
    text, benefits = TEXT[lang], summary(data)
    rows = [(text.get(name, name), *job, benefits[name]) for name, job in JOBS.items()]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
