"""What does the same model cost in TensorFlow: eagerly, as a graph, and through XLA?"""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils.benchmark import Timer

from helpers.device import require_packages
from helpers.plots import BLUE, ORANGE
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_once, time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio
from shared.runtime_trials import BATCHES, WIDTH, cores_in_use, latency_chart, small_mlp

DEVICES = ("cpu",)


def tensorflow_on_one_thread() -> Any:
    """Must come before TensorFlow's first operation, which is when it makes its threads."""
    import tensorflow as tf

    tf.config.set_visible_devices([], "GPU")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    return tf


def three_modes(tf: Any, model: nn.Sequential) -> dict[str, Callable]:
    linears = [m for m in model if isinstance(m, nn.Linear)]
    layers = [[tf.constant(p.detach().numpy()) for p in (m.weight.T, m.bias)] for m in linears]

    def forward(x: Any) -> Any:
        for number, (weight, bias) in enumerate(layers):
            x = tf.nn.bias_add(tf.matmul(tf.nn.relu(x) if number else x, weight), bias)
        return x

    graph, xla = tf.function(forward), tf.function(forward, jit_compile=True)
    return {"eager": forward, "graph": graph, "xla": xla}


def main() -> None:
    if not find_spec("tensorflow"):
        print("This needs the package tensorflow.")
        return
    tf = tensorflow_on_one_thread()
    modes = three_modes(tf, small_mlp())
    for batch in BATCHES.values():
        x = tf.random.normal((batch, WIDTH))
        for name, run in modes.items():
            seconds = Timer("run(x)", globals={"run": run, "x": x}).blocked_autorange().median
            print(f"batch {batch:4}, {name:5} {seconds * 1e6:7.1f} µs")


@torch.no_grad()
def measure(device: torch.device) -> Data:
    require_packages("tensorflow")
    tf, model = tensorflow_on_one_thread(), small_mlp()
    modes, empty = three_modes(tf, model), tf.function(lambda x: x)
    data: Data = {"tensorflow": tf.__version__}
    with cpu_threads(1):
        for size, batch in BATCHES.items():
            x = torch.randn(batch, WIDTH)
            own = tf.constant(x.numpy())
            rivals = {name: partial(run, own) for name, run in modes.items()}
            first = {name: time_once(work, device) for name, work in rivals.items()}
            for work in rivals.values():
                np.testing.assert_allclose(work(), model(x), atol=1e-5)
            rivals |= {"torch": partial(model, x), "empty": partial(empty, own)}
            data[size] = {"batch": batch, "first": first, "steady": time_rivals(rivals, device)}
        data["cores"] = {name: cores_in_use(work) for name, work in rivals.items()}
    return data


def summary(data: Data) -> dict[str, Value]:
    small = data["small"]["steady"]
    values = {f"{name}_small": duration(readings) for name, readings in small.items()}
    for size in BATCHES:
        steady = data[size]["steady"]
        values[f"{size}_gap"] = ratio(steady["eager"], steady["torch"])
    return values


def claims(data: Data) -> Claims:
    small, large = (
        {name: median(readings) for name, readings in data[size]["steady"].items()}
        for size in BATCHES
    )
    return {
        "one_thread": max(data["cores"][mode] for mode in data["small"]["first"]) < 1.25,
        "eager_costs_more": small["eager"] > 2 * small["torch"],
        "graphs_gain_little": small["eager"] < 3 * min(small["graph"], small["xla"]),
        "entry_is_costly": small["empty"] > small["torch"],
        "gap_narrows": large["eager"] / large["torch"] < small["eager"] / small["torch"] / 1.25,
    }


NAMES = {"torch": "PyTorch", "eager": "TensorFlow", "graph": "+ tf.function", "xla": "+ XLA"}
TEXT = {
    "vi": {
        "caption": "Vẫn mô hình ấy trong TensorFlow {tensorflow}, FP32, một luồng CPU. PyTorch "
        "chạy tức thời được đo lại trong cùng tiến trình để làm mốc.",
        "alt": "Độ trễ sau khởi động của ba chế độ TensorFlow và của PyTorch, ở batch "
        "nhỏ và lớn.",
        "header": "cách chạy|lần gọi đầu|lần gọi đầu với hình dạng mới",
        "latency": "độ trễ sau khởi động ở batch {} ({})",
    },
    "en": {
        "caption": "The same model in TensorFlow {tensorflow}, FP32, one CPU thread. Eager "
        "PyTorch is timed again in the same process, as a yardstick.",
        "alt": "Steady latency of TensorFlow's three modes and of PyTorch, at two batches.",
        "header": "runtime|first call|first call at a new shape",
        "latency": "steady latency at batch {} ({})",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure = latency_chart(data, NAMES, [BLUE, *[ORANGE] * 3], text["alt"], text["latency"])
    rows: list[list[Value | str]] = [
        [NAMES[name], *(duration(data[size]["first"][name]) for size in BATCHES)]
        for name in data["small"]["first"]
    ]
    return Result(
        text["caption"].format(**data), figure, Table(text["header"].split("|"), rows)
    )


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
