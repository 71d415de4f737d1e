"""torchtune's published runs. The library's Llama stands in for its own, in its loop.

What a row does not state is as in the single-device configurations of torchtune 0.4.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from torch import Tensor, nn

from benchmarks.explain.cards import read_rows
from benchmarks.explain.published.jobs import LLAMAS, THIRD
from benchmarks.explain.published.layers import Calling
from benchmarks.explain.published.run import Run
from book.explain import explain
from book.predictor.passes.fuse import fused
from book.predictor.passes.quantize import NF4, quantized
from book.predictor.trace import MODEL, Operation, Trace
from book.predictor.workloads.hugging_face.adapters import add_adapters
from book.predictor.workloads.hugging_face.model import enable_checkpointing

LLAMA_3B = {"model_type": "llama", "hidden_size": 3072, "intermediate_size": 8192} | THIRD
LLAMA_3B |= {"num_hidden_layers": 28, "num_attention_heads": 24, "tie_word_embeddings": True}
MODELS: dict[str, tuple[dict[str, Any], int]] = {  # with the adapters' rank
    "Llama 3.2 3B": (LLAMA_3B, 64),
    "Llama 3.1 8B": (LLAMAS["Llama-3.1-8B"], 8),
}
ADAPTED = ("q_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj")
DEFAULTS = {"checkpointing": "yes", "loss": "chunked", "activation_offload": "no"}
CHUNKS, MICRO_BATCHES = 8, 8  # of the loss; and of an update of adapters


class ChunkedLoss(nn.Module):
    """All the logits are made first, and then one chunk at a time is widened."""

    def __init__(self, llama: Any) -> None:
        super().__init__()
        self.model, self.lm_head = llama.model, llama.lm_head
        self.chunk_loss = Calling(lambda y, t: F.cross_entropy(y.float(), t, reduction="sum"))

    def forward(self, input_ids: Tensor, labels: Tensor, use_cache: bool) -> dict[str, Any]:
        hidden = self.model(input_ids, use_cache=use_cache).last_hidden_state
        logits = [self.lm_head(chunk).flatten(0, 1) for chunk in hidden.chunk(CHUNKS, dim=1)]
        chunks = zip(logits, labels.chunk(CHUNKS, dim=1), strict=True)
        losses = (self.chunk_loss(y, t.flatten()) for y, t in chunks)
        return {"loss": sum(losses) / labels.numel()}


def tuning_step(
    name: str, batch: int, length: int, is_chunked: bool, checkpointing: bool, adapters: bool
) -> Trace:
    settings, rank = MODELS[name]
    config = transformers.AutoConfig.for_model(**settings)
    with torch.device("meta"):
        model: Any = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    if checkpointing:
        enable_checkpointing(model)
    if adapters:  # unlike peft's, they are in 16 bits
        add_adapters(model, rank, ADAPTED)
        for parameter in model.parameters():
            parameter.data = parameter.data.bfloat16()
    x = torch.ones(batch, length, dtype=torch.long)
    return explain(
        (ChunkedLoss(model) if is_chunked else model).train(),
        {"input_ids": x, "labels": x, "use_cache": False},
        lambda output: output["loss"],
        partial(torch.optim.AdamW, fused=True),
        machine="a100-80",
        accumulate=MICRO_BATCHES if adapters else 1,
    ).trace


def layers_compiled(trace: Trace, is_chunked: bool) -> Trace:
    """Each layer is compiled, and each chunk's loss. The plain loss gets float32 logits."""

    def is_compiled(op: Operation) -> bool:
        is_plain_loss = not is_chunked and op.module == MODEL and op.name != "to_copy"
        return "layers" in op.module or op.module == "chunk_loss" or is_plain_loss

    operations = [replace(op, compiled=is_compiled(op)) for op in trace.operations]
    return fused(replace(trace, operations=operations))


def offloaded(trace: Trace) -> Trace:
    """What the layers keep for the backward pass is on the host between its two uses.
    The copies run beside the kernels, on a stream of their own."""
    uses: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, op in enumerate(trace.operations):
        for tensor in op.reads + op.writes:
            uses[tensor.storage][op.phase].append(index)
    storages = list(trace.storages)
    for number, storage in enumerate(trace.storages):
        forward, backward = uses[number]["forward"], uses[number]["backward"]
        if (
            storage.role == "activations"
            and "layers" in storage.module
            and forward
            and backward
        ):
            storages[number] = replace(storage, died=forward[-1] + 1)
            storages.append(replace(storage, born=backward[0]))
    return replace(trace, storages=storages)


def as_run(row: dict[str, str], trace: Trace) -> Trace:
    if row["compiled"] == "yes":
        trace = layers_compiled(trace, row["loss"] == "chunked")
    if row["quantization"] == "nf4":  # torchao's has the same scales, and also unpacks first
        trace = quantized(trace, NF4, {m for m in trace.modules if m.endswith("_proj")})
    return offloaded(trace) if row["activation_offload"] == "yes" else trace


def is_known(row: dict[str, str]) -> bool:
    """An update inside the backward pass is not imitated. Of the rows that state no flags, only
    those with adapters on the RTX 4090 can be the configurations' own."""
    if row["flag"]:
        return row["gpu"] == "4090" and row["adapters"] == "lora"
    return row["optimizer_in_backward"] == "no"


def runs(folder: Path) -> Iterator[Run]:
    rows = [row for row in read_rows(folder / "gpu-steps" / "torchtune.csv") if is_known(row)]
    for peak, rate in zip(rows[::2], rows[1::2], strict=True):
        row = rate | DEFAULTS if rate["flag"] else rate
        batch, length, adapters = (
            int(row["batch"]),
            int(row["shape"]),
            row["adapters"] == "lora",
        )
        is_chunked, checkpointing = row["loss"] == "chunked", row["checkpointing"] == "yes"
        if adapters:
            kind, name, follows = (
                "adapters, compiled",
                f"{row['model']} {row['quantization']}",
                "",
            )
        elif row["compiled"] == "no":
            kind, name, follows = "transformers, training", "eager", ""
        elif checkpointing:
            kind, name, follows = "transformers, compiled", "checkpointed", "torchtune chunked"
        elif is_chunked:
            kind, name, follows = "transformers, compiled", "chunked", ""
        else:
            kind, name, follows = "transformers, compiled", "compiled", "torchtune eager"
        tokens = batch * length * (MICRO_BATCHES if adapters else 1)
        yield Run(
            kind,
            "llama",
            f"torchtune {name}",
            "rtx4090" if row["gpu"] == "4090" else "a100-80",
            partial(
                tuning_step, row["model"], batch, length, is_chunked, checkpointing, adapters
            ),
            None if row["flag"] else tokens / float(rate["value"]),
            2**30 * float(peak["value"]),
            did_fit=True,
            follows=follows,
            after=partial(as_run, row),
        )
