"""How many more images a second does mixed precision train on, if any?"""

import copy
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.utils.benchmark import Timer

from helpers.device import has_native_bf16
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, median, ratio, typical
from shared.mnist_network import make_model

DEVICES = ("cpu", "cuda")
WIDTH, BATCH = 512, 512  # on a GPU, try 4096 and 8192


def make_step(
    model: nn.Module, x: Tensor, y: Tensor, dtype: torch.dtype
) -> Callable[[], Tensor]:
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-4)
    # Only float16 needs loss scaling; a disabled scaler passes everything through.
    scaler = torch.amp.GradScaler(x.device.type, enabled=dtype == torch.float16)
    mixed = dtype != torch.float32

    def step() -> Tensor:
        optimizer.zero_grad()
        with torch.autocast(x.device.type, dtype if mixed else None, enabled=mixed):
            loss = nn.functional.cross_entropy(model(x), y)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        return loss.detach()

    return step


def wide_model(width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(784, width),
        nn.ReLU(),
        nn.Linear(width, width),
        nn.ReLU(),
        nn.Linear(width, 10),
    )


def race(model: nn.Module, batch: int, dtypes: list[str], device: torch.device) -> Data:
    x, y = torch.rand(batch, 784, device=device), torch.randint(10, (batch,), device=device)
    steps, first_losses = {}, {}
    for name in dtypes:
        steps[name] = make_step(copy.deepcopy(model).to(device), x, y, getattr(torch, name))
        torch.manual_seed(0)  # the same dropout masks, as far as the device allows
        first_losses[name] = steps[name]().item()
    for loss in first_losses.values():
        torch.testing.assert_close(loss, first_losses["float32"], rtol=0.02, atol=0)
    return {
        "batch": batch,
        "parameters": sum(p.numel() for p in model.parameters()),
        "seconds": time_rivals(steps, device, samples=7, sample_seconds=0.02),
    }


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    x, y = torch.rand(BATCH, WIDTH, device=device), torch.randint(10, (BATCH,), device=device)
    for dtype in (torch.float32, torch.float16 if device == "cuda" else torch.bfloat16):
        # Your model here.
        model = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 10))
        step = make_step(model.to(device), x, y, dtype)
        seconds = Timer("step()", globals={"step": step}).blocked_autorange().median
        print(f"{dtype} on {device}: {BATCH / seconds:.0f} images a second")


def measure(device: torch.device) -> Data:
    on_gpu = device.type == "cuda"
    dtypes = ["float32"]
    if not on_gpu or has_native_bf16(device):
        dtypes.append("bfloat16")
    if on_gpu:
        dtypes.append("float16")
    width, batch = (4096, 8192) if on_gpu else (WIDTH, BATCH)
    return {
        "device": device.type,
        "dtypes": dtypes,
        "tf32": on_gpu and torch.backends.cuda.matmul.allow_tf32,
        "small": race(make_model(), 64, dtypes, device),
        "large": race(wide_model(width), batch, dtypes, device),
    }


def speed_up(data: Data, size: str, dtype: str) -> Value:
    return ratio(data[size]["seconds"]["float32"], data[size]["seconds"][dtype])


def summary(data: Data) -> dict[str, Value]:
    dtype = data["dtypes"][1]
    return {
        "dtype": Value(dtype),
        "small": speed_up(data, "small", dtype),
        "large": speed_up(data, "large", dtype),
    }


def claims(data: Data) -> Claims:
    small, large = (
        median(data[size]["seconds"]["float32"])
        / median(data[size]["seconds"][data["dtypes"][1]])
        for size in ("small", "large")
    )
    on_gpu = data["device"] == "cuda"
    return {
        "gpu_small_gains_little": small < 1.3 if on_gpu else None,
        "gpu_large_gains": large > 1.5 if on_gpu else None,
    }


TEXT = {
    "vi": {
        "caption": "Thông lượng huấn luyện của mạng MNIST và của một mạng rộng hơn. Tỷ số dưới "
        "1 nghĩa là chậm hơn `float32`.",
        "parameters": "số tham số",
        "dtype": "kiểu dữ liệu",
        "throughput": "nghìn ảnh mỗi giây",
        "ratio": "so với `float32`",
    },
    "en": {
        "caption": "Training throughput of the MNIST network and of a wider one. A ratio below "
        "1 means slower than `float32`.",
        "parameters": "parameters",
        "dtype": "dtype",
        "throughput": "thousand images a second",
        "ratio": "against `float32`",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = []
    for size in ("small", "large"):
        case = data[size]
        for dtype in data["dtypes"]:
            throughput = typical([case["batch"] / s / 1e3 for s in case["seconds"][dtype]])
            gain = None if dtype == "float32" else speed_up(data, size, dtype)
            rows.append([case["parameters"], case["batch"], f"`{dtype}`", throughput, gain])
    header = [text["parameters"], "batch", text["dtype"], text["throughput"], text["ratio"]]
    return Result(text["caption"], Table(header, rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
