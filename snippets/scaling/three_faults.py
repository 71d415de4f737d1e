"""This loop trains correctly, and has three faults of speed. Can its profile find them?"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.profiler_util import FunctionEvent
from torch.profiler import profile, record_function

from helpers.device import synchronize
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio
from shared.gpt import GPT, SMALL, next_token_loss

DEVICES = ("cpu", "cuda")
BATCH, LENGTH = 4, 64
CORPUS = [n * n % 4093 for n in range(200_000)]  # stands for a tokenised text
STAGES = ("load", "compute", "clip", "update")


def batches() -> Iterator[Tensor]:
    while True:
        starts = torch.randint(len(CORPUS) - LENGTH, (BATCH,)).tolist()
        yield torch.stack([torch.tensor(CORPUS)[s : s + LENGTH + 1] for s in starts])


def clip(gradients: list[Tensor]) -> None:
    """Scale the gradients down so that their joint norm is at most 1."""
    norm = math.hypot(*(gradient.norm() for gradient in gradients))
    for gradient in gradients:
        gradient /= max(1, norm)


def trainer(model: nn.Module, load: Callable, clip: Callable, **options: Any) -> Callable:
    loader, device = load(), next(model.parameters()).device
    optimizer = torch.optim.AdamW(model.parameters(), **options)

    def step() -> Tensor:
        with record_function("load"):
            tokens = next(loader).to(device)
        with record_function("compute"):
            loss = next_token_loss(model(tokens[:, :-1]), tokens[:, 1:])
            loss.backward()
        with record_function("clip"):
            clip([p.grad for p in model.parameters()])
        with record_function("update"):
            optimizer.step()
            optimizer.zero_grad()
        return loss.detach()

    return step


def stages_of(step: Callable) -> dict[str, FunctionEvent]:
    step()
    with profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profiler:
        step()
    return {event.name: event for event in profiler.events() if event.name in STAGES}


def calls_within(event: FunctionEvent, prefix: str) -> int:
    """A call that matches counts once, whatever it calls in its turn."""
    if event.name.startswith(prefix):
        return 1
    return sum(calls_within(child, prefix) for child in event.cpu_children)


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Your model here: it takes tokens, and gives logits.
    hidden = [nn.Sequential(nn.Linear(256, 256), nn.GELU()) for _ in range(8)]
    model = nn.Sequential(nn.Embedding(4096, 256), *hidden, nn.Linear(256, 4096)).to(device)
    for name, stage in stages_of(trainer(model, batches, clip, foreach=False)).items():
        calls, reads = calls_within(stage, "aten::"), calls_within(stage, "aten::item")
        print(f"{name:8}{stage.cpu_time_total / 1e3:7.1f} ms{calls:5} calls{reads:4} of item")


def mended_batches() -> Iterator[Tensor]:
    corpus = torch.tensor(CORPUS)
    while True:
        starts = torch.randint(len(CORPUS) - LENGTH, (BATCH,)).tolist()
        yield torch.stack([corpus[s : s + LENGTH + 1] for s in starts])


def mended_clip(gradients: list[Tensor]) -> None:
    norm = torch.nn.utils.get_total_norm(gradients).clamp(min=1)  # stays on the device
    for gradient in gradients:
        gradient /= norm


def measure(device: torch.device) -> Data:
    recipes: Data = {
        "faulty": (batches, clip, {"foreach": False}),
        "mended": (mended_batches, mended_clip, {"fused": True}),
    }
    data: Data = {"device": device.type, "losses": {}}
    steps = {}
    with cpu_threads(1):
        for version, (load, clipper, options) in recipes.items():
            torch.manual_seed(0)
            steps[version] = step = trainer(GPT(SMALL).to(device), load, clipper, **options)
            data["losses"][version] = [step().item() for _ in range(3)]
            runs = [stages_of(step) for _ in range(3)]
            data[version] = {
                name: {
                    "seconds": [run[name].cpu_time_total / 1e6 for run in runs],
                    "calls": calls_within(stage, "aten::"),
                    "reads": calls_within(stage, "aten::item"),
                }
                for name, stage in runs[0].items()
            }
            synchronize(device)
    return {**data, "seconds": time_rivals(steps, device, samples=5)}


def summary(data: Data) -> dict[str, Value]:
    values = {
        "gain": ratio(data["seconds"]["faulty"], data["seconds"]["mended"]),
        "reads": Value(data["faulty"]["clip"]["reads"]),
    }
    for version in ("faulty", "mended"):
        values[f"{version}_step"] = duration(data["seconds"][version])
        values[f"{version}_calls"] = Value(data[version]["update"]["calls"])
        for stage in ("load", "update"):
            values[f"{version}_{stage}"] = duration(data[version][stage]["seconds"])
    return values


def claims(data: Data) -> Claims:
    def gain(stage: str) -> float:
        return median(data["faulty"][stage]["seconds"]) / median(
            data["mended"][stage]["seconds"]
        )

    losses = zip(data["losses"]["faulty"], data["losses"]["mended"], strict=True)
    return {
        "same_losses": all(abs(a - b) < 1e-3 for a, b in losses),
        "loading_vanishes": gain("load") > 10,
        "no_reads_left": data["mended"]["clip"]["reads"] == 0 < data["faulty"]["clip"]["reads"],
        "fused_is_faster": gain("update") > 1.5,
    }


TEXT = {
    "vi": {
        "caption": "Từng giai đoạn trước và sau khi sửa, tính theo thời gian ở phía CPU.",
        "header": "giai đoạn|trước khi sửa|sau khi sửa|số lần gọi|số lần gọi `item`",
    },
    "en": {
        "caption": "Each stage before and after the repairs, timed on the CPU's side.",
        "header": "stage|before|after|calls|calls of `item`",
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list = []
    for stage in STAGES:
        old, new = data["faulty"][stage], data["mended"][stage]
        counts = [f"{old[key]} → {new[key]}" for key in ("calls", "reads")]
        rows.append([f"`{stage}`", duration(old["seconds"]), duration(new["seconds"]), *counts])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
