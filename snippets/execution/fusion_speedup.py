"""When does compiling eight chained operations make them faster, and what does it save?"""

import math
import shutil
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch.utils.benchmark import Timer

from helpers.plots import GREEN, GREY, chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio, typical
from shared.compiling import COMPILER, compile_checked, eight_operations
from shared.repayment import break_even

SIZES = [10, 100, 1000, 10**4, 10**5, 10**6, 10**7]


def eight_in_buffers(x: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """The same kernels and the same bytes, written to memory that exists already."""
    torch.add(torch.mul(x, 2.0, out=a), 1.0, out=b)
    torch.sub(torch.clamp_min(b, 0, out=a), 3.0, out=b)
    torch.mul(torch.abs(b, out=a), 0.5, out=b)
    return torch.clamp_min(torch.sub(b, 1.0, out=a), 0, out=b)


def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    torch.set_num_threads(1)  # as Timer does; a change would compile again
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    compiled = torch.compile(eight_operations, dynamic=True)  # or your own function
    for size in SIZES[::-3]:
        x, a, b = (torch.randn(size, device=device) for _ in range(3))
        torch.testing.assert_close(compiled(x), eight_in_buffers(x, a, b))
        for work in ("eight_operations(x)", "eight_in_buffers(x, a, b)", "compiled(x)"):
            seconds = Timer(work, globals=globals() | locals()).blocked_autorange().median
            print(f"{size:8} numbers: {seconds * 1e6:6.0f} µs for {work}")


def page_faults(work: Callable[[], object]) -> int | None:
    if sys.platform == "win32":  # which has no getrusage
        return None
    from resource import RUSAGE_SELF, getrusage

    before = getrusage(RUSAGE_SELF).ru_minflt
    work()
    return getrusage(RUSAGE_SELF).ru_minflt - before


def reusing_memory(x: torch.Tensor) -> dict[str, Callable[[], object]]:
    """The eager and the compiled chain, with nothing left to allocate."""
    a, b, out = (torch.empty_like(x) for _ in range(3))
    compiled, _ = compile_checked(lambda x: out.copy_(eight_operations(x)), x)
    for result in (eight_in_buffers(x, a, b), compiled(x)):
        torch.testing.assert_close(result, eight_operations(x))
    return {
        "reused_eager": partial(eight_in_buffers, x, a, b),
        "reused_compiled": partial(compiled, x),
    }


def measure(device: torch.device) -> Data:
    sizes = [*SIZES, 10 * SIZES[-1]] if device.type == "cuda" else SIZES
    compiled, kernels = compile_checked(eight_operations, torch.randn(SIZES[-1], device=device))
    data: Data = {"device": device.type, "sizes": sizes, **kernels}
    for size in sizes:
        x = torch.randn(size, device=device)
        rivals = {"eager": partial(eight_operations, x), "compiled": partial(compiled, x)}
        reusing = reusing_memory(x) if size == sizes[-1] else {}
        for mode, readings in time_rivals(rivals | reusing, device, samples=7).items():
            data.setdefault(mode, []).append(readings)
    data["faults"] = [page_faults(rivals["eager"]), page_faults(reusing["reused_eager"])]
    return data


def largest(data: Data, memory: str) -> list[list[float]]:
    """The eager and compiled readings at the largest size, in "fresh" or "reused" memory."""
    prefix = "reused_" if memory == "reused" else ""
    return [data[prefix + mode][-1] for mode in ("eager", "compiled")]


def calls_a_second(data: Data, memory: str) -> float:
    """Calls that repay one second of compiling."""
    return break_even(1, *map(median, largest(data, memory)))


def by_memory(data: Data) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for memory, faults in zip(("fresh", "reused"), data["faults"], strict=True):
        (eager, compiled), calls = largest(data, memory), calls_a_second(data, memory)
        values |= {
            f"{memory}_faults": Value(faults),
            f"{memory}_eager": duration(eager),
            f"{memory}_compiled": duration(compiled),
            f"{memory}_speedup": ratio(eager, compiled),
            f"{memory}_calls": Value(calls, digits=2) if math.isfinite(calls) else Value("∞"),
        }
    shares = 1 - np.divide(data["reused_eager"][-1], data["eager"][-1])
    return values | {"fresh_share": typical(shares, "%", 100)}


def summary(data: Data) -> dict[str, Value]:
    eager, compiled = data["eager"], data["compiled"]
    return {
        "workload": Value(f"≤ {Value(data['sizes'][-1])}"),
        "kernels": Value(data["generated"]),
        "small_eager": duration(eager[0]),
        "small_compiled": duration(compiled[0]),
        "small_speedup": ratio(eager[0], compiled[0]),
        "large_size": Value(data["sizes"][-1]),
        "large_eager": duration(eager[-1]),
        "large_compiled": duration(compiled[-1]),
        "large_speedup": ratio(eager[-1], compiled[-1]),
        **(by_memory(data) if "faults" in data else {}),
    }


def claims(data: Data) -> Claims:
    small, large = (median(data["eager"][i]) / median(data["compiled"][i]) for i in (0, -1))
    verdicts: Claims = {"large_gains": large > 3, "small_gains_little": small < 3}
    if "faults" not in data:
        return verdicts
    eager, compiled = map(median, largest(data, "reused"))
    on_cpu = data["device"] == "cpu"  # on a GPU, PyTorch keeps freed memory and reuses it
    later = calls_a_second(data, "reused") > 2 * calls_a_second(data, "fresh")
    return verdicts | {
        "pages_dominate": median(data["eager"][-1]) > 2 * eager if on_cpu else None,
        "fusion_still_wins": eager > 3 * compiled,
        "repaid_later": later if on_cpu else None,
    }


TEXT = {
    "vi": {
        "caption": "Tám phép toán nối tiếp, khi chạy tức thời và sau khi biên dịch. Chưa tính "
        "thời gian biên dịch.",
        "alt": "Thời gian một lần gọi và mức tăng tốc theo số phần tử, trên các trục logarit.",
        "size": "số phần tử",
        "time": "một lần gọi (µs)",
        "speedup": "mức tăng tốc",
        "eager": "chạy tức thời",
        "compiled": "đã biên dịch",
        "model": "dự đoán",
        "even": "ngang nhau",
        "header": "{} phần tử|cấp vùng nhớ mới|dùng lại vùng nhớ",
        "faults": "số lỗi trang khi chạy tức thời",
    },
    "en": {
        "caption": "Eight chained operations, eager and compiled. Compile time is left out.",
        "alt": "Time for a call, and the speed-up, against the number of elements.",
        "size": "elements",
        "time": "one call (µs)",
        "speedup": "speed-up",
        "eager": "eager",
        "compiled": "compiled",
        "model": "predicted",
        "even": "no gain",
        "header": "{} numbers|fresh memory|reused",
        "faults": "page faults, eager",
    },
}


def show(data: Data, lang: str) -> Result:
    text, sizes = TEXT[lang], data["sizes"]
    figure, (times, gains) = chart(text["alt"], 4.6, nrows=2, sharex=True)
    for mode in ("eager", "compiled"):
        plot_samples(times, sizes, data[mode], scale=1e6, label=text[mode])
    logarithmic(times)
    times.set(ylabel=text["time"])
    plot_samples(gains, sizes, list(np.divide(data["eager"], data["compiled"])), color=GREEN)
    gains.axhline(8, color=GREY, linestyle="--")
    gains.axhline(1, color=GREY)
    gains.annotate(text["model"], (sizes[0], 8), (0, 4), textcoords="offset points", size=9)
    gains.annotate(
        text["even"], (sizes[-1], 1), (0, 4), textcoords="offset points", size=9, ha="right"
    )
    logarithmic(gains, "y")
    gains.set(xlabel=text["size"], ylabel=text["speedup"])
    gains.set_yticks([0.5, 1, 2, 4, 8, 16], ["0.5×", "1×", "2×", "4×", "8×", "16×"])
    legend_above(figure)
    if "faults" not in data:
        return Result(text["caption"], figure)
    values, header = by_memory(data), text["header"].format(Value(sizes[-1])).split("|")
    rows = [
        (text[row], values[f"fresh_{row}"], values[f"reused_{row}"])
        for row in ("faults", "eager", "compiled", "speedup")
    ]
    return Result(text["caption"], figure, Table(header, rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
