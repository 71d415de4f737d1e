"""Does the small instrument agree with `explain`?"""

from functools import cache

import torch

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size, duration
from shared.gpt import GPT, SMALL, next_token_loss
from shared.instrument import Step, peak_bytes, price, rehearse, training

BATCH = 64
V100 = 13.59e12, 815.7e9  # FLOP/s and bytes/s that its single kernels reach


def small_gpt_step() -> Step:
    model, tokens = GPT(SMALL), torch.zeros(BATCH, SMALL.context, dtype=torch.long)
    return training(model, lambda: next_token_loss(model(tokens), tokens))


@cache
def both_answers() -> dict[str, tuple[float, float]]:
    from book.explain import explain

    log = rehearse(small_gpt_step)[-1]
    with torch.device("meta"):
        model = GPT(SMALL)
    tokens = torch.zeros(BATCH, SMALL.context, dtype=torch.long)
    full = explain(
        model, tokens, lambda y: next_token_loss(y, tokens), torch.optim.AdamW, machine="v100"
    )
    return {
        "flops": (sum(op.flops for op in log), full.product_flops),
        "moved": (sum(op.moved for op in log), full.bytes),
        "peak": (peak_bytes(log), full.peak_bytes),
        "seconds": (price(log, *V100), full.seconds),
    }


def difference(name: str) -> float:
    ours, theirs = both_answers()[name]
    return ours / theirs - 1


def summary(data: Data) -> dict[str, Value]:
    return {"seconds": Value(100 * abs(difference("seconds")), "%", digits=2)}


def claims(data: Data) -> Claims:
    close = abs(difference("moved")) < 0.1 and abs(difference("peak")) < 0.01
    return {"counts_agree": difference("flops") == 0 and close}


TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện GPT nhỏ với 64 × 256 token, dự đoán cho V100.",
        "header": "Đại lượng|Công cụ nhỏ|`explain`",
        "rows": "FLOP của các phép nhân ma trận|Số byte đọc ghi|Mức bộ nhớ cao nhất|Thời gian",
    },
    "en": {
        "caption": "A training step of the small GPT on 64 × 256 tokens, predicted for a V100.",
        "header": "Quantity|Small instrument|`explain`",
        "rows": "FLOP of products|Bytes moved|Peak|Time",
    },
}


def show(data: Data, lang: str) -> Result:
    text, (flops, moved, peak, seconds) = TEXT[lang], both_answers().values()
    cells = [
        [Value(count / 1e9, "GFLOP") for count in flops],
        [byte_size(count) for count in moved],
        [byte_size(count) for count in peak],
        [duration(each) for each in seconds],
    ]
    rows: list[list[str | Value]] = [
        [name, *pair] for name, pair in zip(text["rows"].split("|"), cells, strict=True)
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims)
