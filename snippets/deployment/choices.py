"""Which candidate do the numbers choose for a research project, a server and a doorbell?"""

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.ds_cnn import SMALL, WIDE, ds_cnn, layer_costs
from shared.service_costs import (
    COMPILE_TIME,
    COMPILED_STEP,
    DEADLINE_MS,
    EAGER_STEP,
    LOAD_PERCENT,
    REQUEST_MS,
    REQUESTS_A_SECOND,
    STEPS,
    run_seconds,
    workers_needed,
)

MULTIPLY_ADDS_A_SECOND, LISTENS_A_SECOND = 80_000_000, 5


def inference_seconds(channels: int) -> float:
    work = sum(layer.multiply_adds for layer in layer_costs(ds_cnn(channels)))
    return work / MULTIPLY_ADDS_A_SECOND


def main() -> None:
    for run, steps in STEPS.items():
        eager, compiled = run_seconds(steps)
        print(f"{run} run of {steps} steps: {eager:.1f} s eager, {compiled:.1f} s compiled")
    for mode, request_ms in REQUEST_MS.items():
        verdict = "in time" if request_ms <= DEADLINE_MS else "too late"
        print(f"{mode} server: {workers_needed(request_ms)} workers, {verdict}")


def summary(data: Data) -> dict[str, Value]:
    values = {
        "eager_step": Value(round(EAGER_STEP * 1e3), "ms"),
        "compiled_step": Value(round(COMPILED_STEP * 1e3), "ms"),
        "compile_time": Value(round(COMPILE_TIME), "s"),
        "break_even": Value(round(COMPILE_TIME / (EAGER_STEP - COMPILED_STEP))),
        "requests": Value(REQUESTS_A_SECOND),
        "deadline": Value(DEADLINE_MS, "ms"),
        "load": Value(LOAD_PERCENT, "%"),
        "clock": Value(MULTIPLY_ADDS_A_SECOND // 10**6, "MHz"),
        "listens": Value(LISTENS_A_SECOND),
        "listen_deadline": Value(1000 // LISTENS_A_SECOND, "ms"),
    }
    for run, steps in STEPS.items():
        values[f"{run}_steps"] = Value(steps)
        for mode, seconds in zip(("eager", "compiled"), run_seconds(steps), strict=True):
            values[f"{run}_{mode}"] = Value(seconds, "s")
    for mode, request_ms in REQUEST_MS.items():
        values[f"{mode}_request"] = Value(request_ms, "ms")
        values[f"{mode}_workers"] = Value(workers_needed(request_ms))
    for name, channels in [("small", SMALL), ("wide", WIDE)]:
        seconds = inference_seconds(channels)
        values[f"{name}_inference"] = Value(seconds * 1e3, "ms")
        values[f"{name}_busy"] = Value(round(100 * seconds * LISTENS_A_SECOND), "%")
    return values


def claims(data: Data) -> Claims:
    trial, final = run_seconds(STEPS["trial"]), run_seconds(STEPS["final"])
    period = 1 / LISTENS_A_SECOND
    return {
        "length_decides": trial[0] < trial[1] and final[1] < final[0],
        "only_eager_is_late": [m for m, ms in REQUEST_MS.items() if ms > DEADLINE_MS]
        == ["eager"],
        "wide_is_late": inference_seconds(SMALL) < period < inference_seconds(WIDE),
    }


TEXT = {
    "vi": {
        "caption": "Ba lựa chọn, tính từ các giả định đã nêu; không có con số nào ở đây là số "
        "đo.",
        "research": "nghiên cứu: số bước|chạy tức thời|có biên dịch",
        "server": "máy chủ: cách chạy|một yêu cầu|kịp hạn?|số tiến trình",
        "doorbell": "chuông cửa: số kênh|một lần suy luận|tỷ lệ thời gian chip làm việc",
        "modes": "chạy tức thời|có biên dịch|đã xuất",
        "answers": "không|kịp",
    },
    "en": {
        "caption": "Three choices, computed from the stated assumptions; nothing is measured.",
        "research": "research: steps|eager|compiled",
        "server": "server: runtime|one request|in time?|workers",
        "doorbell": "doorbell: channels|one inference|processor busy",
        "modes": "eager|compiled|exported",
        "answers": "no|yes",
    },
}


def show(data: Data, lang: str) -> Result:
    text, v = {key: words.split("|") for key, words in TEXT[lang].items()}, summary(data)
    research = [
        [v[f"{run}_{part}"] for part in ("steps", "eager", "compiled")] for run in STEPS
    ]
    server: list[list[Value | str]] = [
        [label, v[f"{mode}_request"], text["answers"][ms <= DEADLINE_MS], v[f"{mode}_workers"]]
        for label, (mode, ms) in zip(text["modes"], REQUEST_MS.items(), strict=True)
    ]
    doorbell = [
        [Value(channels), v[f"{name}_inference"], v[f"{name}_busy"]]
        for name, channels in [("small", SMALL), ("wide", WIDE)]
    ]
    return Result(
        TEXT[lang]["caption"],
        Table(text["research"], research),
        Table(text["server"], server),
        Table(text["doorbell"], doorbell),
    )


if __name__ == "__main__":
    report(show, summary, claims)
