"""Into how many checkpointed segments should a deep network be cut?"""

import numpy as np
import torch

from helpers.plots import GREY, RED, chart, legend_above, logarithmic
from helpers.report import Result, report
from helpers.values import Claims, Data, Value
from shared.live_bytes import LiveBytes, count_wave, relu_stack, segmented_loss

LAYERS, BATCH, WIDTH = 36, 2048, 16  # narrow, so that gradients weigh next to nothing
SEGMENTS = [1, 2, 3, 6, 12, 18, 36]


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    model, x = relu_stack(LAYERS, WIDTH).to(device), torch.randn(BATCH, WIDTH, device=device)
    for segments in [0, *SEGMENTS]:  # 0 is no checkpointing
        model.zero_grad()
        with LiveBytes() as live:
            segmented_loss(model, x, segments).backward()
        print(f"{segments:2} segments: peak of {max(live.history) / x.nbytes:.0f} activations")


def measure(device: torch.device) -> Data:
    model, x = relu_stack(LAYERS, WIDTH).to(device), torch.randn(BATCH, WIDTH, device=device)
    plain, *peaks = (max(count_wave(model, x, k)["bytes"]) / x.nbytes for k in [0, *SEGMENTS])
    return {
        "device": device.type,
        "sizes": [LAYERS, BATCH, WIDTH],
        "segments": SEGMENTS,
        "plain": plain,
        "peaks": peaks,
    }


def best_segments(data: Data) -> int:
    return data["segments"][np.argmin(data["peaks"])]


def summary(data: Data) -> dict[str, Value]:
    return {
        "best_segments": Value(best_segments(data)),
        "best_peak": Value(round(min(data["peaks"]))),
        "plain_peak": Value(round(data["plain"])),
    }


def claims(data: Data) -> Claims:
    return {
        "best_near_root": 0.6 < best_segments(data) / data["sizes"][0] ** 0.5 < 1.6,
        "extremes_save_nothing": min(data["peaks"][0], data["peaks"][-1]) > data["plain"] - 1,
    }


TEXT = {
    "vi": {
        "caption": "Mức bộ nhớ cao nhất của {} tầng theo số đoạn. Đơn vị là kích thước đầu ra "
        "của một tầng.",
        "alt": "Đường cong chữ U, thấp nhất khi số đoạn gần bằng căn bậc hai của số tầng.",
        "x": "số đoạn k",
        "y": "số tensor kích hoạt lúc nhiều nhất",
        "counted": "đếm được",
        "plain": "giữ tất cả",
    },
    "en": {
        "caption": "Peak memory of {} layers by number of segments, in units of one layer's "
        "output.",
        "alt": "A U-shaped curve that is lowest near the square root of the number of layers.",
        "x": "segments k",
        "y": "peak (activations)",
        "counted": "counted",
        "plain": "keep everything",
    },
}


def show(data: Data, lang: str) -> Result:
    text, layers = TEXT[lang], data["sizes"][0]
    figure, axes = chart(text["alt"])
    axes.plot(data["segments"], data["peaks"], "o-", label=text["counted"])
    k = np.geomspace(1, layers)
    axes.plot(k, k + layers / k, "--", color=GREY, label="k + n/k")
    axes.axhline(data["plain"], color=RED, linestyle=":", label=text["plain"])
    logarithmic(axes, "x")
    axes.set(xlabel=text["x"], ylabel=text["y"], ylim=(0, None))
    axes.set_xticks(data["segments"], map(str, data["segments"]))
    legend_above(figure, 3)
    return Result(text["caption"].format(layers), figure)


if __name__ == "__main__":
    report(show, summary, claims, measure)
