"""One model, one set of weights, five ways to run it: what does each cost on one thread?"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils.benchmark import Timer

from helpers.device import require_compiler, require_packages
from helpers.plots import BLUE, GREEN, ORANGE
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_once, time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio
from shared.onnx_models import export_onnx, open_session
from shared.runtime_trials import BATCHES, WIDTH, cores_in_use, latency_chart, small_mlp

DEVICES = ("cpu",)


def as_function(layers: list[tuple[Any, Any]], x: Any) -> Any:
    """The same model for JAX: each layer is a weight and a bias."""
    import jax.numpy as jnp

    for weight, bias in layers[:-1]:
        x = jnp.maximum(x @ weight + bias, 0)
    weight, bias = layers[-1]
    return x @ weight + bias


def jax_on_one_thread() -> Any:
    """Must come before JAX's first computation, which is when XLA sizes its thread pool."""
    os.environ["PJRT_NPROC"] = "1"
    import jax

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # no second, helping thread
    return jax


@torch.no_grad()
def main() -> None:
    if not all(map(find_spec, ["jax", "onnxscript", "onnxruntime"])):
        print("This needs the packages jax, onnxscript and onnxruntime.")
        return
    jax, model = jax_on_one_thread(), small_mlp()
    with tempfile.TemporaryDirectory() as folder:
        export_onnx(model, torch.zeros(2, WIDTH), Path(folder, "mlp.onnx"))
        session, jitted = open_session(Path(folder, "mlp.onnx")), jax.jit(as_function)
    linears = [m for m in model if isinstance(m, nn.Linear)]
    layers = jax.device_put([(m.weight.T.numpy(), m.bias.numpy()) for m in linears])
    runtimes: dict[str, tuple[Any, Any]] = {  # how to run it, and how to make its input
        "PyTorch": (model, torch.from_numpy),  # or torch.compile(model)
        "JAX": (lambda x: as_function(layers, x).block_until_ready(), jax.device_put),
        "JAX + jit": (lambda x: jitted(layers, x).block_until_ready(), jax.device_put),
        "ONNX Runtime": (lambda x: session.run(None, {"x": x})[0], np.asarray),
    }
    for batch in BATCHES.values():
        x = torch.randn(batch, WIDTH)
        for name, (run, convert) in runtimes.items():
            own = convert(x.numpy())
            np.testing.assert_allclose(run(own), model(x), atol=1e-5)
            seconds = Timer("run(x)", globals={"run": run, "x": own}).blocked_autorange().median
            print(f"batch {batch:4}, {name:12} {seconds * 1e6:7.1f} µs")


@torch.no_grad()
def compare_runtimes(onnx_file: Path, device: torch.device) -> Data:
    jax, model = jax_on_one_thread(), small_mlp()
    export = time_once(partial(export_onnx, model, torch.zeros(2, WIDTH), onnx_file), device)
    start = time.perf_counter()
    session = open_session(onnx_file)
    loading = time.perf_counter() - start
    linears = [m for m in model if isinstance(m, nn.Linear)]
    layers = jax.device_put([(m.weight.T.numpy(), m.bias.numpy()) for m in linears])
    jitted = jax.jit(as_function)
    runtimes: dict[str, Callable[[Any], Any]] = {
        "torch_eager": model,
        "torch_compiled": torch.compile(model, dynamic=False),
        "jax_eager": lambda x: as_function(layers, x).block_until_ready(),
        "jax_jit": lambda x: jitted(layers, x).block_until_ready(),
        "onnx": lambda x: session.run(None, {"x": x})[0],
    }
    data: Data = {"export": export, "loading": loading, "difference": 0.0}
    for size, batch in BATCHES.items():
        x = torch.randn(batch, WIDTH)
        # Each runtime gets the input in its own array type, so that no conversion is timed.
        inputs = {"torch": x, "jax": jax.device_put(x.numpy()), "onnx": x.numpy()}
        rivals = {n: partial(run, inputs[n.split("_")[0]]) for n, run in runtimes.items()}
        first = {name: time_once(work, device) for name, work in rivals.items()}
        for work in rivals.values():
            output, expected = np.asarray(work()), model(x).numpy()
            np.testing.assert_allclose(output, expected, atol=1e-5)
            data["difference"] = max(data["difference"], float(abs(output - expected).max()))
        data[size] = {"batch": batch, "first": first, "steady": time_rivals(rivals, device)}
    data["cores"] = {name: cores_in_use(work) for name, work in rivals.items()}
    data["flop"] = 2 * sum(m.weight.numel() for m in linears)  # for one example
    return data


def measure(device: torch.device) -> Data:
    require_packages("jax", "onnx", "onnxscript", "onnxruntime")
    require_compiler(device)
    from torch._inductor import config, utils

    # JAX keeps no compiled code between processes, so torch may not either.
    cold = config.patch(cpp_cache_precompile_headers=False, compile_threads=1)
    with tempfile.TemporaryDirectory() as folder, utils.fresh_cache(), cold, cpu_threads(1):
        data = compare_runtimes(Path(folder, "model.onnx"), device)
    return data | {"versions": {name: version(name) for name in ("jax", "onnxruntime")}}


def first_call(data: Data, name: str) -> float:
    """ONNX Runtime does its optimising when it loads the file, so loading counts."""
    return data["small"]["first"][name] + (data["loading"] if name == "onnx" else 0)


def gap(data: Data, size: str) -> float:
    """The slowest runtime's time over the fastest's."""
    times = [median(readings) for readings in data[size]["steady"].values()]
    return max(times) / min(times)


def kernel_gap(data: Data) -> float | None:
    """The gap at the large batch, without the overhead that batch 1 reveals."""
    small, large = data["small"]["steady"], data["large"]["steady"]
    times = [median(large[name]) - median(small[name]) for name in large]
    return max(times) / min(times) if min(times) > 0 else None


def summary(data: Data) -> dict[str, Value]:
    small, large = data["small"]["steady"], data["large"]["steady"]
    saving = median(small["torch_eager"]) - median(small["onnx"])
    setup = data["export"] + first_call(data, "onnx")
    values = {
        "difference": Value(data["difference"], digits=1),
        "cores": Value(max(data["cores"].values()), digits=2),
        "flop": Value(data["flop"], "FLOP", modelled=True),
        "large_batch": Value(data["large"]["batch"]),
        "export": duration(data["export"]),
        "small_gap": Value(gap(data, "small"), "×", digits=2),
        "large_gap": Value(gap(data, "large"), "×", digits=2),
        "kernel_gap": Value(kernel_gap(data), "×", digits=2),
        "jit_gain": ratio(small["jax_eager"], small["jax_jit"]),
        "onnx_gain": ratio(small["torch_eager"], small["onnx"]),
        "onnx_break_even": Value(setup / saving if saving > 0 else None, digits=2),
    }
    for name in small:
        values[f"{name}_first"] = duration(first_call(data, name))
        values[f"{name}_new_shape"] = duration(data["large"]["first"][name])
        values[f"{name}_small"] = duration(small[name])
        values[f"{name}_large"] = duration(large[name])
    return values


def claims(data: Data) -> Claims:
    small = {name: median(readings) for name, readings in data["small"]["steady"].items()}
    large = {name: median(readings) for name, readings in data["large"]["steady"].items()}
    compilers = ("torch_compiled", "jax_jit")
    return {
        "one_thread": max(data["cores"].values()) < 1.1,
        "first_call_compiles": all(first_call(data, n) > 100 * small[n] for n in compilers),
        "new_shape_compiles": all(data["large"]["first"][n] > 10 * large[n] for n in compilers),
        "jit_helps": small["jax_eager"] > 2 * small["jax_jit"],
        "onnx_beats_eager": small["torch_eager"] > 2 * small["onnx"],
        "compile_gains_little": all(
            t["torch_compiled"] > 0.75 * t["torch_eager"] for t in (small, large)
        ),
        "gap_narrows": gap(data, "large") < gap(data, "small") / 2,
    }


NAMES = {
    "torch_eager": "PyTorch",
    "torch_compiled": "PyTorch + compile",
    "jax_eager": "JAX",
    "jax_jit": "JAX + jit",
    "onnx": "ONNX Runtime",
}
TEXT = {
    "vi": {
        "caption": "Cùng mô hình, cùng trọng số, FP32, một luồng CPU; JAX {jax}, ONNX Runtime "
        "{onnxruntime}. Thời gian của lần gọi đầu chỉ được đo một lần.",
        "alt": "Độ trễ sau khởi động của năm cách chạy, ở batch nhỏ và batch lớn.",
        "header": "cách chạy|lần gọi đầu|lần gọi đầu với hình dạng mới",
        "latency": "độ trễ sau khởi động ở batch {} ({})",
    },
    "en": {
        "caption": "Same model, same weights, FP32, one CPU thread; JAX {jax}, ONNX Runtime "
        "{onnxruntime}. A first call can be timed only once.",
        "alt": "Steady latency of five ways to run the model, at a small and a large batch.",
        "header": "runtime|first call|first call at a new shape",
        "latency": "steady latency at batch {} ({})",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    colors = [BLUE, BLUE, GREEN, GREEN, ORANGE]
    figure = latency_chart(data, NAMES, colors, text["alt"], text["latency"])
    rows: list[list[Value | str]] = [
        [label, duration(first_call(data, name)), duration(data["large"]["first"][name])]
        for name, label in NAMES.items()
    ]
    caption = text["caption"].format(**data["versions"])
    return Result(caption, figure, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
