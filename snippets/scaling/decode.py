"""Do bytes over bandwidth, and the calls, predict the time of one new token?"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.benchmark import Timer

from helpers.plots import GREY, chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import (
    Claims,
    Data,
    Value,
    as_modelled,
    byte_size,
    duration,
    median,
    ratio,
    typical,
)
from shared.gpt import GPT, GPT2
from shared.gpt_timing import large_product
from shared.kv_cache import Cache, caching, empty_caches, last_logits

DEVICES = ("cpu", "cuda")
LAYERS, WIDTH, PROMPT = 6, 768, 64  # the weights must not fit a processor's caches
CONFIG = replace(GPT2, layers=LAYERS, width=WIDTH)  # DistilGPT-2's shape
HOLLOW = replace(CONFIG, vocabulary=12, width=64, heads=1)  # the same kernels, almost no work
CONTEXT, BATCHES = PROMPT, [1, 4, 16, 64]


def as_large_as(model: nn.Module) -> Tensor:
    """Summing this reads as many bytes as a pass through the weights must, and does no more."""
    weights = list(model.parameters())
    return torch.ones(sum(p.nbytes for p in weights) // 4, device=weights[0].device)


def decoder(width: int, batch: int) -> tuple[nn.Module, Callable[[], None]]:
    """Bare blocks, and a decode step that adds one token to each text's cache."""
    sizes = [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)]
    blocks: Any = [nn.Sequential(*(nn.Linear(*size) for size in sizes)) for _ in range(LAYERS)]
    caches = [Cache(*torch.zeros(2, batch, width // 64, PROMPT, 64)) for _ in blocks]
    token = torch.randn(batch, 1, width)

    def step() -> None:
        x = token
        for (qkv, join, up, down), cache in zip(blocks, caches, strict=True):
            cache.length = PROMPT - 1
            q, k, v = qkv(x).view(batch, -1, 1, 64).chunk(3, 1)
            x = x + join(cache.attend(q, k, v).view(batch, 1, width))
            x = x + down(up(x).relu())

    return nn.ModuleList(blocks), step


def milliseconds(work: Callable) -> float:
    return 1e3 * Timer("work()", globals={"work": work}).timeit(3).median


@torch.no_grad()
def main() -> None:
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        calls = milliseconds(decoder(64, 1)[1])  # the same calls, with almost no work
        for batch in (1, 16):
            model, step = decoder(WIDTH, batch)
            read, ms = milliseconds(as_large_as(model).sum), milliseconds(step)
            print(f"batch {batch}: {ms:.1f} ms; {read:.1f} ms to read, {calls:.1f} ms of calls")


def products_alone(model: GPT, batch: int) -> Callable[[], object]:
    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear)]
    rows = {n: model.wte.weight.new_ones(batch, n) for n in (WIDTH, 4 * WIDTH)}
    return torch.no_grad()(lambda: [layer(rows[layer.in_features]) for layer in layers])


def passes(model: GPT, batch: int, new: int) -> Callable[[], None]:
    """One pass of the last `new` tokens of each text, with the others already cached."""
    tokens = model.wte.weight.new_zeros(batch, new, dtype=torch.long)
    caches = empty_caches(model, batch, CONTEXT)

    def run() -> None:
        for cache in caches:
            cache.length = CONTEXT - new
        with caching(model, caches):
            last_logits(model, tokens, CONTEXT - new)

    return run


def measure(device: torch.device) -> Data:
    with device:
        model, hollow = GPT(CONFIG), GPT(HOLLOW)
    block_of_memory = as_large_as(model)
    product, flop = large_product(device, torch.float32)
    rivals: Data = {
        "read": block_of_memory.sum,
        "calls": passes(hollow, 1, 1),
        "product": product,
        "prefill": passes(model, 1, CONTEXT),
        **{str(batch): passes(model, batch, 1) for batch in BATCHES},
        **{f"products {batch}": products_alone(model, batch) for batch in BATCHES},
    }
    return {
        "device": device.type,
        "weight_bytes": block_of_memory.nbytes,
        "cache_bytes": 2 * CONFIG.layers * CONFIG.width * CONTEXT * 4,
        "product_flop": flop,
        "context": CONTEXT,
        "batches": BATCHES,
        "seconds": time_rivals(rivals, device, samples=5),
    }


def predicted(data: Data, batch: int) -> float:
    seconds = {name: median(readings) for name, readings in data["seconds"].items()}
    memory = seconds["read"] * (1 + batch * data["cache_bytes"] / data["weight_bytes"])
    flop = 2 * batch * data["weight_bytes"] / 4
    work = max(memory, flop / data["product_flop"] * seconds["product"])
    return work + seconds["calls"] if data["device"] == "cpu" else max(work, seconds["calls"])


def worst_batch(data: Data) -> int:
    return max(
        data["batches"], key=lambda b: median(data["seconds"][str(b)]) / predicted(data, b)
    )


def summary(data: Data) -> dict[str, Value]:
    seconds, most, worst = data["seconds"], data["batches"][-1], worst_batch(data)
    return {
        "weights": byte_size(data["weight_bytes"]),
        "bandwidth": typical([data["weight_bytes"] / s for s in seconds["read"]], "GB/s", 1e-9),
        "reading": duration(seconds["read"]),
        "calls": duration(seconds["calls"]),
        "predicted": as_modelled(duration(predicted(data, 1))),
        "decode": duration(seconds["1"]),
        "prefill": duration(seconds["prefill"]),
        "prefill_gain": ratio([data["context"] * s for s in seconds["1"]], seconds["prefill"]),
        "batch_gain": ratio([most * s for s in seconds["1"]], seconds[str(most)]),
        "worst_batch": Value(worst),
        "worst_miss": Value(
            median(seconds[str(worst)]) / predicted(data, worst), "×", digits=2
        ),
    }


def claims(data: Data) -> Claims:
    seconds, most = {n: median(s) for n, s in data["seconds"].items()}, data["batches"][-1]
    worst = worst_batch(data)
    in_products = seconds[f"products {worst}"] > 0.7 * seconds[str(worst)]
    return {
        "products_explain": in_products if data["device"] == "cpu" else None,
        "bytes_predict": 1 / 2 < seconds["1"] / predicted(data, 1) < 2,
        "prefill_is_cheap": data["context"] * seconds["1"] > 5 * seconds["prefill"],
        "batching_pays": most * seconds["1"] > 3 * seconds[str(most)],
    }


TEXT = {
    "vi": {
        "caption": "Một bước decode của mạng cùng cỡ với DistilGPT-2, kiểu `float32`, với "
        "ngữ cảnh 64 token.",
        "alt": "Số token mỗi giây theo kích thước batch, đo được và dự đoán.",
        "rate": "token mỗi giây",
        "header": "batch|dự đoán|đo được|riêng các phép nhân ma trận",
    },
    "en": {
        "caption": "One decode step of a network of DistilGPT-2's shape, in `float32`, with "
        "64 tokens of context.",
        "alt": "Tokens a second against the batch size, measured and predicted.",
        "rate": "tokens a second",
        "header": "batch|predicted|measured|its products alone",
    },
}


def show(data: Data, lang: str) -> Result:
    text, batches, seconds = TEXT[lang], data["batches"], data["seconds"]
    header = text["header"].split("|")
    figure, axes = chart(text["alt"])
    rates = [[batch / s for s in seconds[str(batch)]] for batch in batches]
    plot_samples(axes, batches, rates, label=header[2])
    expected = [batch / predicted(data, batch) for batch in batches]
    axes.plot(batches, expected, "--", color=GREY, label=header[1])
    logarithmic(axes)
    axes.set(xlabel=header[0], ylabel=text["rate"])
    axes.set_xticks(batches, map(str, batches))
    legend_above(figure)
    rows = [
        (b, *map(duration, (predicted(data, b), seconds[str(b)], seconds[f"products {b}"])))
        for b in batches
    ]
    return Result(text["caption"], figure, Table(header, rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
