"""Does a cache of keys and values give the same tokens, and how much sooner?"""

from functools import partial

import torch
from torch import Tensor

from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, as_modelled, byte_size, duration, median, ratio
from shared.gpt import GPT, SMALL, fused_attention
from shared.kv_cache import Cache, empty_caches, generate, last_logits

PROMPT, COUNT = 128, 16


def generate_afresh(model: GPT, tokens: Tensor, count: int) -> Tensor:
    """With no cache, every new token takes the whole text through the network again."""
    logits = []
    for _ in range(count):
        logits.append(last_logits(model, tokens))
        tokens = torch.cat([tokens, logits[-1].argmax(-1, keepdim=True)], 1)
    return torch.stack(logits, 1)


def main() -> None:
    q, k, v = torch.randn(3, 1, 4, PROMPT + COUNT, 64)  # one text, four heads
    cache = Cache(torch.zeros_like(k), torch.zeros_like(v))
    steps = [slice(PROMPT), *(slice(i, i + 1) for i in range(PROMPT, PROMPT + COUNT))]
    cached = torch.cat([cache.attend(q[:, :, s], k[:, :, s], v[:, :, s]) for s in steps], 2)
    print(
        f"differs from one whole pass by {(cached - fused_attention(q, k, v)).abs().max():.0e}"
    )
    size = (cache.keys.nbytes + cache.values.nbytes) // cache.length
    print(f"this block's cache: {size} bytes a token")


def measure(device: torch.device) -> Data:
    model = GPT(SMALL).to(device)
    job = (model, torch.randint(SMALL.vocabulary, (1, PROMPT), device=device), COUNT)
    rivals = {"afresh": partial(generate_afresh, *job), "cached": partial(generate, *job)}
    with cpu_threads(1):
        afresh, cached = (rival() for rival in rivals.values())
    token_bytes = sum(c.keys.nbytes + c.values.nbytes for c in empty_caches(model, 1, 1))
    return {
        "device": device.type,
        "difference": (afresh - cached).abs().max().item(),
        "same_tokens": torch.equal(afresh.argmax(-1), cached.argmax(-1)),
        "token_bytes": token_bytes,
        "passed": {"afresh": sum(range(PROMPT, PROMPT + COUNT)), "cached": PROMPT + COUNT - 1},
        "seconds": time_rivals(rivals, device, samples=5),
    }


def cost_of_travelling_alone(data: Data) -> float:
    """A decoded token's time, over that of a token in a whole text."""
    afresh, cached = (median(data["seconds"][method]) for method in ("afresh", "cached"))
    in_company = afresh / data["passed"]["afresh"]
    return (cached - PROMPT * in_company) / (COUNT - 1) / in_company


def summary(data: Data) -> dict[str, Value]:
    passed = data["passed"]
    return {
        "difference": Value(data["difference"], digits=1),
        "token_bytes": byte_size(data["token_bytes"]),
        "work_saved": as_modelled(Value(passed["afresh"] / passed["cached"], "×", digits=2)),
        "alone": Value(cost_of_travelling_alone(data), "×", digits=2),
        "gain": ratio(data["seconds"]["afresh"], data["seconds"]["cached"]),
    }


def claims(data: Data) -> Claims:
    return {
        "same_output": data["same_tokens"] and data["difference"] < 1e-4,
        "alone_is_dearer": cost_of_travelling_alone(data) > 4,
    }


TEXT = {
    "vi": {
        "caption": "Sinh 16 token sau một prompt dài 128 token.",
        "header": "cách làm|số token đi qua mạng|thời gian",
        "afresh": "tính lại từ đầu",
        "cached": "dùng KV cache",
    },
    "en": {
        "caption": "Generating 16 tokens after a prompt of 128.",
        "header": "method|tokens through the network|time",
        "afresh": "afresh",
        "cached": "with a KV cache",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [(text[m], data["passed"][m], duration(s)) for m, s in data["seconds"].items()]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
