"""At which tensor sizes does compiling eight chained operations make them faster?"""

import shutil
from functools import partial

import numpy as np
import torch
from torch.utils.benchmark import Timer

from helpers.plots import GREEN, GREY, chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio
from shared.compiling import COMPILER, compile_checked, eight_operations


def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    torch.set_num_threads(1)  # as Timer does; a change would compile again
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    compiled = torch.compile(eight_operations, dynamic=True)  # or your own function
    for size in [10**7, 10**5, 10]:
        x = torch.randn(size, device=device)
        torch.testing.assert_close(compiled(x), eight_operations(x))
        eager, fused = (
            Timer("f(x)", globals={"f": f, "x": x}).blocked_autorange().median * 1e6
            for f in (eight_operations, compiled)
        )
        print(f"{size:8} numbers: {eager:.0f} µs eager, {fused:.0f} µs compiled")


def measure(device: torch.device) -> Data:
    sizes = [10**power for power in range(1, 9 if device.type == "cuda" else 8)]
    compiled, kernels = compile_checked(eight_operations, torch.randn(10**7, device=device))
    data: Data = {"device": device.type, "sizes": sizes, "eager": [], "compiled": [], **kernels}
    for size in sizes:
        x = torch.randn(size, device=device)
        rivals = {"eager": partial(eight_operations, x), "compiled": partial(compiled, x)}
        for mode, readings in time_rivals(rivals, device, samples=5).items():
            data[mode].append(readings)
    return data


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
    }


def claims(data: Data) -> Claims:
    small, large = (median(data["eager"][i]) / median(data["compiled"][i]) for i in (0, -1))
    return {"large_gains": large > 3, "small_gains_little": small < 3}


TEXT = {
    "vi": {
        "caption": "Tám phép toán nối tiếp, khi chạy tức thời và sau khi biên dịch. Chưa tính "
        "thời gian biên dịch.",
        "alt": "Thời gian một lần gọi và mức tăng tốc theo số phần tử, trên các trục logarit.",
        "size": "số phần tử",
        "time": "một lần gọi (µs)",
        "speedup": "mức tăng tốc",
        "eager": "tức thời",
        "compiled": "đã biên dịch",
        "model": "dự đoán",
        "even": "ngang nhau",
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
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
