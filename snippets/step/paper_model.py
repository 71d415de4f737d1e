"""What should one training step cost, by pencil and paper?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.assumptions import A100_BANDWIDTH, A100_FLOPS, OVERHEAD_US
from shared.step_costs import (
    ASSUMED_LAUNCHES,
    BATCH,
    CLASSES,
    HIDDEN,
    INPUTS,
    paper_costs,
)


def summary(data: Data) -> dict[str, Value]:
    costs = paper_costs()
    flops, moved = costs["total"]
    compute_us, memory_us = 1e6 * flops / A100_FLOPS, 1e6 * moved / A100_BANDWIDTH
    overhead_us = ASSUMED_LAUNCHES * OVERHEAD_US
    return {
        "parameters": Value((INPUTS + 1) * HIDDEN + (HIDDEN + 1) * CLASSES),
        "flops": Value(flops / 1e6, "MFLOP"),
        "first_share": Value(100 * costs["matmul1"][0] / costs["forward"][0], "%"),
        "bytes": byte_size(moved, digits=2),
        "launches": Value(ASSUMED_LAUNCHES),
        "compute": Value(compute_us, "µs", digits=2),
        "memory": Value(memory_us, "µs", digits=2),
        "overhead": Value(overhead_us, "µs"),
        "ratio": Value(overhead_us / (compute_us + memory_us), digits=2),
        "ridge": Value(A100_FLOPS / A100_BANDWIDTH, "FLOP/B", digits=2),
    }


TEXT = {
    "vi": {
        "caption": "Bước huấn luyện trên giấy: mạng {} → {} → {}, batch {}, FP32.",
        "part": "Phần",
        "bytes": "Byte",
        "matmul1": "Nhân ma trận 1",
        "relu": "ReLU",
        "matmul2": "Nhân ma trận 2",
        "loss": "Hàm mất mát",
        "forward": "Cả lượt xuôi",
        "backward": "Lượt ngược (giả định)",
        "total": "Tổng",
    },
    "en": {
        "caption": "The training step on paper: a {} → {} → {} network, batch {}, FP32.",
        "part": "Part",
        "bytes": "Bytes",
        "matmul1": "Matrix product 1",
        "relu": "ReLU",
        "matmul2": "Matrix product 2",
        "loss": "Loss",
        "forward": "Whole forward pass",
        "backward": "Backward pass (assumed)",
        "total": "Total",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows: list[list[float | str]] = [
        [text[part], flops, moved, flops / moved]
        for part, (flops, moved) in paper_costs().items()
    ]
    caption = text["caption"].format(INPUTS, HIDDEN, CLASSES, BATCH)
    return Result(caption, Table([text["part"], "FLOP", text["bytes"], "FLOP/B"], rows))


if __name__ == "__main__":
    report(show, summary)
