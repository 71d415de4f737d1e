"""What are the latency and the bandwidth of a real copy from host memory to the device?"""

import numpy as np
import torch
from torch.utils.benchmark import Timer

from helpers.plots import GREY, chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.values import Claims, Data, Value, byte_size, duration, median, typical
from shared.copies import COPY_BYTES, fit_path, fit_rounds, time_copies


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    sizes, seconds = [16, 1024, 2**20, 2**28], []
    for size in sizes:
        source = torch.ones(size, dtype=torch.uint8)
        names = {"source": source, "target": torch.zeros_like(source, device=device)}
        seconds.append(Timer("target.copy_(source)", globals=names).blocked_autorange().median)
        print(f"{size:9} bytes to {device}: {seconds[-1] * 1e6:8.1f} µs")
    latency, bandwidth = fit_path(sizes, seconds)
    print(f"latency {latency * 1e6:.1f} µs, bandwidth {bandwidth / 1e9:.1f} GB/s")


def measure(device: torch.device) -> Data:
    source = torch.ones(COPY_BYTES[-1], dtype=torch.uint8)
    seconds = time_copies(source, torch.zeros_like(source, device=device))
    return {"device": device.type, "bytes": COPY_BYTES, "seconds": seconds}


def summary(data: Data) -> dict[str, Value]:
    latencies, bandwidths = fit_rounds(data["bytes"], data["seconds"])
    rates = np.array(data["bytes"]) / np.median(data["seconds"], axis=1)
    return {
        "latency": duration(latencies),
        "bandwidth": typical(bandwidths, "GB/s", 1e-9),
        "half_size": byte_size(median(latencies) * median(bandwidths), 2),
        "best_rate": typical(
            [data["bytes"][rates.argmax()] / s for s in data["seconds"][rates.argmax()]],
            "GB/s",
            1e-9,
        ),
    }


def claims(data: Data) -> Claims:
    seconds = [min(readings) for readings in data["seconds"]]
    return {  # three sizes on, a copy has 64 times the bytes
        "small_is_flat": seconds[3] < 2 * seconds[0],
        "large_grows": seconds[-1] > 32 * seconds[-4],
    }


TEXT = {
    "vi": {
        "cpu": "Chép từ bộ nhớ chính sang bộ nhớ chính, bằng một luồng (thread) CPU.",
        "gpu": "Chép từ bộ nhớ thường của host sang GPU.",
        "alt": "Thời gian chép gần như không đổi khi kích thước nhỏ, rồi tăng tỷ lệ với số "
        "byte.",
        "size": "số byte",
        "time": "thời gian (µs)",
        "measured": "đo được",
        "fit": "độ trễ + số byte / băng thông",
    },
    "en": {
        "cpu": "Copying from main memory to main memory, on one thread.",
        "gpu": "Copying from ordinary host memory to the GPU.",
        "alt": "The time of a copy is flat for small sizes, then grows with the bytes.",
        "size": "bytes",
        "time": "time (µs)",
        "measured": "measured",
        "fit": "latency + bytes / bandwidth",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    plot_samples(axes, data["bytes"], data["seconds"], scale=1e6, label=text["measured"])
    latency, bandwidth = map(median, fit_rounds(data["bytes"], data["seconds"]))
    sizes = np.geomspace(data["bytes"][0], data["bytes"][-1])
    axes.plot(sizes, (latency + sizes / bandwidth) * 1e6, "--", color=GREY, label=text["fit"])
    logarithmic(axes)
    axes.set(xlabel=text["size"], ylabel=text["time"])
    legend_above(figure)
    return Result(text["cpu" if data["device"] == "cpu" else "gpu"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
