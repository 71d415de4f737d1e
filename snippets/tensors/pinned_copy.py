"""What does pinning the host's memory change about a copy to the GPU?"""

import time

import torch
from torch.utils.benchmark import Timer

from helpers.device import synchronize
from helpers.plots import chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, byte_size, duration, median, ratio, typical
from shared.copies import COPY_BYTES, fit_rounds, time_copies

DEVICES = ("cuda",)


def seconds_until_return(source: torch.Tensor, target: torch.Tensor) -> float:
    """How long Python is held by a copy that it asked not to wait for."""
    synchronize(target.device)
    start = time.perf_counter()
    target.copy_(source, non_blocking=True)
    return time.perf_counter() - start


def main() -> None:
    if not torch.cuda.is_available():
        print("This needs a CUDA GPU.")
        return
    pageable = torch.ones(2**28, dtype=torch.uint8)
    target = pageable.to("cuda")
    for name, source in {"pageable": pageable, "pinned": pageable.pin_memory()}.items():
        names = {"source": source, "target": target}
        seconds = Timer("target.copy_(source)", globals=names).blocked_autorange().median
        start = time.perf_counter()
        target.copy_(source, non_blocking=True)
        held = time.perf_counter() - start
        torch.cuda.synchronize()
        rate = source.nbytes / seconds / 1e9
        print(f"{name}: {rate:.1f} GB/s, Python waits {held * 1e3:.2f} ms")


def measure(device: torch.device) -> Data:
    pageable = torch.ones(COPY_BYTES[-1], dtype=torch.uint8)
    data: Data = {"device": device.type, "bytes": COPY_BYTES}
    for name, source in {"pageable": pageable, "pinned": pageable.pin_memory()}.items():
        target = torch.zeros_like(pageable, device=device)
        seconds = time_copies(source, target)
        held = [seconds_until_return(source, target) for _ in range(7)]
        synchronize(device)
        data[name] = {"seconds": seconds, "held": held}
    return data


def summary(data: Data) -> dict[str, Value]:
    values = {
        "size": byte_size(data["bytes"][-1]),
        "speedup": ratio(data["pageable"]["seconds"][-1], data["pinned"]["seconds"][-1]),
    }
    for name in ("pageable", "pinned"):
        latencies, bandwidths = fit_rounds(data["bytes"], data[name]["seconds"])
        values[f"{name}_latency"] = duration(latencies)
        values[f"{name}_bandwidth"] = typical(bandwidths, "GB/s", 1e-9)
        values[f"{name}_held"] = duration(data[name]["held"])
    return values


def claims(data: Data) -> Claims:
    pageable, pinned = data["pageable"], data["pinned"]
    return {
        "pinned_is_faster": median(pageable["seconds"][-1])
        > 1.2 * median(pinned["seconds"][-1]),
        "only_pinned_returns_early": median(pinned["held"]) < median(pageable["held"]) / 10,
    }


TEXT: Data = {
    "vi": {
        "caption": "Chép từ host sang GPU. Cột cuối là thời gian Python phải chờ ở phép chép "
        "lớn nhất, khi đã đặt `non_blocking=True`.",
        "alt": "Tốc độ chép theo kích thước, từ bộ nhớ thường và từ bộ nhớ ghim.",
        "size": "số byte",
        "rate": "tốc độ đạt được (GB/s)",
        "pageable": "bộ nhớ thường",
        "pinned": "bộ nhớ ghim",
        "header": ["nguồn", "độ trễ", "băng thông", "Python phải chờ"],
    },
    "en": {
        "caption": "Copying from the host to the GPU. The last column is how long the "
        "largest copy holds Python, with `non_blocking=True`.",
        "alt": "The rate of a copy against its size, from pageable and from pinned memory.",
        "size": "bytes",
        "rate": "achieved rate (GB/s)",
        "pageable": "pageable",
        "pinned": "pinned",
        "header": ["source", "latency", "bandwidth", "Python waits"],
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    figure, axes = chart(text["alt"])
    rows = []
    for name in ("pageable", "pinned"):
        pairs = zip(data["bytes"], data[name]["seconds"], strict=True)
        rates = [[size / s for s in seconds] for size, seconds in pairs]
        plot_samples(axes, data["bytes"], rates, scale=1e-9, label=text[name])
        cells = [values[f"{name}_{part}"] for part in ("latency", "bandwidth", "held")]
        rows.append([text[name], *cells])
    logarithmic(axes, "x")
    axes.set(xlabel=text["size"], ylabel=text["rate"])
    legend_above(figure)
    return Result(text["caption"], figure, Table(text["header"], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
