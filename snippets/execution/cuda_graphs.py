"""How much of a launch's cost goes when a CUDA graph replays the same kernels?"""

from functools import partial

import torch
from torch.utils.benchmark import Timer

from helpers.plots import chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio

DEVICES = ("cuda",)
LAUNCHES = 100
LENGTHS = [4**power for power in range(4, 14)]


def many_launches(x: torch.Tensor) -> None:
    for _ in range(LAUNCHES):
        x.add_(1.0)


def record_launches(x: torch.Tensor) -> torch.cuda.CUDAGraph:
    """Nothing runs while recording. Each replay works on the memory that x has now."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.Stream(x.device)):
        many_launches(x)
    return graph


def main() -> None:
    if not torch.cuda.is_available():
        print("This needs a CUDA GPU.")
        return
    for length in [256, 2**26]:
        x = torch.zeros(length, device="cuda")
        many_launches(x)  # loads the kernel, before recording begins
        ways = {"eager": partial(many_launches, x), "replay": record_launches(x).replay}
        for name, work in ways.items():
            seconds = Timer("work()", globals={"work": work}).timeit(20).median
            print(f"{length:8} numbers, {name:6}: {seconds / LAUNCHES * 1e6:6.1f} µs a kernel")


def measure(device: torch.device) -> Data:
    eager, replay = [], []
    for length in LENGTHS:
        x = torch.zeros(length, device=device)
        many_launches(x)  # loads the kernel, before recording begins
        with torch.cuda.device(x.device):
            graph = record_launches(x)
            graph.replay()
            torch.testing.assert_close(x, torch.full_like(x, 2 * LAUNCHES))
            readings = time_rivals(
                {"eager": partial(many_launches, x), "replay": graph.replay}, device, samples=7
            )
        eager.append([seconds / LAUNCHES for seconds in readings["eager"]])
        replay.append([seconds / LAUNCHES for seconds in readings["replay"]])
    return {"device": device.type, "lengths": LENGTHS, "eager": eager, "replay": replay}


def summary(data: Data) -> dict[str, Value]:
    return {
        "eager_launch": duration(data["eager"][0]),
        "replayed_launch": duration(data["replay"][0]),
        "small_speedup": ratio(data["eager"][0], data["replay"][0]),
        "large_speedup": ratio(data["eager"][-1], data["replay"][-1]),
    }


def claims(data: Data) -> Claims:
    return {
        "small_kernels_gain": median(data["eager"][0]) > 4 * median(data["replay"][0]),
        "large_kernels_do_not": median(data["eager"][-1]) < 1.1 * median(data["replay"][-1]),
    }


TEXT = {
    "vi": {
        "caption": "Một trăm phép cộng: nạp từng kernel, hoặc phát lại một CUDA graph. "
        "Bảng ghi thời gian mỗi kernel với tensor nhỏ nhất và lớn nhất.",
        "alt": "Thời gian mỗi kernel theo số phần tử, khi chạy tức thời và khi phát lại.",
        "length": "số phần tử",
        "time": "thời gian mỗi kernel (µs)",
        "eager": "nạp từng kernel",
        "replay": "phát lại CUDA graph",
        "speedup": "mức tăng tốc",
    },
    "en": {
        "caption": "A hundred additions, launched one by one or replayed as a CUDA graph. "
        "The table has the time for each kernel on the smallest and the largest tensor.",
        "alt": "Time for each kernel against the number of elements, eager and replayed.",
        "length": "elements",
        "time": "time for each kernel (µs)",
        "eager": "launched one by one",
        "replay": "CUDA graph replay",
        "speedup": "speed-up",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    for mode in ("eager", "replay"):
        plot_samples(axes, data["lengths"], data[mode], scale=1e6, label=text[mode])
    logarithmic(axes)
    axes.set(xlabel=text["length"], ylabel=text["time"])
    legend_above(figure)
    rows: list[list[Value | int]] = []
    for end in (0, -1):
        eager, replay = data["eager"][end], data["replay"][end]
        rows.append(
            [data["lengths"][end], duration(eager), duration(replay), ratio(eager, replay)]
        )
    header = [text[name] for name in ("length", "eager", "replay", "speedup")]
    return Result(text["caption"], figure, Table(header, rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
