"""What does a timer measure when nobody waits for the GPU?"""

import time
from collections.abc import Callable
from functools import partial

import torch

from helpers.device import synchronize
from helpers.plots import chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, duration, median, ratio

DEVICES = ("cuda",)
SIDES = [128, 256, 512, 1024, 2048, 4096, 8192]


def two_readings(work: Callable[[], object], wait: Callable[[], None]) -> tuple[float, float]:
    """Seconds until the call returns, and seconds until its work is done."""
    wait()  # or the clock would include whatever was queued earlier
    start = time.perf_counter()
    work()
    returned = time.perf_counter() - start
    wait()
    return returned, time.perf_counter() - start


def main() -> None:
    if not torch.cuda.is_available():
        print("This needs a CUDA GPU.")
        return
    for side in [512, 2048, 8192]:
        x = torch.rand(side, side, device="cuda")
        x @ x  # the first call pays for set-up
        returned, finished = two_readings(partial(torch.mm, x, x), torch.cuda.synchronize)
        print(
            f"side {side}: returned in {returned * 1e3:.3f} ms, done in {finished * 1e3:.3f} ms"
        )


def measure(device: torch.device) -> Data:
    returned, finished = [], []
    for side in SIDES:
        x = torch.rand(side, side, device=device)
        product = partial(torch.mm, x, x, out=torch.empty_like(x))
        readings = [two_readings(product, partial(synchronize, device)) for _ in range(12)]
        returned.append([first for first, _ in readings[3:]])  # three rounds warm up
        finished.append([second for _, second in readings[3:]])
    return {
        "device": device.type,
        "matmul_precision": torch.get_float32_matmul_precision(),
        "sides": SIDES,
        "returned": returned,
        "finished": finished,
    }


def summary(data: Data) -> dict[str, Value]:
    return {
        "returned": duration(data["returned"][-1]),
        "finished": duration(data["finished"][-1]),
        "error": ratio(data["finished"][-1], data["returned"][-1]),
    }


def claims(data: Data) -> Claims:
    return {"timer_lies": median(data["finished"][-1]) > 10 * median(data["returned"][-1])}


TEXT = {
    "vi": {
        "caption": "Một phép nhân ma trận trên GPU; ta đọc đồng hồ trước và sau khi đồng bộ. "
        "Bảng ghi hai số đo của phép nhân lớn nhất.",
        "alt": "Hai số đo thời gian theo kích thước ma trận, trên hai trục logarit.",
        "side": "cỡ ma trận",
        "time": "thời gian (µs)",
        "returned": "lời gọi trả về",
        "finished": "GPU làm xong",
        "error": "tỷ số",
    },
    "en": {
        "caption": "A matrix product on a GPU, with the clock read before and after the wait. "
        "The table has both readings for the largest product.",
        "alt": "Two readings of the clock against the side of the matrix, on logarithmic axes.",
        "side": "side of the matrix",
        "time": "time (µs)",
        "returned": "the call has returned",
        "finished": "the GPU has finished",
        "error": "ratio",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    for reading in ("finished", "returned"):
        plot_samples(axes, data["sides"], data[reading], scale=1e6, label=text[reading])
    logarithmic(axes)
    axes.set(xlabel=text["side"], ylabel=text["time"])
    axes.set_xticks(data["sides"], [str(side) for side in data["sides"]])
    axes.set_xticks([], minor=True)
    legend_above(figure)
    values = summary(data)
    table = Table([text[name] for name in values], [list(values.values())])
    return Result(text["caption"], figure, table)


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
