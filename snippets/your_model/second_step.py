"""Why can a model survive its first training step on a 16 GB card, and not its second?"""

from dataclasses import replace

import torch
from torch import nn

from helpers.plots import BLUE, ORANGE, RED, chart, legend_above
from helpers.report import Result, report
from helpers.values import Claims, Data, Value, as_modelled, byte_size
from shared.gpt import GPT, GPT2, next_token_loss
from shared.gpu_rehearsal import rehearse_for_gpu
from shared.instrument import Step, rehearse, training

DEVICES = ("cpu",)
BATCH, LENGTH = 8, 1024
ROOM = 15.6e9  # a T4's memory, less half a gigabyte for CUDA itself


def my_step() -> Step:
    """Your model, input and loss here. They must all be made inside this function."""
    model = nn.Sequential(
        *(nn.TransformerEncoderLayer(1024, 16, 4096, 0, activation="gelu") for _ in range(24))
    )
    x = torch.randn(LENGTH, BATCH, 1024)
    return training(model, lambda: model(x).square().mean())


def main() -> None:
    logs, not_priced = rehearse_for_gpu(my_step)
    for number, log in enumerate(logs, 1):
        peak = max(log, key=lambda op: op.alive)
        verdict = "fits" if peak.alive <= ROOM else "does not fit"
        print(f"step {number}: {peak.alive / 1e9:.1f} GB in {peak.name}, which {verdict}")
    if not_priced:
        print("Do not trust that. This could not price:", ", ".join(not_priced))


def gpt2_step() -> Step:
    model = GPT(replace(GPT2, fused=False))
    tokens, targets = torch.randint(GPT2.vocabulary, (2, BATCH, LENGTH))
    return training(model, lambda: next_token_loss(model(tokens), targets))


def measure(device: torch.device) -> Data:
    logs = rehearse(gpt2_step)
    return {"megabytes": [[round(op.alive / 1e6) for op in log] for log in logs]}


def summary(data: Data) -> dict[str, Value]:
    first, second = (1e6 * max(step) for step in data["megabytes"])
    return {
        "first": as_modelled(byte_size(first)),
        "second": as_modelled(byte_size(second)),
        "growth": as_modelled(Value((second - first) / 1e9, "GB", digits=2)),
        "room": byte_size(ROOM, modelled=True),
    }


def claims(data: Data) -> Claims:
    first, second = (1e6 * max(step) for step in data["megabytes"])
    moments = 8 * 124.44e6
    return {
        "only_the_first_fits": first < ROOM < second,
        "grows_by_the_moments": abs((second - first) / moments - 1) < 0.05,
    }


TEXT = {
    "vi": {
        "caption": "Mức dùng bộ nhớ ở hai bước đầu của GPT-2, đếm trên tensor giả.",
        "alt": "Hai con sóng bộ nhớ. Con sóng thứ hai cao hơn và vượt dung lượng của card.",
        "x": "số thứ tự của phép toán",
        "y": "bộ nhớ đang dùng (GB)",
        "step": "bước {}",
        "room": "bộ nhớ khả dụng của T4",
    },
    "en": {
        "caption": "The bytes alive through GPT-2's first two steps, counted on fake tensors.",
        "alt": "Two waves of memory. The second is higher, and crosses the card's limit.",
        "x": "operation",
        "y": "alive (GB)",
        "step": "step {}",
        "room": "room on a T4",
    },
}


def show(data: Data, lang: str) -> Result:
    text, start = TEXT[lang], 0
    figure, axes = chart(text["alt"])
    for number, (step, color) in enumerate(zip(data["megabytes"], (BLUE, ORANGE), strict=True)):
        places, label = range(start, start + len(step)), text["step"].format(number + 1)
        axes.plot(places, [size / 1e3 for size in step], color=color, label=label, linewidth=1)
        start += len(step)
    axes.axhline(ROOM / 1e9, color=RED, linestyle="--", linewidth=1, label=text["room"])
    axes.set(xlabel=text["x"], ylabel=text["y"], ylim=(0, None))
    legend_above(figure, 3)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
