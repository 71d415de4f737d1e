"""How many tensor bytes are alive during a training step, and when do they peak?"""

from functools import partial
from typing import Any

import torch
from torch import nn

from helpers.plots import BLUE, ORANGE, chart, legend_above
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_rivals
from helpers.values import Claims, Data, Value, byte_size, duration, median, ratio
from shared.live_bytes import LiveBytes, count_wave, relu_stack, segmented_loss

LAYERS, BATCH, WIDTH = 16, 2048, 128
GPU_BATCH, GPU_WIDTH = 16384, 512
SEGMENTS = 4


def both_passes(
    model: nn.Sequential, x: torch.Tensor, segments: int
) -> tuple[torch.Tensor, ...]:
    return torch.autograd.grad(segmented_loss(model, x, segments), list(model.parameters()))


def allocator_peak(model: nn.Sequential, x: torch.Tensor, segments: int) -> int | None:
    """The same peak according to CUDA's allocator, above what was there before the step."""
    if x.device.type != "cuda":
        return None
    before = torch.cuda.memory_allocated(x.device)
    torch.cuda.reset_peak_memory_stats(x.device)
    both_passes(model, x, segments)
    return torch.cuda.max_memory_allocated(x.device) - before


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    model, x = relu_stack(LAYERS, WIDTH).to(device), torch.randn(BATCH, WIDTH, device=device)
    with LiveBytes() as live:
        loss = model(x).sum()
        turn = len(live.history)
        loss.backward()
    for count, size in list(enumerate(live.history))[::16]:
        phase = "forward" if count < turn else "backward"
        print(f"{phase:8} {size / 1e6:5.1f} MB", "#" * round(40 * size / max(live.history)))
    print(f"peak {max(live.history) / 1e6:.1f} MB; one activation is {x.nbytes / 1e6:.2f} MB")


def measure(device: torch.device) -> Data:
    layers, batch, width = LAYERS, BATCH, WIDTH
    if device.type != "cpu":
        batch, width = GPU_BATCH, GPU_WIDTH
    model, x = relu_stack(layers, width).to(device), torch.randn(batch, width, device=device)
    variants = {"plain": 0, "checkpointed": SEGMENTS}
    rivals = {name: partial(both_passes, model, x, k) for name, k in variants.items()}
    with cpu_threads(1):
        for plain, recomputed in zip(*(step() for step in rivals.values()), strict=True):
            assert (plain - recomputed).norm() <= 1e-3 * plain.norm()
    seconds = time_rivals(rivals, device)
    data: Data = {"device": device.type, "layers": layers, "batch": batch, "width": width}
    for name, segments in variants.items():
        data[name] = count_wave(model, x, segments)
        data[name] |= {
            "seconds": seconds[name],
            "allocator": allocator_peak(model, x, segments),
        }
    return data


def activation_size(data: Data) -> int:
    return 4 * data["batch"] * data["width"]


def summary(data: Data) -> dict[str, Value]:
    plain, saving = data["plain"], data["checkpointed"]
    return {
        "workload": Value(f"{data['batch']} × {data['width']}"),
        "batch": Value(data["batch"]),
        "width": Value(data["width"]),
        "activation": byte_size(activation_size(data), modelled=True),
        "predicted": byte_size(data["layers"] * activation_size(data), modelled=True),
        "peak": byte_size(max(plain["bytes"])),
        "left": byte_size(plain["bytes"][-1]),
        "checkpointed_peak": byte_size(max(saving["bytes"])),
        "saving": Value(max(plain["bytes"]) / max(saving["bytes"]), "×", digits=2),
        "slowdown": ratio(saving["seconds"], plain["seconds"]),
    }


def claims(data: Data) -> Claims:
    plain, saving = data["plain"], data["checkpointed"]
    peak, slowdown = max(plain["bytes"]), median(saving["seconds"]) / median(plain["seconds"])
    one_layer = len(plain["bytes"]) / data["layers"]  # operations, in both passes
    return {
        "peaks_at_the_turn": abs(plain["bytes"].index(peak) - plain["turn"]) <= one_layer,
        "near_prediction": 1 <= peak / (data["layers"] * activation_size(data)) < 1.15,
        "checkpointing_saves": 0.4 < max(saving["bytes"]) / peak < 0.6,
        "recomputing_takes_time": slowdown > 1.1,
        "allocator_agrees": plain["allocator"] and 0.95 < plain["allocator"] / peak < 1.2,
    }


TEXT = {
    "vi": {
        "caption": "Con sóng bộ nhớ của {} tầng: sau mỗi phép toán, ta cộng số byte của các "
        "tensor do bước này tạo ra và chưa được giải phóng. Chấm tròn là lúc lượt ngược bắt "
        "đầu.",
        "alt": "Mức dùng bộ nhớ tăng trong lượt xuôi rồi giảm trong lượt ngược; lưu điểm kích "
        "hoạt biến con sóng thành bốn răng cưa thấp.",
        "header": "Cách chạy|Thời gian|Mức bộ nhớ cao nhất (đếm được)|"
        "Mức bộ nhớ cao nhất (theo bộ cấp phát)",
        "plain": "giữ tất cả",
        "checkpointed": "lưu điểm kích hoạt, {} đoạn",
        "x": "số phép toán đã điều phối",
        "y": "bộ nhớ đang dùng (MB)",
    },
    "en": {
        "caption": "The memory wave of {} layers: bytes of tensors made by the step and still "
        "alive after each operation. A dot marks where the backward pass begins.",
        "alt": "Memory rises through the forward pass and falls through the backward pass; "
        "checkpointing turns the wave into four low teeth.",
        "header": "Variant|Time|Peak, counted|Peak, by the allocator",
        "plain": "keep everything",
        "checkpointed": "checkpointed, {} segments",
        "x": "operations dispatched",
        "y": "live tensors (MB)",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    rows: list[list[Any]] = []
    for name, color in [("plain", BLUE), ("checkpointed", ORANGE)]:
        run, label = data[name], text[name].format(SEGMENTS)
        megabytes = [count / 1e6 for count in run["bytes"]]
        axes.plot(megabytes, "o-", markevery=[run["turn"]], ms=8, color=color, label=label)
        row = [label, duration(run["seconds"]), byte_size(max(run["bytes"]))]
        rows.append(row + ([byte_size(run["allocator"])] if run["allocator"] else []))
    axes.set(xlabel=text["x"], ylabel=text["y"], ylim=(0, None))
    legend_above(figure)
    return Result(
        text["caption"].format(data["layers"]),
        figure,
        Table(text["header"].split("|")[: len(rows[0])], rows),
    )


if __name__ == "__main__":
    report(show, summary, claims, measure)
