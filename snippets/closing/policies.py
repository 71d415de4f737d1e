"""What does a project lose by running its trials and its final run in the same mode?"""

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.service_costs import STEPS, run_seconds

TRIALS = 200  # assumed; each follows an edit, so each would compile afresh


def policy_seconds(trials: int) -> dict[str, tuple[float, float]]:
    """For each policy, the time of all the trials and the time of the final run."""
    trial, final = run_seconds(STEPS["trial"]), run_seconds(STEPS["final"])
    return {
        "eager": (trials * trial[0], final[0]),
        "compiled": (trials * trial[1], final[1]),
        "by_run": (trials * min(trial), min(final)),
    }


def minutes(seconds: float, unit: str = "min") -> Value:
    return Value(round(seconds / 60), unit)


def summary(data: Data) -> dict[str, Value]:
    totals = {name: minutes(sum(parts)) for name, parts in policy_seconds(TRIALS).items()}
    return {"trials": Value(TRIALS), **totals}


def claims(data: Data) -> Claims:
    totals = {name: sum(parts) for name, parts in policy_seconds(TRIALS).items()}
    better_fixed = min(totals["eager"], totals["compiled"])
    # Choosing for each run can never lose, so the claim is about how much it gains.
    return {"both_fixed_lose": totals["by_run"] < 0.8 * better_fixed}


TEXT = {
    "vi": {
        "caption": "Cùng một dự án nghiên cứu giả định, theo ba chính sách thực thi.",
        "header": "chính sách|các lần chạy thử|lần chạy cuối|tổng",
        "eager": "luôn chạy tức thời",
        "compiled": "luôn biên dịch",
        "by_run": "chọn theo từng lần chạy",
        "min": "phút",
    },
    "en": {
        "caption": "One hypothetical research project under three execution policies.",
        "header": "policy|trials|final run|total",
        "eager": "always eager",
        "compiled": "always compiled",
        "by_run": "chosen for each run",
        "min": "min",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[list[Value | str]] = [
        [text[name], *(minutes(t, text["min"]) for t in (trials, final, trials + final))]
        for name, (trials, final) in policy_seconds(TRIALS).items()
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims)
