"""How much arithmetic does each numerical building block do for a byte that it moves?"""

import torch
from torch.utils.flop_counter import FlopCounterMode

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.resnet import resnet50

SIDE = 1024


def blas_costs(n: int) -> dict[str, tuple[int, int]]:
    """FLOP and float32 bytes, with every operand read once and the result written once."""
    return {
        "AXPY": (2 * n, 4 * 3 * n),
        "GEMV": (2 * n**2, 4 * (n**2 + 2 * n)),
        "GEMM": (2 * n**3, 4 * 3 * n**2),
    }


def elementwise_traffic(passes: int, tensor_bytes: float) -> float:
    return 2 * passes * tensor_bytes


def resnet_flops() -> int:
    """One image's forward pass; the counter sees convolutions and matrix products only."""
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        resnet50()(torch.empty(1, 3, 224, 224))
    return counter.get_total_flops()


def summary(data: Data) -> dict[str, Value]:
    return {
        "resnet": Value(resnet_flops() / 1e9, "GFLOP", digits=2),
        "five_passes": byte_size(elementwise_traffic(5, 100e6), 1),
        "fused": byte_size(elementwise_traffic(1, 100e6)),
    }


TEXT: Data = {
    "vi": {
        "caption": "Ba thủ tục BLAS với n = 1024, kiểu `float32`. Chữ hoa là ma trận n × n, "
        "x và y là vector, α là một số.",
        "header": ["thủ tục", "công thức", "FLOP", "số byte", "FLOP mỗi byte"],
    },
    "en": {
        "caption": "Three BLAS routines at n = 1024, in `float32`. Capitals are n × n "
        "matrices, x and y are vectors, and α is a number.",
        "header": ["routine", "computes", "FLOP", "bytes", "FLOP a byte"],
    },
}


def show(data: Data, lang: str) -> Result:
    formulas = {"AXPY": "αx + y", "GEMV": "Wx", "GEMM": "XW"}
    rows: list[list[Value | float | str]] = [
        [name, formulas[name], flops, byte_size(traffic), flops / traffic]
        for name, (flops, traffic) in blas_costs(SIDE).items()
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"], rows))


if __name__ == "__main__":
    report(show, summary)
