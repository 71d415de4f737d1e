"""What shape does a token have at each stage of GPT-2?"""

from typing import Any

import torch

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import GREEN, ORANGE
from helpers.report import Result, report
from helpers.values import Data, Value
from shared.gpt import GPT, GPT2

WATCHED = ["wte", "h.0.attn.c_attn", "h.0.attn", "h.0.mlp.c_fc", "h.0", "h.11", "lm_head"]


def main() -> None:
    with torch.device("meta"):  # shapes only: nothing is allocated
        model, tokens = GPT(GPT2), torch.zeros(8, 1024, dtype=torch.long)
    for name in WATCHED:

        def note(module: Any, inputs: Any, output: torch.Tensor, name: str = name) -> None:
            print(f"{name:16} {tuple(output.shape)!s:18} {output.nbytes / 1e6:5.0f} MB")

        model.get_submodule(name).register_forward_hook(note)
    model(tokens)
    print(sum(p.numel() for p in model.parameters()), "parameters")


def summary(data: Data) -> dict[str, Value]:
    with torch.device("meta"):
        return {"parameters": Value(sum(p.numel() for p in GPT(GPT2).parameters()))}


TEXT = {
    "vi": {
        "caption": "Đường đi của một token qua GPT-2. Cột bên phải cho biết mỗi chặng dùng bao "
        "nhiêu con số để biểu diễn token.",
        "alt": "Token đi qua embedding, qua 12 khối gồm attention và MLP, rồi tới tầng ra.",
        "boxes": "token|embedding|attention:\nđọc các token trước|MLP:\nxử lý riêng từng token|"
        "tầng ra|logit",
        "repeat": "× 12 khối",
    },
    "en": {
        "caption": "A token's way through GPT-2. On the right, how many numbers stand for it.",
        "alt": "A token passes the embedding, attention and an MLP 12 times, then the head.",
        "boxes": "token|embedding|attention:\nread earlier tokens|MLP:\neach token alone|"
        "output head|logits",
        "repeat": "× 12 blocks",
    },
}


def show(data: Data, lang: str) -> Result:
    text, d, words = TEXT[lang], GPT2.width, Value(GPT2.vocabulary)
    sizes = ["1", f"1 → {d}", f"{d} → {3 * d} → {d}", f"{d} → {4 * d} → {d}"]
    sizes += [f"{d} → {words}", f"{words}"]
    colors = [None, GREEN, ORANGE, ORANGE, GREEN, None]
    boxes = {"repeat": Box(text["repeat"], 0, 2.5, None)}
    for row, label in enumerate(text["boxes"].split("|")):
        boxes[str(row)] = Box(label, 1, row, colors[row])
        boxes[f"size {row}"] = Box(sizes[row], 2, row, None)
    arrows = [Arrow(str(row), str(row + 1)) for row in range(5)]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows))


if __name__ == "__main__":
    report(show, summary)
