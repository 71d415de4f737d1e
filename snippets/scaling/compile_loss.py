"""Should you compile the model, or the function that returns its loss?"""

import shutil
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.utils.benchmark import Timer

from helpers.device import require_compiler
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, byte_size, duration, ratio
from shared.allocated import allocated_peak
from shared.compiling import COMPILER, QUICK_SETUP
from shared.gpt import next_token_loss

DEVICES = ("cpu", "cuda")
WIDTH, VOCABULARY = 64, 8192
TOKENS = {"cpu": 512, "cuda": 32768}


def three_steps(device: torch.device) -> dict[str, Callable[[], Tensor]]:
    with device:  # your model and data here
        model = nn.Sequential(nn.Embedding(VOCABULARY, WIDTH), nn.Linear(WIDTH, VOCABULARY))
        tokens, targets = torch.randint(VOCABULARY, (2, TOKENS[device.type]))
    compiled_model = torch.compile(model, options=QUICK_SETUP)

    def loss() -> Tensor:
        return next_token_loss(model(tokens), targets)

    def step(forward: Callable[[], Tensor]) -> Tensor:
        (value := forward()).backward()
        model.zero_grad()
        return value.detach()

    return {
        "eager": partial(step, loss),
        "model": partial(step, lambda: next_token_loss(compiled_model(tokens), targets)),
        "loss": partial(step, torch.compile(loss, options=QUICK_SETUP)),
    }


def warm_peak(step: Callable[[], Tensor], device: torch.device) -> int:
    step()  # compiles
    return allocated_peak(lambda: step, device)


def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    torch.set_num_threads(1)  # as Timer does; a change would compile again
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    for name, step in three_steps(device).items():
        peak = warm_peak(step, device)
        seconds = Timer("step()", globals={"step": step}).timeit(3).median
        print(f"{name}: {peak / 1e6:.0f} MB, {seconds * 1e3:.1f} ms")


def measure(device: torch.device) -> Data:
    require_compiler(device)
    steps = three_steps(device)
    with cpu_threads(1):
        peaks = {name: warm_peak(step, device) for name, step in steps.items()}
        for step in steps.values():
            torch.testing.assert_close(step(), steps["eager"](), rtol=1e-3, atol=1e-3)
    return {
        "tokens": TOKENS[device.type],
        "table_bytes": 4 * TOKENS[device.type] * VOCABULARY,
        "peak": peaks,
        "seconds": time_rivals(steps, device),
    }


def summary(data: Data) -> dict[str, Value]:
    seconds = data["seconds"]
    return {
        "table": byte_size(data["table_bytes"], modelled=True),
        **{f"{name}_peak": byte_size(peak) for name, peak in data["peak"].items()},
        **{f"{n}_gain": ratio(seconds["eager"], seconds[n]) for n in ("model", "loss")},
    }


def claims(data: Data) -> Claims:
    saved = {
        name: (data["peak"]["eager"] - peak) / data["table_bytes"]
        for name, peak in data["peak"].items()
    }
    return {
        "model_saves_nothing": abs(saved["model"]) < 0.25,
        "two_tables_go": saved["loss"] > 1.5,
    }


TEXT = {
    "vi": {
        "caption": "Lượt xuôi và lượt ngược qua một bảng embedding, tầng ra và hàm mất mát, "
        "với {} token và bộ từ vựng gồm {} mục. Bộ nhớ chưa tính trọng số.",
        "header": "phần được biên dịch|mức bộ nhớ cao nhất|thời gian",
        "names": "không biên dịch|chỉ mô hình|mô hình và hàm mất mát",
    },
    "en": {
        "caption": "Both passes through an embedding, an output head and the loss, for {} "
        "tokens and a vocabulary of {}. The peak leaves out the weights.",
        "header": "compiled|peak|time",
        "names": "nothing|the model|the model and its loss",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [
        (label, byte_size(data["peak"][name]), duration(data["seconds"][name]))
        for name, label in zip(
            ("eager", "model", "loss"), text["names"].split("|"), strict=True
        )
    ]
    caption = text["caption"].format(Value(data["tokens"]), Value(VOCABULARY))
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
