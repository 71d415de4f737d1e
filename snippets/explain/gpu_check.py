"""How near does `explain` come to the time and the peak memory of real training steps?"""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils import benchmark

from helpers.device import Skip, has_native_bf16, require_compiler
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, byte_size, duration, median

DEVICES = ("cuda",)
TIME_LIMIT = 1200
MEASURED_WIDTH, MEASURED_BATCH = 1024, 32
# How torch may round float32 inside a product, and the dtype of autocast.
FORMATS = {
    "fp32": ("ieee", None),
    "tf32": ("tf32", None),
    "fp16": ("ieee", torch.float16),
    "bf16": ("ieee", torch.bfloat16),
}


def encoder(width: int, batch: int) -> tuple[nn.Module, torch.Tensor]:
    layer = partial(nn.TransformerEncoderLayer, width, width // 64, 4 * width, batch_first=True)
    return nn.Sequential(*(layer() for _ in range(4))), torch.randn(batch, width // 2, width)


def loss_of(output: torch.Tensor) -> torch.Tensor:
    rows = output.flatten(0, -2)
    return F.cross_entropy(rows, rows.new_zeros(len(rows), dtype=torch.long))


def training_step(
    model: nn.Module, x: torch.Tensor, autocast: torch.dtype | None = None
) -> Callable[[], None]:
    optimizer = torch.optim.AdamW(model.parameters())

    def step() -> None:
        with torch.autocast(x.device.type, autocast, enabled=autocast is not None):
            loss = loss_of(model(x))
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def main() -> None:
    try:
        from book.explain import explain
    except ImportError:
        print("This needs the book's package: run `pip install .` in its folder.")
        return
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model, x = encoder(width=256, batch=8)
    predicted = explain(model, x, loss_of, torch.optim.AdamW)
    print(f"predicted: {predicted.seconds * 1e3:.1f} ms, {predicted.peak_bytes / 1e6:.0f} MB")
    step = training_step(model.to(device), x.to(device))
    timer = benchmark.Timer("f()", globals={"f": step}, num_threads=torch.get_num_threads())
    print(f"measured on {device}: {timer.timeit(3).median * 1e3:.1f} ms")
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
        step()
        print(f"allocator's peak: {torch.cuda.max_memory_allocated() / 1e6:.0f} MB")


def mlp(width: int, batch: int) -> tuple[nn.Module, torch.Tensor]:
    layers = [m for _ in range(6) for m in (nn.Linear(4 * width, 4 * width), nn.GELU())]
    return nn.Sequential(*layers), torch.randn(128 * batch, 4 * width)


def convolutional(width: int, batch: int, groups: int = 1) -> tuple[nn.Module, torch.Tensor]:
    channels = width // 8
    layers: list[nn.Module] = []
    for _ in range(6):
        layers.append(nn.Conv2d(channels, channels, 3, padding=1, groups=groups, bias=False))
        layers += [nn.BatchNorm2d(channels), nn.ReLU()]
    model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())
    return model, torch.randn(2 * batch, channels, width // 16, width // 16)


def depthwise(width: int, batch: int) -> tuple[nn.Module, torch.Tensor]:
    return convolutional(width, batch, groups=width // 8)


def channels_last(width: int, batch: int) -> tuple[nn.Module, torch.Tensor]:
    """From an image down, with strides and pooling, in the layout that tensor cores want."""
    sizes = [3, width // 16, width // 8, width // 4]
    layers: list[nn.Module] = []
    for before, after in zip(sizes, sizes[1:], strict=False):
        layers += [nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU()]
        layers += [nn.Conv2d(after, after, 1), nn.ReLU(), nn.MaxPool2d(3, 1, 1)]
    model: Any = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())
    x, layout = torch.randn(2 * batch, 3, width // 4, width // 4), torch.channels_last
    return model.to(memory_format=layout), x.to(memory_format=layout)


class DecoderBlock(nn.Module):
    """As in a Llama: RMSNorm, four queries to each key, and a gated MLP."""

    def __init__(self, width: int, is_masked: bool) -> None:
        super().__init__()
        self.norms = nn.ModuleList([nn.RMSNorm(width), nn.RMSNorm(width)])
        self.qkv, self.out = nn.Linear(width, 3 * width // 2), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 6 * width), nn.Linear(3 * width, width)
        self.is_masked = is_masked

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        heads = self.qkv(self.norms[0](x)).unflatten(-1, (24, -1)).transpose(1, 2)
        q, k, v = heads.split([16, 4, 4], dim=1)
        if self.is_masked:  # as a padded batch needs, which rules flash attention out
            mask = x.new_ones(x.shape[1], x.shape[1], dtype=torch.bool).tril()
            k, v = (t.repeat_interleave(4, dim=1) for t in (k, v))
            y = F.scaled_dot_product_attention(q, k, v, mask)
        else:
            y = F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        x = x + self.out(y.transpose(1, 2).flatten(2))
        gate, value = self.up(self.norms[1](x)).chunk(2, dim=-1)
        return x + self.down(F.silu(gate) * value)


def decoder(width: int, batch: int, is_masked: bool = False) -> tuple[nn.Module, torch.Tensor]:
    model = nn.Sequential(*(DecoderBlock(width, is_masked) for _ in range(4)))
    return model, torch.randn(max(1, batch // 4), width, width)


def language_model(width: int, batch: int) -> tuple[nn.Module, torch.Tensor]:
    """Most of its memory is the logits."""
    words, (body, _) = 32 * width, encoder(width, 1)
    model = nn.Sequential(nn.Embedding(words, width), body, nn.Linear(width, words))
    return model, torch.randint(words, (max(1, batch // 4), width))


def small_encoder(width: int, batch: int) -> tuple[nn.Module, torch.Tensor]:
    """Bound by overhead on any GPU."""
    return encoder(max(64, width // 8), 1)


NETWORKS: dict[str, Callable[[int, int], tuple[nn.Module, torch.Tensor]]] = {
    "mlp": mlp,
    "convolutional": convolutional,
    "depthwise": depthwise,
    "channels_last": channels_last,
    "encoder": encoder,
    "decoder": decoder,
    "masked_decoder": partial(decoder, is_masked=True),
    "language_model": language_model,
    "small_encoder": small_encoder,
}
COMPILED = {"compiled_channels_last": channels_last, "compiled_decoder": decoder}  # in FP16


def built(network: str, sizes: Sequence[int]) -> tuple[Any, torch.Tensor]:
    model, x = (NETWORKS | COMPILED)[network](*sizes)
    return torch.compile(model) if network in COMPILED else model, x


@contextmanager
def float32_as(precision: str) -> Iterator[None]:
    settings: list[Any] = [torch.backends.cuda.matmul, torch.backends.cudnn.conv]  # type: ignore[attr-defined]
    before = [setting.fp32_precision for setting in settings]
    try:
        for setting in settings:
            setting.fp32_precision = precision
        yield
    finally:
        for setting, value in zip(settings, before, strict=True):
            setting.fp32_precision = value


def measure_step(device: torch.device, network: str, name: str, sizes: list[int]) -> Data:
    precision, autocast = FORMATS[name]
    with torch.device(device):
        step = training_step(*built(network, sizes), autocast)
    with float32_as(precision):
        seconds = time_rivals({"step": step}, device, samples=5)["step"]
        torch.cuda.reset_peak_memory_stats(device)
        step()
    peak = torch.cuda.max_memory_allocated(device)
    del step
    torch.compiler.reset()
    gc.collect()  # what stays allocated now is the libraries' workspace, and not the step's
    return {"seconds": seconds, "peak": peak, "left": torch.cuda.memory_allocated(device)}


def measure_constants(device: torch.device, side: int, names: list[str]) -> Data:
    """Single operations, for a GPU whose constants `explain` does not have."""
    a, large = torch.randn(side, side, device=device), torch.ones(4 * side**2, device=device)
    rates = {"bandwidth": 2 * large.nbytes / median(time_rivals({"": large.neg}, device)[""])}
    constants = {"fp32": "flops", "tf32": "tf32_flops", "fp16": "half_flops"}
    for name in constants.keys() & names:
        precision, dtype = FORMATS[name]
        with float32_as(precision):
            product = partial(torch.mm, a.to(dtype or a.dtype), a.to(dtype or a.dtype))
            rates[constants[name]] = (
                2 * side**3 / median(time_rivals({"": product}, device)[""])
            )
    return rates


def measure(device: torch.device) -> Data:
    sizes = [MEASURED_WIDTH, MEASURED_BATCH]
    names = list(FORMATS) if has_native_bf16(device) else ["fp32", "fp16"]
    steps = [(network, name) for network in NETWORKS for name in names]
    with suppress(Skip):
        require_compiler(device)
        steps += [(network, "fp16") for network in COMPILED]
    constants = measure_constants(device, 4 * MEASURED_WIDTH, names)
    major, minor = torch.cuda.get_device_capability(device)
    return {
        "gpu": torch.cuda.get_device_name(device),
        "constants": constants | {"capability": major + minor / 10},
        "sizes": sizes,
        "steps": [
            {"network": network, "format": name, **measure_step(device, network, name, sizes)}
            for network, name in steps
        ],
    }


@cache
def prediction(network: str, name: str, sizes: tuple[int, int], machine: Any) -> Any:
    from book.explain import explain

    precision, autocast = FORMATS[name]
    with torch.device("meta"):
        model, x = built(network, sizes)
    machine = machine if isinstance(machine, str) else dict(machine)
    with float32_as(precision):
        return explain(model, x, loss_of, torch.optim.AdamW, autocast, machine)


def errors(data: Data, step: Data) -> tuple[float, float]:
    """Of time and of memory, as signed shares of the measurement."""
    from book.predictor.hardware.catalogue import card_named

    card = card_named(data["gpu"])
    machine = card.name if card else tuple(data["constants"].items())
    predicted = prediction(step["network"], step["format"], tuple(data["sizes"]), machine)
    peak = step["peak"] - step["left"]
    return predicted.seconds / median(step["seconds"]) - 1, predicted.peak_bytes / peak - 1


def mean_error(data: Data, name: str, quantity: int) -> float | None:
    found = [abs(errors(data, s)[quantity]) for s in data["steps"] if s["format"] == name]
    return 100 * sum(found) / len(found) if found else None


def summary(data: Data) -> dict[str, Value]:
    return {
        f"{name}_{label}_error": Value(mean_error(data, name, quantity), "%", digits=2)
        for name in FORMATS
        for quantity, label in enumerate(("time", "memory"))
    }


def claims(data: Data) -> Claims:
    memory = [abs(errors(data, step)[1]) for step in data["steps"]]
    return {"memory_within_a_quarter": median(memory) < 0.25}


TEXT = {
    "vi": {
        "caption": "Các bước huấn luyện thật với AdamW, và độ lệch của `explain` so với số đo. "
        "Dấu âm nghĩa là dự đoán thấp hơn thực tế.",
        "header": "Mạng|Định dạng|Thời gian|Độ lệch|Mức bộ nhớ cao nhất|Độ lệch",
    },
    "en": {
        "caption": "Real training steps with AdamW, and how far `explain` is from each. "
        "A negative error is a prediction that is too low.",
        "header": "Network|Format|Time|Error|Peak memory|Error",
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list[list[Value | str]] = []
    for step in data["steps"]:
        time, memory = (Value(round(100 * e), "%", modelled=True) for e in errors(data, step))
        seconds, peak = duration(step["seconds"]), byte_size(step["peak"] - step["left"])
        rows.append(
            [f"`{step['network']}`", step["format"].upper(), seconds, time, peak, memory]
        )
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
