"""Single layers and kernels, which pin the factors that whole steps cannot tell apart."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from torch import nn

from benchmarks.explain.cards import CARD_OF, read_rows
from benchmarks.explain.published.run import Run
from book.explain import explain
from book.predictor.trace import LOSS, Trace

KIND = "single layers"
SHORTEST = 1e-4  # below this, the timer's own latency shows


class Calling(nn.Module):
    def __init__(self, function: Any) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.function(*inputs)


def layer_of(name: str, n: dict[str, int]) -> tuple[nn.Module, tuple[int, ...]]:
    """With the shape of its input."""
    llama = transformers.models.llama.modeling_llama
    if name == "CrossEntropyLoss":
        target = torch.zeros(n["B"] * n["T"], dtype=torch.long)
        return Calling(lambda x: F.cross_entropy(x, target)), (len(target), n["V"])
    if name == "LayerNorm":
        return nn.LayerNorm(n["N"]), (n["M"], n["N"])
    if name == "Softmax":
        return nn.Softmax(-1), (n["M"], n["N"])
    if name == "LlamaRMSNorm":
        return llama.LlamaRMSNorm(n["H"]), (n["M"], n["H"])
    sizes = {size: n[size] for size in ("hidden_size", "intermediate_size")}
    shape = n.get("B") or n["bsz"], n["T"], n["hidden_size"]
    return llama.LlamaMLP(transformers.LlamaConfig(**sizes)), shape


def sizes_in(shape: str) -> dict[str, int]:
    return {name: int(size) for name, size in re.findall(r"(\w+)=(\d+)", shape)}


def kernels_only(trace: Trace) -> Trace:
    """The timer saw neither the host nor a loss."""
    own = [op for op in trace.operations if op.module != LOSS]
    return Trace([replace(op, cost=replace(op.cost, launches=0)) for op in own], trace.storages)


def layer_step(name: str, shape: str, dtype_name: str, backward: bool) -> Trace:
    dtype = getattr(torch, dtype_name)
    with torch.device("meta"):
        layer, size = layer_of(name, sizes_in(shape))
        x = torch.empty(size, dtype=dtype, requires_grad=backward)
    layer = layer if name == "LlamaRMSNorm" else layer.to(dtype)  # its weight stayed float32
    loss = (lambda y: (y * y.detach()).sum()) if backward else None
    return explain(layer, x, loss, machine="a100-80").trace


def attention_step(shape: str) -> Trace:
    n = sizes_in(shape)
    q = torch.empty(1, n["heads"], n["length"], n["head_dim"], dtype=torch.half, device="meta")
    layer = Calling(partial(F.scaled_dot_product_attention, is_causal=True))
    return explain(layer, (q, q.clone(), q.clone()), machine="a100-80").trace


def runs(folder: Path) -> Iterator[Run]:
    run = partial(Run, KIND, after=kernels_only)
    for row in read_rows(folder / "gpu-steps" / "layers.csv"):
        name, seconds = row["model"].partition("(")[0], float(row["value"]) / 1e3
        is_timed = row["metric"] == "median_time" and row["mode"] != "backward"
        if (
            is_timed
            and seconds > SHORTEST
            and name not in ("GroupNorm", "Linear+CrossEntropyLoss")
        ):
            make = partial(
                layer_step, name, row["shape"], row["dtype"], row["mode"] != "forward"
            )
            yield run(name, f"{row['mode']} {row['shape']}", CARD_OF[row["gpu"]], make, seconds)
    # The batch is not given. Of the times for one shape, the shortest is for one sequence.
    shortest: dict[tuple[str, str], float] = {}
    for row in read_rows(folder / "gpu-steps" / "kernels.csv"):
        if row["model"] == "attention forward" and "kv_heads=32" in row["shape"]:
            key = CARD_OF.get(row["gpu"], ""), row["shape"]
            shortest[key] = min(shortest.get(key, 1), float(row["value"]) / 1e3)
    for (card, shape), seconds in shortest.items():
        if card in ("a100-80", "l40s") and seconds > SHORTEST:  # later cards had other kernels
            yield run("attention", shape, card, partial(attention_step, shape), seconds)
