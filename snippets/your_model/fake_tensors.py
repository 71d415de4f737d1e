"""Can we log a training step that this machine could never run?"""

from functools import cache, partial

import torch
from torch import nn
from torch.optim.optimizer import register_optimizer_step_post_hook

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size
from shared.instrument import Operation, Step, log_steps, peak_bytes, rehearse, training

BATCH, NARROW, WIDE = 64, 128, 50_000


def four_layers(width: int) -> Step:
    model = nn.Sequential(
        *(nn.Sequential(nn.Linear(width, width), nn.GELU()) for _ in range(4))
    )
    x = torch.randn(BATCH, width)
    return training(model, lambda: model(x).square().mean())


@cache
def three_logs() -> dict[str, list[Operation]]:
    return {
        "real": log_steps(partial(four_layers, NARROW))[-1],
        "fake": rehearse(partial(four_layers, NARROW))[-1],
        "fake, wide": rehearse(partial(four_layers, WIDE))[-1],
    }


def main() -> None:
    for name, log in three_logs().items():
        flops, peak = sum(op.flops for op in log), peak_bytes(log)
        print(f"{name}: {len(log)} operations, {flops:.3g} FLOP, peak {peak / 1e6:.1f} MB")


def summary(data: Data) -> dict[str, Value]:
    parameters, peak = 4 * WIDE * (WIDE + 1), peak_bytes(three_logs()["fake, wide"])
    return {
        "by_rule": byte_size(16 * parameters),
        "peak": byte_size(peak),
        "one_matrix": byte_size(4 * WIDE**2),
    }


def claims(data: Data) -> Claims:
    return {"same_log": three_logs()["real"] == three_logs()["fake"]}


TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện bằng {} cho mạng gồm các tầng tuyến tính cùng độ rộng.",
        "header": "Tensor|Độ rộng|Số phép toán|GFLOP|Mức bộ nhớ cao nhất",
        "rows": "thật|giả|giả",
    },
    "en": {
        "caption": "One step of training square layers with {}.",
        "header": "Tensors|Width|Operations|GFLOP|Peak",
        "rows": "real|fake|fake",
    },
}


def optimizer_name() -> str:
    used = []
    with register_optimizer_step_post_hook(lambda optimizer, *_: used.append(optimizer)):
        four_layers(1)()
    return type(used[0]).__name__


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    cases = text["rows"].split("|"), [NARROW, NARROW, WIDE], three_logs().values()
    rows: list[list[str | float | Value]] = [
        [name, width, len(log), sum(op.flops for op in log) / 1e9, byte_size(peak_bytes(log))]
        for name, width, log in zip(*cases, strict=True)
    ]
    caption = text["caption"].format(optimizer_name())
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims)
