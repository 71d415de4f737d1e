"""What share of the machine's arithmetic does a training step use, in each dtype?"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.utils.benchmark import Timer

from helpers.device import Needs, has_native_bf16
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_once, time_rivals
from helpers.values import Claims, Data, Value, as_modelled, duration, median, ratio, typical
from shared.gpt import GPT
from shared.gpt_timing import SIZES, gpt_and_loss, half_is_usable, large_product, training_step

DEVICES = ("cpu", "cuda")
DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def token_flop(weights: int, layers: int, width: int, length: int) -> int:
    """What the mathematics of training asks for each token, however it is carried out."""
    return 6 * weights + 12 * layers * width * length


def in_dtype(forward: Callable[[], Tensor], device: str, dtype: torch.dtype) -> Callable:
    return forward if dtype == torch.float32 else torch.autocast(device, dtype)(forward)


def main() -> None:
    layers, width, batch, length = 4, 256, 4, 128  # on a GPU, try 12, 768, 8, 1024
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    with device:  # your model and input here
        layer = nn.TransformerEncoderLayer(width, width // 64, 4 * width, 0, batch_first=True)
        model, x = nn.TransformerEncoder(layer, layers), torch.randn(batch, length, width)
    weights = sum(p.numel() for p in model.parameters())  # subtract any mere lookup table
    step_flop = batch * length * token_flop(weights, layers, width, length)
    for name, dtype in DTYPES.items():
        product, flop = large_product(device, dtype)
        forward = in_dtype(lambda: model(x).square().mean(), device.type, dtype)
        product_seconds, seconds = (
            Timer("work()", globals={"work": work}).timeit(3).median
            for work in (product, training_step(model, forward))
        )
        roof = flop / product_seconds
        used = step_flop / seconds / roof
        print(f"{name}: roof {roof / 1e9:.0f} GFLOP/s, step {seconds * 1e3:.0f} ms, {used:.0%}")


def model_flop(model: GPT, batch: int, length: int) -> int:
    weights = sum(p.numel() for p in model.parameters()) - model.wpe.weight.numel()
    return batch * length * token_flop(weights, model.config.layers, model.config.width, length)


def measure(device: torch.device) -> Data:
    if device.type == "cuda" and not has_native_bf16(device):
        raise Needs("capability", "8.0")
    _, batch, length = SIZES[device.type]
    (model, loss), rivals = gpt_and_loss(device), {}
    for name, dtype in DTYPES.items():
        rivals[f"{name}_product"], flop = large_product(device, dtype)
        rivals[f"{name}_step"] = training_step(model, in_dtype(loss, device.type, dtype))
    once = {}
    if not half_is_usable(device, torch.bfloat16):  # a call takes seconds: one reading tells
        with cpu_threads(1):
            once = {n: [time_once(rivals.pop(n), device)] for n in list(rivals) if "16" in n}
    return {
        "tokens": batch * length,
        "step_flop": model_flop(model, batch, length),
        "product_flop": flop,
        "seconds": time_rivals(rivals, device, samples=7) | once,
    }


def least_seconds(data: Data, name: str) -> list[float]:
    """The step's time if all of it ran at this dtype's roof."""
    scale = data["step_flop"] / data["product_flop"]
    return [scale * seconds for seconds in data["seconds"][f"{name}_product"]]


def used(data: Data, name: str) -> float:
    return median(least_seconds(data, name)) / median(data["seconds"][f"{name}_step"])


def gain(data: Data, work: str) -> Value:
    old, new = (data["seconds"][f"{name}_{work}"] for name in DTYPES)
    return ratio(old, new * (len(old) // len(new)))


def summary(data: Data) -> dict[str, Value]:
    seconds = data["seconds"]
    values = {
        "tokens": Value(data["tokens"]),
        "flop": Value(data["step_flop"] / 1e9, "GFLOP"),
        "roof_gain": gain(data, "product"),
        "step_gain": gain(data, "step"),
    }
    for name in DTYPES:
        rates = [data["product_flop"] / s for s in seconds[f"{name}_product"]]
        values[f"{name}_roof"] = typical(rates, "GFLOP/s", 1e-9)
        values[f"{name}_least"] = as_modelled(duration(least_seconds(data, name)))
        values[f"{name}_step"] = duration(seconds[f"{name}_step"])
        values[f"{name}_used"] = Value(100 * used(data, name), "%", digits=2)
    return values


def claims(data: Data) -> Claims:
    old, new = (median(data["seconds"][f"{name}_product"]) for name in DTYPES)
    falls = used(data, "bfloat16") < used(data, "float32")
    return {
        "within_three": 1 / 3 < used(data, "float32") < 1,
        "higher_roof_lower_share": falls if old > 2 * new else None,
    }


TEXT = {
    "vi": {
        "caption": "Một bước huấn luyện, so với một phép nhân ma trận lớn có cùng kiểu dữ "
        "liệu.",
        "header": "kiểu dữ liệu|đường mái|thời gian dự đoán|thời gian đo được|MFU",
    },
    "en": {
        "caption": "One training step, against the rate of a large product in the same dtype.",
        "header": "dtype|roof|predicted|measured|MFU",
    },
}


def show(data: Data, lang: str) -> Result:
    values, columns = summary(data), ("roof", "least", "step", "used")
    rows: list = [[f"`{n}`", *(values[f"{n}_{c}"] for c in columns)] for n in DTYPES]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
