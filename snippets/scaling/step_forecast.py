"""Where would the time of a GPT-2 step go on an H100, in each dtype?"""

from functools import cache

import torch

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, duration
from shared.gpt import GPT, GPT2, next_token_loss

MACHINE, BATCH, LENGTH = "h100", 8, 1024
AUTOCAST = {"float32": None, "bfloat16": torch.bfloat16}


@cache
def forecast(dtype: str) -> dict[str, float]:
    """Seconds in which the step waits for overhead, for memory and for arithmetic."""
    from book.explain import explain

    with torch.device("meta"):  # shapes, and no memory
        model, tokens = GPT(GPT2), torch.zeros(BATCH, LENGTH, dtype=torch.long)
    step = explain(
        model,
        tokens,
        loss=lambda logits: next_token_loss(logits, tokens),
        optimizer=torch.optim.AdamW,
        autocast=AUTOCAST[dtype],
        machine=MACHINE,
    )
    return step.total.limits


def memory_share(dtype: str) -> float:
    return forecast(dtype)["memory"] / sum(forecast(dtype).values())


def summary(data: Data) -> dict[str, Value]:
    slow, fast = (sum(forecast(dtype).values()) for dtype in AUTOCAST)
    shares = {f"{d}_memory": Value(100 * memory_share(d), "%", digits=2) for d in AUTOCAST}
    return shares | {"gain": Value(slow / fast, "×", digits=2)}


def claims(data: Data) -> Claims:
    return {"memory_grows": memory_share("bfloat16") > 2 * memory_share("float32")}


TEXT = {
    "vi": {
        "caption": "Dự đoán của `explain` cho một bước GPT-2 với 8 × 1024 token trên H100. "
        "Thời gian của mỗi phép toán được xếp vào cột ứng với yếu tố giới hạn tốc độ của phép "
        "ấy.",
        "header": "kiểu dữ liệu|chờ tính toán|chờ bộ nhớ|phụ trội|cả bước",
    },
    "en": {
        "caption": "What `explain` predicts for a GPT-2 step of 8 × 1024 tokens on an H100: "
        "the time, divided by what each operation waits for.",
        "header": "dtype|arithmetic|memory|overhead|step",
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list = []
    for dtype in AUTOCAST:
        parts = [forecast(dtype)[limit] for limit in ("arithmetic", "memory", "overhead")]
        rows.append([f"`{dtype}`", *map(duration, [*parts, sum(parts)])])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims)
