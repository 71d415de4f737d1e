"""What does each remedy really save, and cost, in a model that this machine can train?"""

from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.utils.benchmark import Timer

from helpers.device import has_native_bf16
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, byte_size, duration, median, ratio
from shared.allocated import allocated_peak
from shared.gpt import GPT2, SMALL, Config, next_token_loss
from shared.gpt_timing import half_is_usable
from shared.instrument import Step, peak_bytes, rehearse, training
from shared.memory_remedies import (
    RECIPE_NAMES,
    RECIPES,
    Checkpointed,
    Recipe,
    Trainee,
    chunked_loss,
)

DEVICES = ("cpu", "cuda")
BATCH = 4
LENGTH, WIDTH, VOCABULARY = 128, 128, 2048  # on a GPU, try 1024, 768, 50257
NARROW = replace(SMALL, width=WIDTH, vocabulary=VOCABULARY, context=LENGTH)


def my_step(remedy: str, device: torch.device) -> Step:
    with device:  # your model and data here
        layers = (nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, dropout=0) for _ in range(4))
        blocks = map(Checkpointed, layers) if remedy == "checkpointed" else layers
        body = nn.Sequential(nn.Embedding(VOCABULARY, WIDTH), *blocks)
        head = nn.Linear(WIDTH, VOCABULARY)
        tokens, targets = torch.randint(VOCABULARY, (2, LENGTH, BATCH))

    def loss() -> Tensor:
        if remedy == "chunked":
            return chunked_loss(head, body(tokens), targets, chunks=8)
        return next_token_loss(head(body(tokens)), targets)

    return training(nn.Sequential(body, head), loss)


def main() -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    for remedy in ["plain", "checkpointed", "chunked"]:
        maker = partial(my_step, remedy, device)
        peak = allocated_peak(maker, device)
        seconds = Timer("step()", globals={"step": maker()}).timeit(2).mean
        print(f"{remedy}: {peak / 1e6:.0f} MB, {1e3 * seconds:.0f} ms")


def make_step(config: Config, recipe: Recipe, device: torch.device, half: torch.dtype) -> Step:
    with device:
        model = Trainee(config, recipe)
        text = torch.randint(config.vocabulary, (BATCH, config.context + 1))
    optimizer = torch.optim.AdamW(model.parameters())

    def step() -> None:
        for microbatch in text.chunk(recipe.microbatches):
            with torch.autocast(device.type, half, enabled=recipe.half):
                loss = model(microbatch) / recipe.microbatches
            loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def measure(device: torch.device) -> Data:
    on_gpu = device.type == "cuda"
    half = torch.float16 if on_gpu and not has_native_bf16(device) else torch.bfloat16
    config, usable = GPT2 if on_gpu else NARROW, half_is_usable(device, half)
    recipes = {name: recipe for name, recipe in RECIPES.items() if usable or not recipe.half}
    makers = {name: partial(make_step, config, r, device, half) for name, r in recipes.items()}
    data: Data = {"device": device.type, "predicted": {}, "peak": {}, "seconds": {}}
    for name, recipe in recipes.items():
        fake = partial(make_step, config, recipe, torch.device("cpu"), half)
        data["predicted"][name] = peak_bytes(rehearse(fake)[-1])
        with cpu_threads(1):
            data["peak"][name] = allocated_peak(makers[name], device)
    # A GPU has room for one GPT-2 at a time. On a CPU the rivals take turns.
    for names in [[name] for name in makers] if on_gpu else [list(makers)]:
        data["seconds"] |= time_rivals({name: makers[name]() for name in names}, device, 5)
    return data


def worst_error(data: Data) -> float:
    return max(abs(data["predicted"][name] / peak - 1) for name, peak in data["peak"].items())


def summary(data: Data) -> dict[str, Value]:
    seconds = data["seconds"]
    return {
        "worst_error": Value(100 * worst_error(data), "%", digits=2),
        "checkpointed": ratio(seconds["checkpointed"], seconds["plain"]),
    }


def claims(data: Data) -> Claims:
    pairs = zip(data["seconds"]["checkpointed"], data["seconds"]["plain"], strict=True)
    return {
        "peaks_predicted": worst_error(data) < 0.1 if data["device"] == "cpu" else None,
        "checkpoints_cost_time": median([slow / plain for slow, plain in pairs]) > 1,
    }


TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện với batch gồm bốn chuỗi, trên một GPT có độ rộng nhỏ "
        "(CPU, một luồng) hoặc GPT-2 (GPU). Nếu máy chạy quá chậm với kiểu 16 bit thì bảng "
        "không có hai hàng dùng 16 bit.",
        "header": "Cách chữa|Mức bộ nhớ cao nhất (dự đoán)|Mức bộ nhớ cao nhất (đo được)|"
        "Thời gian",
    },
    "en": {
        "caption": "Four sequences: a narrow GPT on one CPU thread, or GPT-2 on a GPU. The "
        "two 16-bit rows are left out where that arithmetic is far too slow.",
        "header": "Remedy|Peak, predicted|Peak, measured|Time",
    },
}


def show(data: Data, lang: str) -> Result:
    labels = dict(zip(RECIPES, RECIPE_NAMES[lang].split("|"), strict=True))
    rows: list[list[str | Value]] = [
        [
            label,
            byte_size(data["predicted"][name]),
            byte_size(data["peak"][name]),
            duration(data["seconds"][name]),
        ]
        for name, label in labels.items()
        if name in data["peak"]
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
