"""How long would the mini framework take to train the MNIST network?"""

import time
from functools import partial

import torch

from helpers.report import Result, Table, report
from helpers.timing import time_once, time_rivals
from helpers.values import Claims, Data, Value, as_modelled, duration, median, ratio
from mini.framework import Adam, Dropout, Linear, ReLU, Sequential, mini_step
from shared.mnist_network import make_model, train_step

DEVICES = ("cpu",)
BATCH, STEPS = 64, 9380  # ten epochs of 60 000 images


def linear_layers() -> list[Linear]:
    return [Linear(784, 256), Linear(256, 128), Linear(128, 10)]


def main() -> None:
    model, x = Sequential(*linear_layers()), torch.rand(BATCH, 784).tolist()
    start = time.perf_counter()
    model.backward(model.forward(x))
    seconds = time.perf_counter() - start
    print(f"one step: {seconds:.1f} s; ten epochs: {seconds * STEPS / 3600:.1f} hours")


def measure(device: torch.device) -> Data:
    x, y = torch.rand(BATCH, 784), torch.randint(10, (BATCH,))
    first, second, last = linear_layers()
    mini = Sequential(first, ReLU(), Dropout(0.2), second, ReLU(), Dropout(0.2), last)
    in_python = partial(mini_step, mini, Adam(mini.parameters(), 1e-3), x.tolist(), y.tolist())
    twin = make_model()
    in_torch = partial(train_step, twin, torch.optim.Adam(twin.parameters()), x, y)
    readings = time_rivals({"torch": in_torch}, device)["torch"]
    return {"mini": [time_once(in_python, device)], "torch": [median(readings)]}


def ten_epochs(data: Data, name: str, hours: str = "h") -> Value:
    seconds = STEPS * median(data[name])
    return as_modelled(
        Value(seconds / 3600, hours, digits=2) if seconds > 3600 else duration(seconds)
    )


def summary(data: Data) -> dict[str, Value]:
    return {
        "step": duration(data["mini"]),
        "training": ten_epochs(data, "mini"),
        "ratio": ratio(data["mini"], data["torch"]),
    }


def claims(data: Data) -> Claims:
    return {"hours": STEPS * median(data["mini"]) > 3600 > 10 * STEPS * median(data["torch"])}


TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện mạng MNIST trên một luồng CPU. Thời gian của mười "
        "epoch được suy ra từ bước này.",
        "header": "framework|một bước|mười epoch (ước tính)",
        "mini": "framework mini",
        "h": "giờ",
    },
    "en": {
        "caption": "One step of the MNIST network on one CPU thread, and the ten epochs that "
        "it implies.",
        "header": "framework|one step|ten epochs, estimated",
        "mini": "mini framework",
        "h": "h",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [
        (text.get(name, "PyTorch"), duration(data[name]), ten_epochs(data, name, text["h"]))
        for name in data
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
