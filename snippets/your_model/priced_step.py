"""How close do three constants and a log come to the time of a GPT's training step?"""

import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.benchmark import Timer

from helpers.device import synchronize
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, as_modelled, duration, median
from shared.gpt import GPT, GPT2, SMALL, next_token_loss
from shared.instrument import Step, log_steps, price, rehearse, training

DEVICES = ("cpu", "cuda")
VERSION = 2
BATCH, LENGTH = 2, 128  # on a CPU


def probes(device: torch.device) -> list[tuple[Step, int]]:
    """Section 4's product, copy and bare call, each with its FLOPs, bytes or calls."""
    n, side = (1024, 4096) if device.type == "cpu" else (4096, 8192)
    square, product = torch.rand(2, n, n, device=device)
    large, copy = torch.rand(2, side, side, device=device)
    x, ones = torch.ones(2, 16, device=device)
    return [
        (lambda: torch.mm(square, square, out=product), 2 * n**3),
        (lambda: copy.copy_(large), 2 * large.nbytes),
        (lambda: x.add_(ones), 1),
    ]


def one_block(device: torch.device) -> Step:
    model = torch.nn.TransformerEncoderLayer(256, 4, 1024, 0, batch_first=True, device=device)
    x = torch.randn(BATCH, LENGTH, 256, device=device)
    return training(model, lambda: model(x).square().mean())


def seconds_of(work: Step) -> float:
    return Timer("work()", globals={"work": work}).blocked_autorange().median


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    rate, bandwidth, calls = (amount / seconds_of(work) for work, amount in probes(device))
    print(f"{rate / 1e9:.0f} GFLOP/s, {bandwidth / 1e9:.0f} GB/s, {1e6 / calls:.1f} µs a call")
    log = rehearse(partial(one_block, torch.device("cpu")))[-1]
    print(f"predicted: {1e3 * price(log, rate, bandwidth, 1 / calls):.1f} ms")
    print(f"measured:  {1e3 * seconds_of(one_block(device)):.1f} ms")


def gpt_step(device: torch.device) -> Step:
    config, shape = (SMALL, (BATCH, LENGTH)) if device.type == "cpu" else (GPT2, (2, 1024))
    config = replace(config, context=max(config.context, shape[1]))
    with device:
        model, (tokens, targets) = GPT(config), torch.randint(config.vocabulary, (2, *shape))
    return training(model, lambda: next_token_loss(model(tokens), targets))


def kind_of(name: str) -> str:
    if name in ("mm", "addmm"):
        return "products"
    if name.startswith("_scaled_dot_product"):
        return "attention"
    return "functions" if "gelu" in name or "softmax" in name else "rest"


class Stopwatch(TorchDispatchMode):
    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self.device = device
        self.seconds: dict[str, float] = defaultdict(float)

    def __torch_dispatch__(
        self, op: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        start = time.perf_counter()
        result = op(*args, **(kwargs or {}))
        synchronize(self.device)
        self.seconds[kind_of(op.overloadpacket.__name__)] += time.perf_counter() - start
        return result


def measure(device: torch.device) -> Data:
    log = log_steps(partial(gpt_step, device))[-1]  # real tensors: this device's own kernels
    step, tools = gpt_step(device), probes(device)
    rivals = {str(index): work for index, (work, _) in enumerate(tools)}
    readings = time_rivals(rivals | {"step": step}, device, samples=5)
    rate, bandwidth, calls = (n / median(readings[str(i)]) for i, (_, n) in enumerate(tools))
    watches = []
    for _ in range(3):
        with cpu_threads(1), Stopwatch(device) as watch:
            step()
        watches.append(watch.seconds)
    kinds = {kind: [op for op in log if kind_of(op.name) == kind] for kind in watches[0]}
    return {
        "device": device.type,
        "constants": [rate, bandwidth, 1 / calls],
        "predicted": {k: price(ops, rate, bandwidth, 1 / calls) for k, ops in kinds.items()},
        "measured": {kind: [seconds[kind] for seconds in watches] for kind in kinds},
        "step": readings["step"],
    }


def shortfall(data: Data, kind: str) -> float:
    return median(data["measured"][kind]) / data["predicted"][kind]


def summary(data: Data) -> dict[str, Value]:
    rate, bandwidth, call = data["constants"]
    predicted = sum(data["predicted"].values())
    return {
        "rate": Value(rate / 1e9, "GFLOP/s"),
        "bandwidth": Value(bandwidth / 1e9, "GB/s"),
        "call": duration(call),
        "predicted": as_modelled(duration(predicted)),
        "measured": duration(data["step"]),
        "gap": Value(median(data["step"]) / predicted, "×", digits=2),
        "products_gap": Value(shortfall(data, "products"), "×", digits=2),
        "functions_gap": Value(shortfall(data, "functions"), "×", digits=2),
    }


def claims(data: Data) -> Claims:
    on_cpu, gap = (
        data["device"] == "cpu",
        median(data["step"]) / sum(data["predicted"].values()),
    )
    functions_worse = shortfall(data, "functions") > shortfall(data, "products")
    return {
        "within_two": 0.5 < gap < 2,
        "functions_underpriced": functions_worse if on_cpu else None,
    }


TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện: GPT nhỏ trên một luồng CPU, hoặc GPT-2 trên GPU. Ở "
        "bốn hàng đầu tiên, từng phép toán được bấm giờ riêng, nên tổng của bốn hàng không "
        "đúng bằng hàng cuối.",
        "header": "Loại phép toán|Dự đoán|Đo được|Đo được / dự đoán",
        "products": "nhân ma trận",
        "attention": "attention hợp nhất",
        "functions": "GELU và softmax",
        "rest": "các phép toán còn lại",
        "step": "cả bước",
    },
    "en": {
        "caption": "A training step: the small GPT on one CPU thread, or GPT-2 on a GPU. The "
        "first four rows time each operation alone, so they need not add up to the last.",
        "header": "Operations|Predicted|Measured|Measured / predicted",
        "products": "matrix products",
        "attention": "fused attention",
        "functions": "GELU and softmax",
        "rest": "all the others",
        "step": "the whole step",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    predicted = data["predicted"] | {"step": sum(data["predicted"].values())}
    measured = data["measured"] | {"step": data["step"]}
    rows: list[list[str | Value]] = []
    for kind in ("products", "attention", "functions", "rest", "step"):
        gap = Value(median(measured[kind]) / predicted[kind], "×", digits=2)
        rows.append([text[kind], duration(predicted[kind]), duration(measured[kind]), gap])
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
