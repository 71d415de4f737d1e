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


def described(tensors: list[Tensor]) -> list[str]:
    return [f"{list(tensor.shape)} {DTYPES[tensor.dtype]}" for tensor in tensors]


def about_trace(
    models: list[nn.Module], inputs: list[str], recorder: Recorder, operations: list[Operation]
) -> dict[str, str]:
    models = [getattr(model, "_orig_mod", model) for model in models]  # inside `torch.compile`
    classes = [f"{type(m).__name__}, {'train' if m.training else 'eval'}()" for m in models]
    costs = [op.cost for op in operations if op.cost.kind in PRODUCTS]
    has_tf32 = recorder.machine.is_ampere
    formats = {"tf32" if cost.allows_tf32 and has_tf32 else cost.dtype for cost in costs}
    is_compiled = any(op.compiled for op in operations)
    assumed = {
        "class": " + ".join(classes[:4]) + " + …" * (len(classes) > 4),
        "inputs": ", ".join(inputs[:4]) + ", …" * (len(inputs) > 4),
        "weights": dtypes_of(p for model in models for p in model.parameters()),
        "products": ", ".join(sorted(formats)),
        "attention": attention_in(operations),
        "compiled": ("torch.compile" + ", CUDA graphs" * recorder.cuda_graphs) * is_compiled,
        "checkpointing": "yes" * recorder.recomputes,
        "statistics": "batch" * recorder.normalizes_batch,
        "values": recorder.guesses.listed(),
        "selections": ", ".join(sorted(map(str, recorder.masks.keeping_all))),
    }
    assumed |= dict.fromkeys(sorted(recorder.shapes.relied_on), "yes")
    return {name: value for name, value in assumed.items() if value}


def about_optimizers(
    optimizers: list[torch.optim.Optimizer], operations: list[Operation]
) -> dict[str, str]:
    names = {op.name.partition("_")[0] for op in operations if op.phase == "update"}
    variant = next((f", {name}" for name in ("fused", "foreach") if name in names), "")
    kinds = " + ".join(type(each).__name__ for each in optimizers)
    state = tree_leaves([list(each.state.values()) for each in optimizers])
    assumed = {"optimizer": kinds + variant, "state": dtypes_of(filter(torch.is_tensor, state))}
    return {name: value for name, value in assumed.items() if value}
