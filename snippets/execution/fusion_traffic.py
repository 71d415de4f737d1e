"""How many launches and how many bytes does fusion save, counted from the graph?"""

from collections.abc import Callable

import torch
from torch import fx
from torch.fx.passes.shape_prop import ShapeProp

from helpers.report import Result, Table, report
from helpers.values import Data, Value, byte_size
from shared.assumptions import OVERHEAD_US
from shared.compiling import eight_operations
from shared.fx_graphs import fusion_groups, live_block, operations_of


def add_relu(x: torch.Tensor) -> torch.Tensor:
    return torch.relu(x + 1.0)


def bytes_moved(group: list[fx.Node]) -> int:
    """A kernel reads what comes from outside its group, and writes what is needed outside."""
    reads = {source for node in group for source in node.all_input_nodes} - set(group)
    writes = {node for node in group if set(node.users) - set(group)}
    tensors = [node.meta["tensor_meta"] for node in [*reads, *writes]]
    return sum(tensor.shape.numel() * tensor.dtype.itemsize for tensor in tensors)


def traffic(program: Callable, x: torch.Tensor) -> dict[str, tuple[int, int]]:
    """Launches and bytes, eager and fused. The weights inside a layer are not counted."""
    module = fx.symbolic_trace(program)
    ShapeProp(module).propagate(x)
    plans = {
        "eager": [[node] for node in operations_of(module.graph)],
        "fused": fusion_groups(module.graph),
    }
    return {mode: (len(plan), sum(map(bytes_moved, plan))) for mode, plan in plans.items()}


def main() -> None:
    x = torch.zeros(10**6)
    for mode, (launches, moved) in traffic(eight_operations, x).items():  # or your own function
        print(f"{mode}: {moved / 1e6:.0f} MB, launches: {launches}")


def traffic_cases() -> dict[str, tuple[Callable, torch.Tensor]]:
    million = torch.zeros(10**6)
    return {
        "add_relu": (add_relu, million),
        "eight_operations": (eight_operations, million),
        "Block": (live_block(), torch.zeros(32, 256)),
    }


def summary(data: Data) -> dict[str, Value]:
    values = {}
    for name, program in {
        "pair": "add_relu",
        "chain": "eight_operations",
        "block": "Block",
    }.items():
        case = traffic(*traffic_cases()[program])
        for mode, (_, moved) in case.items():
            values[f"{name}_{mode}_bytes"] = byte_size(moved)
        values[f"{name}_saving"] = Value(case["eager"][1] / case["fused"][1], "×", digits=2)
        if name == "pair":
            for mode, (launches, _) in case.items():
                values[f"pair_{mode}_overhead"] = Value(launches * OVERHEAD_US, "µs")
    return values


TEXT = {
    "vi": {
        "caption": "Số lần nạp kernel và số byte, trước và sau khi hợp nhất.",
        "header": "chương trình|đầu vào|số lần nạp kernel|số byte phải chuyển",
    },
    "en": {
        "caption": "Before and after fusion.",
        "header": "program|input|launches|bytes moved",
    },
}


def show(data: Data, lang: str) -> Result:
    rows = []
    for name, (program, x) in traffic_cases().items():
        case, shape = traffic(program, x), " × ".join(str(Value(side)) for side in x.shape)
        (launches, moved), (fewer, less) = case["eager"], case["fused"]
        sizes = f"{byte_size(moved)} → {byte_size(less)}"
        given = f"{shape} `{str(x.dtype).removeprefix('torch.')}`"
        rows.append([f"`{name}`", given, f"{launches} → {fewer}", sizes])
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary)
