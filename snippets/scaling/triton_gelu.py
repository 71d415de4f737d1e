"""Does a fused kernel of our own, in Triton, give PyTorch's values, and in less time?"""

import os
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor

from helpers.device import require_compiler
from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio, typical
from shared.bias_gelu import bias_gelu

DEVICES = ("cuda",)
BLOCK = 1024  # numbers for each copy of the kernel
tl: Any = None  # imported when it is needed


def fused_bias_gelu() -> Callable[[Tensor, Tensor], Tensor]:
    global tl  # a kernel looks for it among the globals
    import triton
    import triton.language as tl

    @triton.jit
    def kernel(
        x: tl.tensor, bias: tl.tensor, out: tl.tensor, n: int, width: int, BLOCK: tl.constexpr
    ) -> None:
        i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        inside = i < n  # the last block may reach past the end
        h = tl.load(x + i, mask=inside).to(tl.float32) + tl.load(bias + i % width)
        u = 0.7978845608 * (h + 0.044715 * h * h * h)
        tl.store(out + i, h * tl.sigmoid(2 * u), mask=inside)  # (1 + tanh u) / 2

    def launch(x: Tensor, bias: Tensor) -> Tensor:
        if bias.shape != x.shape[-1:] or x.numel() >= 2**31 - BLOCK:
            raise ValueError("needs one bias for each column, and indices that fit 32 bits")
        x, bias = x.contiguous(), bias.contiguous()  # the kernel knows nothing of strides
        out = torch.empty_like(x)
        kernel[(triton.cdiv(x.numel(), BLOCK),)](x, bias, out, x.numel(), len(bias), BLOCK)
        return out

    return launch


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    if not find_spec("triton") or (device == "cpu" and os.getenv("TRITON_INTERPRET") != "1"):
        print("This needs the package triton, and a CUDA GPU or TRITON_INTERPRET=1.")
        return
    x, bias = torch.randn(7, 3000, device=device), torch.randn(3000, device=device)
    error = (fused_bias_gelu()(x, bias) - bias_gelu(x, bias)).abs().max()
    print(f"largest difference from PyTorch on {device}: {error:.1e}")


def measure(device: torch.device) -> Data:
    require_compiler(device)
    x, bias = torch.randn(8192, 3072, device=device), torch.randn(3072, device=device)
    rivals: Data = {
        "eager": bias_gelu,
        "compiled": torch.compile(bias_gelu),
        "triton": fused_bias_gelu(),
    }
    for rival in rivals.values():
        torch.testing.assert_close(rival(x, bias), bias_gelu(x, bias), rtol=1e-4, atol=1e-4)
    seconds = time_rivals({name: partial(f, x, bias) for name, f in rivals.items()}, device)
    return {"bytes": x.nbytes, "seconds": seconds}


def summary(data: Data) -> dict[str, Value]:
    seconds = data["seconds"]
    return {
        "over_eager": ratio(seconds["eager"], seconds["triton"]),
        "over_compiled": ratio(seconds["compiled"], seconds["triton"]),
    }


def claims(data: Data) -> Claims:
    seconds = data["seconds"]
    return {"beats_eager": median(seconds["triton"]) < median(seconds["eager"])}


TEXT = {
    "vi": {
        "caption": "Cộng hệ số điều chỉnh rồi tính GELU, trên 8192 × 3072 số `float32`.",
        "header": "cách làm|thời gian|băng thông",
        "eager": "chạy tức thời",
        "compiled": "`torch.compile`",
        "triton": "kernel tự viết",
    },
    "en": {
        "caption": "Adding a bias and taking GELU, on 8192 × 3072 `float32` numbers.",
        "header": "method|time|bandwidth",
        "eager": "eager",
        "compiled": "`torch.compile`",
        "triton": "our kernel",
    },
}


def show(data: Data, lang: str) -> Result:
    text, rows = TEXT[lang], []
    for name, seconds in data["seconds"].items():
        moved = data["bytes"] * (4 if name == "eager" else 2)
        rate = typical([moved / s for s in seconds], "GB/s", 1e-9)
        rows.append((text[name], duration(seconds), rate))
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
