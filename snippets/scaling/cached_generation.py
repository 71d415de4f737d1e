"""Does a cache of keys and values give the same tokens, and how much sooner?"""

from functools import partial

import torch
from torch import Tensor
from torch.utils.benchmark import Timer

from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, as_modelled, byte_size, duration, median, ratio
from shared.gpt import GPT, SMALL
from shared.kv_cache import empty_caches, generate, last_logits

PROMPT, COUNT = 128, 16


def generate_afresh(model: GPT, tokens: Tensor, count: int) -> Tensor:
    """With no cache, every new token takes the whole text through the network again."""
    logits = []
    for _ in range(count):
        logits.append(last_logits(model, tokens))
        tokens = torch.cat([tokens, logits[-1].argmax(-1, keepdim=True)], 1)
    return torch.stack(logits, 1)


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    model = GPT(SMALL).to(device)
    job = (model, torch.randint(SMALL.vocabulary, (1, PROMPT), device=device), COUNT)
    for method in (generate_afresh, generate):
        seconds = Timer("f(*job)", globals={"f": method, "job": job}).timeit(1).median
        print(f"{method.__name__}: {seconds * 1e3:.0f} ms")
    print(f"logits differ by {(generate(*job) - generate_afresh(*job)).abs().max():.0e}")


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


def summary(data: Data) -> dict[str, Value]:
    passed = data["passed"]
    return {
        "difference": Value(data["difference"], digits=1),
        "token_bytes": byte_size(data["token_bytes"]),
        "work_saved": as_modelled(Value(passed["afresh"] / passed["cached"], "×", digits=2)),
        "gain": ratio(data["seconds"]["afresh"], data["seconds"]["cached"]),
    }


def claims(data: Data) -> Claims:
    gain = median(data["seconds"]["afresh"]) / median(data["seconds"]["cached"])
    return {
        "same_output": data["same_tokens"] and data["difference"] < 1e-4,
        "less_than_the_count": gain < data["passed"]["afresh"] / data["passed"]["cached"],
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
