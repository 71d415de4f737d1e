"""How many FLOPs does it take to train a GPT on one token, and how close is 6P?"""

from dataclasses import replace
from functools import cache

import torch
from torch.utils.flop_counter import FlopCounterMode

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.gpt import GPT, GPT2

LAYERS, WIDTH, VOCABULARY = 12, 768, 50257


def flops_per_token(length: int) -> dict[str, int]:
    """Forward and backward: six FLOPs for each multiplication of the forward pass."""
    multiplications = {
        "projections": LAYERS * 4 * WIDTH**2,
        "mlp": LAYERS * 8 * WIDTH**2,
        "head": VOCABULARY * WIDTH,
        "scores": LAYERS * 2 * length * WIDTH,
    }
    return {part: 6 * count for part, count in multiplications.items()}


def main() -> None:
    for length in (128, 1024, 8192, 65536):
        parts = flops_per_token(length)
        total = sum(parts.values())
        shares = ", ".join(f"{part} {flops / total:.0%}" for part, flops in parts.items())
        print(f"length {length:5}: {total / 1e6:4.0f} MFLOP a token: {shares}")


@cache
def counted() -> tuple[dict[str, int], int]:
    """What torch counts for each part of GPT-2, a token; and the number of parameters."""
    with torch.device("meta"):
        model = GPT(replace(GPT2, fused=False))
        with FlopCounterMode(display=False) as counter:
            model(torch.zeros(1, GPT2.context, dtype=torch.long)).sum().backward()
    modules = counter.get_flop_counts()

    def within(ending: str) -> int:
        return sum(sum(ops.values()) for name, ops in modules.items() if name.endswith(ending))

    scores = modules["Global"][torch.ops.aten.bmm]
    parts = {"projections": within(".attn") - scores, "mlp": within(".mlp")}
    parts |= {"head": within(".lm_head"), "scores": scores}
    parameters = sum(p.numel() for p in model.parameters())
    return {part: flops // GPT2.context for part, flops in parts.items()}, parameters


def summary(data: Data) -> dict[str, Value]:
    parts, parameters = counted()
    total, long = sum(parts.values()), flops_per_token(65536)
    return {
        "six_n": Value(6 * parameters / 1e6, "MFLOP"),
        "counted": Value(total / 1e6, "MFLOP"),
        "excess": Value(100 * (total / (6 * parameters) - 1), "%", digits=2),
        "head_share": Value(100 * parts["head"] / total, "%", digits=2),
        "long_share": Value(100 * long["scores"] / sum(long.values()), "%", digits=2),
    }


def claims(data: Data) -> Claims:
    return {"formula_is_exact": counted()[0] == flops_per_token(GPT2.context)}


TEXT = {
    "vi": {
        "caption": "Số MFLOP để huấn luyện GPT-2 trên một token của chuỗi dài 1024. Cột “Đếm "
        "được” là kết quả của `FlopCounterMode`, trên thiết bị `meta`.",
        "header": "Bộ phận|Công thức|Đếm được|Tỷ lệ",
        "parts": "bốn phép chiếu của attention|MLP|tầng ra|chấm điểm và trộn trong attention",
    },
    "en": {
        "caption": "MFLOP to train GPT-2 on one token of a sequence of 1024. The count is "
        "`FlopCounterMode`'s, on the `meta` device.",
        "header": "Part|Formula|Counted|Share",
        "parts": "attention's four projections|MLP|output head|scoring and mixing",
    },
}


def show(data: Data, lang: str) -> Result:
    text, parts, formula = TEXT[lang], counted()[0], flops_per_token(GPT2.context)
    rows: list[list[str | float]] = [
        [label, formula[part] / 1e6, flops / 1e6, f"{flops / sum(parts.values()):.0%}"]
        for label, (part, flops) in zip(text["parts"].split("|"), parts.items(), strict=True)
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims)
