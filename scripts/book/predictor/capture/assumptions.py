"""What a trace took for granted, for the lines under a report's headline."""

from collections import Counter
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from book.predictor.capture.internals import tree_leaves
from book.predictor.capture.recorder import DTYPES, Recorder
from book.predictor.trace import PRODUCTS, Operation


def dtypes_of(tensors: Iterable[Tensor]) -> str:
    """The commonest first, without those that hold under a hundredth."""
    sizes: Counter[str] = Counter()
    for tensor in tensors:
        sizes[DTYPES[tensor.dtype]] += tensor.numel()
    return ", ".join(name for name, n in sizes.most_common() if 100 * n >= sizes.total())


def attention_in(operations: list[Operation]) -> str:
    names = {op.name for op in operations}
    fused = {op.name.split("_")[3] for op in operations if op.cost.kind == "attention"}
    has_scores = any(op.cost.kind == "batched" and "bmm" in op.name for op in operations)
    is_plain = has_scores and names & {"softmax", "safe_softmax"}
    return ", ".join(sorted(fused) or ["math"] * bool(is_plain))


def about_trace(model: nn.Module, inputs: list[Tensor], recorder: Recorder) -> dict[str, str]:
    model = getattr(model, "_orig_mod", model)  # inside `torch.compile`
    costs = [op.cost for op in recorder.operations if op.cost.kind in PRODUCTS]
    has_tf32 = recorder.machine.is_ampere
    formats = {"tf32" if cost.allows_tf32 and has_tf32 else cost.dtype for cost in costs}
    shapes = [f"{list(t.shape)} {DTYPES[t.dtype]}" for t in inputs]
    is_compiled = any(op.compiled for op in recorder.operations)
    assumed = {
        "class": f"{type(model).__name__}, {'train' if model.training else 'eval'}()",
        "inputs": ", ".join(shapes[:4]) + ", …" * (len(shapes) > 4),
        "weights": dtypes_of(model.parameters()),
        "products": ", ".join(sorted(formats)),
        "attention": attention_in(recorder.operations),
        "compiled": ("torch.compile" + ", CUDA graphs" * recorder.cuda_graphs) * is_compiled,
        "checkpointing": "yes" * recorder.recomputes,
        "values": recorder.guesses.listed(),
        "choices": "evenly" * recorder.shapes.used_a_choice,
    }
    return {name: value for name, value in assumed.items() if value}


def about_optimizer(
    optimizer: torch.optim.Optimizer, operations: list[Operation]
) -> dict[str, str]:
    names = {op.name.partition("_")[0] for op in operations if op.phase == "update"}
    variant = next((f", {name}" for name in ("fused", "foreach") if name in names), "")
    state = [t for t in tree_leaves(list(optimizer.state.values())) if torch.is_tensor(t)]
    assumed = {"optimizer": type(optimizer).__name__ + variant, "state": dtypes_of(state)}
    return {name: value for name, value in assumed.items() if value}
