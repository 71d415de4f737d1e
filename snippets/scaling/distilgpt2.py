"""What does our GPT write with DistilGPT-2's weights, whole and rounded to 8 and 4 bits?"""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor

from helpers.device import Skip, require_packages
from helpers.folders import user_folder
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size
from shared.gpt import GPT, GPT2, load_gpt2
from shared.kv_cache import generate

DEVICES = ("cpu", "cuda")
PROMPT, COUNT = "The best way to learn a new language is", 12
NAME, FILES = "distilbert/distilgpt2", ("model.safetensors", "tokenizer.json")
DOWNLOAD = f"hf download {NAME} {' '.join(FILES)}"
GROUP = 32  # weights that share a scale
PASSAGE = (
    "The ferry leaves the harbour at six in the morning, long before the shops have opened. "
    "Most of the passengers are workers on their way to the city, and they spend the hour "
    "drinking coffee or sleeping against the windows. In winter the sea is often too rough, "
    "so they have to take the bus, which follows the coast and takes twice as long. Nobody "
    "complains about it, because the island has always lived by the weather."
)


def find_files() -> list[str]:
    """In the book's data folder or Hugging Face's cache. Nothing is downloaded."""
    from transformers.utils import cached_file

    for place in (user_folder("data") / "distilgpt2", NAME):
        try:
            return [cached_file(place, file, local_files_only=True) for file in FILES]
        except (OSError, ValueError):
            continue
    return []


def load(weights_file: str, tokenizer_file: str) -> tuple[GPT, Any]:
    from safetensors.torch import load_file
    from transformers import PreTrainedTokenizerFast

    model = GPT(replace(GPT2, layers=6))
    load_gpt2(model, load_file(weights_file))
    return model, PreTrainedTokenizerFast(tokenizer_file=tokenizer_file)


def rounded(weight: Tensor, bits: int) -> Tensor:
    """What is left of a matrix that is stored as integers, with a scale for each group."""
    groups = weight.reshape(-1, GROUP)
    scale = groups.abs().amax(1, keepdim=True).clamp(min=1e-12) / (2 ** (bits - 1) - 1)
    return ((groups / scale).round() * scale).view_as(weight)


def continued(model: GPT, tokenizer: Any) -> str:
    prompt = torch.tensor([tokenizer.encode(PROMPT)], device=model.wte.weight.device)
    return tokenizer.decode(generate(model, prompt, COUNT)[0].argmax(-1))


def main() -> None:
    if not find_spec("transformers") or not (files := find_files()):
        print(f"This needs `pip install transformers`, and then `{DOWNLOAD}`.")
        return
    from safetensors.torch import load_file
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    model = GPT2LMHeadModel(GPT2Config(n_layer=6, pad_token_id=50256)).eval()
    model.load_state_dict(load_file(files[0]), strict=False)  # the head is the embedding table
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=files[1])
    prompt = tokenizer(PROMPT, return_tensors="pt", return_token_type_ids=False)
    for bits in (32, 4):
        for matrix in model.transformer.h.parameters():
            if bits < 32 and matrix.dim() == 2:
                matrix.data = rounded(matrix.data.t(), bits).t()  # GPT-2 stores it transposed
        text = tokenizer.decode(model.generate(**prompt, max_new_tokens=COUNT)[0])
        print(f"{bits:2} bits: {text}")


def measure(device: torch.device) -> Data:
    require_packages("transformers", "safetensors")
    if not (files := find_files()):
        raise Skip(f"needs DistilGPT-2's weights: {DOWNLOAD}")
    model, tokenizer = load(*files)
    model.to(device).requires_grad_(False)
    passage = torch.tensor([tokenizer.encode(PASSAGE)], device=device)
    whole = {p: p.data for p in model.h.parameters() if p.dim() == 2}
    exact, count = model(passage)[0].softmax(-1), sum(p.numel() for p in whole)
    data: Data = {"prompt": PROMPT, "tokens": passage.numel()}
    for bits in (32, 8, 4):
        for matrix, original in whole.items():
            matrix.data = original if bits == 32 else rounded(original, bits)
        shares = model(passage)[0].softmax(-1)
        data[str(bits)] = {
            "bytes": count * bits // 8 + (bits < 32) * 2 * count // GROUP,  # 16-bit scales
            "moved": (shares - exact).abs().sum(-1).mean().item() / 2,
            "same_choice": (shares.argmax(-1) == exact.argmax(-1)).float().mean().item(),
            "text": continued(model, tokenizer),
        }
    return data


def summary(data: Data) -> dict[str, Value]:
    values = {"tokens": Value(data["tokens"])}
    for bits in ("8", "4"):
        values[f"moved_{bits}"] = Value(100 * data[bits]["moved"], "%", digits=2)
        values[f"same_{bits}"] = Value(100 * data[bits]["same_choice"], "%", digits=3)
    return values


def claims(data: Data) -> Claims:
    return {
        "eight_is_close": data["8"]["moved"] < 0.02,
        "four_is_not": data["4"]["moved"] > 10 * data["8"]["moved"],
    }


TEXT = {
    "vi": {
        "caption": "DistilGPT-2 viết tiếp câu “{}”. Chỉ các ma trận trong các khối được làm "
        "tròn. Cột thứ ba là phần xác suất bị chuyển sang token khác, tính trên một đoạn văn.",
        "header": "số bit|cỡ các ma trận|phần xác suất bị chuyển|phần viết tiếp",
    },
    "en": {
        "caption": "DistilGPT-2 continues “{}”. Only the blocks' matrices are rounded. The "
        "third column is the probability that moves to other tokens, over one passage.",
        "header": "bits|matrices|probability moved|continuation",
    },
}


def show(data: Data, lang: str) -> Result:
    rows = [
        (
            bits,
            byte_size(data[bits]["bytes"]),
            Value(100 * data[bits]["moved"], "%", digits=2),
            " ".join(data[bits]["text"].split()),
        )
        for bits in ("32", "8", "4")
    ]
    text = TEXT[lang]
    return Result(
        text["caption"].format(data["prompt"]), Table(text["header"].split("|"), rows)
    )


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
