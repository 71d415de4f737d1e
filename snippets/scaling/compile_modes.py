"""What does each mode of torch.compile gain on a transformer block, and at what price?"""

import shutil
import time
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.profiler import profile
from torch.utils.benchmark import Timer

from helpers.device import Skip, require_compiler
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, as_modelled, duration, median, ratio
from shared.compiling import COMPILER, count_kernels
from shared.gpt import SMALL, Block
from shared.repayment import break_even

DEVICES = ("cpu", "cuda")
MODES = ("default", "reduce-overhead", "max-autotune")
MODE, BATCH, LENGTH = "default", 4, 128


def first_call(module: nn.Module, x: Tensor, mode: str) -> tuple[Callable, float]:
    """The compiled module, and the seconds until its first answer."""
    start = time.perf_counter()
    compiled = torch.compile(module, mode=mode, fullgraph=True, dynamic=False)
    compiled(x).sum().item()  # waits for the device
    return compiled, time.perf_counter() - start


@torch.no_grad()
def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    torch.set_num_threads(1)  # as Timer does; a change would compile again
    device = "cuda" if torch.cuda.is_available() else "cpu"
    block = nn.TransformerEncoderLayer(256, 4, 1024, 0, "gelu", batch_first=True, device=device)
    x = torch.randn(BATCH, LENGTH, 256, device=device)  # or your own module and input
    compiled, first = first_call(block, x, MODE)
    for name, f in [("eager", block), (MODE, compiled)]:
        seconds = Timer("f(x)", globals={"f": f, "x": x}).blocked_autorange().median
        print(f"{name}: {seconds * 1e3:.2f} ms a call")
    print(f"first call: {first:.1f} s")


def library_share(block: nn.Module, x: Tensor) -> float:
    """The part of an eager call that is spent in matrix products and attention."""
    with profile() as profiler:
        start = time.perf_counter()
        for _ in range(20):
            y = block(x)
        y.sum().item()
        seconds = time.perf_counter() - start
    spent = "self_cpu_time_total" if x.is_cpu else "self_device_time_total"
    rows = [row for row in profiler.key_averages() if row.key.startswith("aten::")]
    library = [row for row in rows if row.key.endswith("mm") or "attention" in row.key]
    return sum(getattr(row, spent) for row in library) / 1e6 / seconds


def against_eager(module: nn.Module, compiled: Callable, x: Tensor) -> dict[str, list[float]]:
    torch.testing.assert_close(compiled(x), module(x), rtol=1e-2, atol=1e-2)
    rivals = {"eager": partial(module, x), "compiled": partial(compiled, x)}
    return time_rivals(rivals, x.device, samples=21)


def measure(device: torch.device) -> Data:
    require_compiler(device)
    from torch._inductor import config, utils

    block, x = Block(SMALL).to(device), torch.randn(BATCH, LENGTH, SMALL.width, device=device)
    data: Data = {"device": device.type}
    with torch.no_grad(), cpu_threads(1), config.patch({"cpp.vec_isa_ok": True}):
        # This first compilation also pays for the process's set-up, so that no mode does.
        layer, token = block.ln_1, torch.randn(1, SMALL.width, device=device)
        data["piece"] = against_eager(layer, first_call(layer, token, "default")[0], token)
        block(x)
        data["library_share"] = library_share(block, x)
        for mode in MODES:
            with utils.fresh_cache():
                torch.compiler.reset()
                (_, cold), sources = utils.run_and_get_code(first_call, block, x, mode)
                if not sources:
                    raise Skip("needs torch.compile, which is switched off")
                torch.compiler.reset()  # forgets the module; the cache on disk remains
                compiled, warm = first_call(block, x, mode)
                data[mode] = {"cold": cold, "warm": warm, **against_eager(block, compiled, x)}
                data[mode]["kernels"] = count_kernels(sources[0])
    return data


def gain(readings: Data) -> float:
    return median([a / b for a, b in zip(readings["eager"], readings["compiled"], strict=True)])


def repaid_after(mode: Data) -> Value:
    eager = median(mode["eager"])
    calls = break_even(mode["cold"], eager, eager / gain(mode))
    return Value(calls, digits=2) if gain(mode) > 1 else Value("∞")


def summary(data: Data) -> dict[str, Value]:
    default = data["default"]
    return {
        "library_share": Value(100 * data["library_share"], "%", digits=2),
        "ceiling": as_modelled(Value(1 / data["library_share"], "×", digits=2)),
        "eager": duration(default["eager"]),
        "gain": ratio(default["eager"], default["compiled"]),
        "cold": Value(default["cold"], "s", digits=2),
        "warm": Value(default["warm"], "s", digits=2),
        "generated": Value(default["kernels"]["generated"]),
        "library": Value(default["kernels"]["library"]),
        "piece_eager": duration(data["piece"]["eager"]),
        "piece_compiled": duration(data["piece"]["compiled"]),
    }


def claims(data: Data) -> Claims:
    on_cpu, gains = data["device"] == "cpu", [gain(data[mode]) for mode in MODES]
    return {
        "little_to_gain": max(gains) < 1.5 if on_cpu else None,
        "replay_wins": None if on_cpu else gains[1] > gains[0],
        "cache_helps": all(data[mode]["warm"] < data[mode]["cold"] / 2 for mode in MODES),
        "piece_loses": gain(data["piece"]) < 1,
    }


TEXT = {
    "vi": {
        "caption": "Lượt xuôi của một khối, với 4 × 128 token. Lần gọi đầu được đo một lần khi "
        "chưa có bộ nhớ đệm biên dịch, một lần khi đã có; chưa tính thời gian khởi tạo.",
        "header": "chế độ|mức tăng tốc|lần đầu, chưa có bộ nhớ đệm|"
        "lần đầu, có sẵn bộ nhớ đệm|"
        "hoà vốn sau (lần gọi)",
    },
    "en": {
        "caption": "The forward pass of one block, on 4 × 128 tokens. The first call is timed "
        "once with a cold cache and once with a warm one, without the process's set-up.",
        "header": "mode|speed-up|cold|warm|repaid after (calls)",
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list = []
    for name in MODES:
        mode = data[name]
        first = [Value(mode[cache], "s", digits=2) for cache in ("cold", "warm")]
        speedup = ratio(mode["eager"], mode["compiled"])
        rows.append([f"`{name}`", speedup, *first, repaid_after(mode)])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
