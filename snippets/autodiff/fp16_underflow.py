"""How many gradients does FP16 flush to zero, and does scaling the loss bring them back?"""

import math

import torch

from helpers.device import has_native_bf16
from helpers.plots import BLUE, GREEN, GREY, RED, chart, legend_above
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value

LAYERS = 7


def scaled_gradients(
    weights: torch.Tensor, x: torch.Tensor, dtype: torch.dtype, scale: float
) -> torch.Tensor:
    """FP32 gradients of a stack of sigmoid layers that computes in `dtype`."""
    master = weights.clone().requires_grad_()
    h = x.to(dtype)
    for weight in master:
        h = torch.sigmoid(h @ weight.to(dtype))
    loss = (h.float() - x).square().mean()
    (gradients,) = torch.autograd.grad(loss * scale, master)
    return gradients / scale  # in FP32, where the small values survive


def first_layer_damage(gradients: torch.Tensor, exact: torch.Tensor) -> Data:
    if not gradients.isfinite().all():
        return {"overflow": True, "zeros": None, "error": None}
    return {
        "overflow": False,
        "zeros": ((gradients[0] == 0) & (exact[0] != 0)).float().mean().item(),
        "error": ((gradients[0] - exact[0]).norm() / exact[0].norm()).item(),
    }


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    weights = torch.randn(LAYERS, 64, 64, device=device) / 8
    x = torch.randn(256, 64, device=device)
    exact = scaled_gradients(weights, x, torch.float32, 1.0)[0]  # the first layer's
    for power in (0, 8, 16, 32):
        found = scaled_gradients(weights, x, torch.float16, 2.0**power)[0]
        zeros, error = (found == 0).float().mean(), (found - exact).norm() / exact.norm()
        damage = f"{zeros:.0%} zeros, error {error:.2%}" if error.isfinite() else "overflow"
        print(f"FP16, loss scale 2^{power}: {damage}")


def measure(device: torch.device) -> Data:
    layers, batch, width = LAYERS, 256, 64
    weights = (torch.randn(layers, width, width) / width**0.5).to(device)
    x = torch.randn(batch, width).to(device)
    data: Data = {"device": device.type, "sizes": [layers, batch, width], "bf16": None}
    with cpu_threads(1):
        exact = scaled_gradients(weights, x, torch.float32, 1.0)
        data["powers"] = list(range(0, 33, 2))
        data["fp16"] = [
            first_layer_damage(scaled_gradients(weights, x, torch.float16, 2.0**power), exact)
            for power in data["powers"]
        ]
        if device.type == "cpu" or has_native_bf16(device):
            gradients = scaled_gradients(weights, x, torch.bfloat16, 1.0)
            data["bf16"] = first_layer_damage(gradients, exact)
    return data


def at_power(data: Data, power: int) -> Data:
    return data["fp16"][data["powers"].index(power)]


def as_percent(share: float | None) -> Value:
    if share is None:
        return Value(None)
    return Value(100 * share, "%", digits=3 if share >= 0.1 else 2)


def summary(data: Data) -> dict[str, Value]:
    plain, scaled = at_power(data, 0), at_power(data, 16)
    half = torch.finfo(torch.float16)
    return {
        "zeros_unscaled": as_percent(plain["zeros"]),
        "error_unscaled": as_percent(plain["error"]),
        "zeros_scaled": as_percent(scaled["zeros"]),
        "error_scaled": as_percent(scaled["error"]),
        "error_bf16": as_percent(data["bf16"] and data["bf16"]["error"]),
        "least_normal": Value(half.smallest_normal, modelled=True),
        "least_subnormal": Value(half.smallest_normal * half.eps, modelled=True),
        "largest": Value(int(half.max), modelled=True),
    }


def claims(data: Data) -> Claims:
    plain, scaled = at_power(data, 0), at_power(data, 16)
    return {
        "underflows": not plain["overflow"] and plain["zeros"] > 0.5,
        "scaling_rescues": not scaled["overflow"] and scaled["error"] < 0.02,
        "too_much_overflows": at_power(data, 32)["overflow"],
        "bf16_needs_no_scale": data["bf16"] and data["bf16"]["error"] < 0.02,
    }


TEXT = {
    "vi": {
        "caption": "Gradient của tầng đầu tiên trong {} tầng sigmoid, tính bằng 16 bit rồi so "
        "với FP32. Hệ số co giãn quá nhỏ gây tràn dưới, quá lớn gây tràn trên.",
        "alt": "Sai số của gradient FP16 và tỷ lệ các gradient bằng 0, vẽ theo hệ số co giãn "
        "mất mát.",
        "header": "Kiểu dữ liệu|Hệ số co giãn|Tỷ lệ gradient bằng 0|Sai số tương đối",
        "scale": "hệ số co giãn mất mát",
        "zeros": "tỷ lệ gradient bằng 0",
        "error": "sai số tương đối",
        "overflow": "tràn trên",
    },
    "en": {
        "caption": "The gradient of the first of {} sigmoid layers, computed in 16 bits and "
        "compared with FP32. Too small a loss scale underflows; too large a one overflows.",
        "alt": "The error of FP16 gradients, and the share that are zero, against loss scale.",
        "header": "Type|Loss scale|Flushed to zero|Relative error",
        "scale": "loss scale",
        "zeros": "flushed to zero",
        "error": "relative error",
        "overflow": "overflow",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"], 2.8)
    scales = [2.0**power for power in data["powers"]]
    for name, color, marker in [("zeros", BLUE, "o"), ("error", GREEN, "s")]:
        shares = [math.nan if run["overflow"] else 100 * run[name] for run in data["fp16"]]
        axes.plot(scales, shares, marker=marker, color=color, label=text[name])
    too_large = [s for s, run in zip(scales, data["fp16"], strict=True) if run["overflow"]]
    if too_large:
        axes.axvspan(too_large[0], scales[-1], color=RED, alpha=0.2, label=text["overflow"])
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.set(xlabel=text["scale"], ylabel="%", xticks=scales[::2])
    legend_above(figure, 3)
    runs = [("FP16", power, at_power(data, power)) for power in (0, 8, 16, 32)]
    runs += [("BF16", 0, data["bf16"])] if data["bf16"] else []
    rows = [
        (
            name,
            "2" + "".join("⁰¹²³⁴⁵⁶⁷⁸⁹"[int(d)] for d in str(power)) if power else "1",
            as_percent(run["zeros"]),
            text["overflow"] if run["overflow"] else as_percent(run["error"]),
        )
        for name, power, run in runs
    ]
    caption = text["caption"].format(data["sizes"][0])
    return Result(caption, figure, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
