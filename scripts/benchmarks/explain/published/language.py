"""Published 16-bit runs of BERT, GPT-2 and Llama, with the loops that timed them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn

from benchmarks.explain.cards import read_rows
from benchmarks.explain.published.run import Run
from book.explain import explain
from book.predictor.trace import Storage, Trace

CONFIGURATIONS: dict[str, dict[str, Any]] = {  # the library's defaults are BERT base, Llama 7B
    "bert": {"model_type": "bert"},
    "gpt2": {"model_type": "gpt2", "n_embd": 1280, "n_layer": 36, "n_head": 20},
    "llama": {"model_type": "llama"},
}


def built(name: str, attention: str) -> Any:
    config = transformers.AutoConfig.for_model(**CONFIGURATIONS[name])
    head: Any = getattr(
        transformers, f"AutoModelFor{'Masked' if name == 'bert' else 'Causal'}LM"
    )
    with torch.device("meta"):
        return head.from_config(config, attn_implementation=attention, dtype=torch.float16)


def tokens(batch: int, length: int) -> torch.Tensor:
    return torch.ones(batch, length, dtype=torch.long)


def documented_step(name: str, attention: str, batch: int, length: int) -> Trace:
    """The loop keeps its output through the backward pass and the next forward pass."""
    model = built(name, attention).train()
    trace = explain(
        model, tokens(batch, length), lambda y: y.logits.sum(), machine="a100-80"
    ).trace
    turn = next(i for i, op in enumerate(trace.operations) if op.phase == "backward")
    logits, config = trace.storages[trace.operations[turn - 1].reads[0].storage], model.config
    cache = (
        4 * batch * length * config.hidden_size * config.num_hidden_layers * (name == "gpt2")
    )
    kept = [
        Storage(logits.bytes + cache, "activations", "", 0, turn),
        Storage(logits.bytes, "activations", "", logits.died),
    ]
    return replace(trace, storages=trace.storages + kept)


def documented(folder: Path) -> Iterator[Run]:
    found: dict[tuple[str, str, int, int], dict[str, float]] = defaultdict(dict)
    for row in read_rows(folder / "transformers.csv"):
        name = "bert" if "bert" in row["model"] else "gpt2"
        key = name, row["attention"], int(row["batch"]), int(row["shape"])
        found[key][row["metric"]] = float(row["value"])
    for key, values in found.items():
        yield Run(
            "transformers, training",
            key[0].removesuffix("2"),
            " ".join(map(str, key)),
            "a100-80",
            partial(documented_step, *key),
            values.get("step_time"),
            1e6 * values["max_allocated"] if "max_allocated" in values else None,
            did_fit="out_of_memory" not in values,
            memory_bytes=2**34 if key[0] == "gpt2" else None,  # a laptop's RTX 3080 Ti
        )


class WideLogits(nn.Module):
    """As the timed release of `transformers` returned them."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: torch.Tensor) -> Any:
        output = self.model(x, attention_mask=torch.ones_like(x), use_cache=True)
        return output.logits.float(), output.past_key_values


def prefill(attention: str, batch: int, length: int) -> Trace:
    model = WideLogits(built("llama", attention)).eval()
    return explain(model, tokens(batch, length), machine="a100-80").trace


def prefills(folder: Path) -> Iterator[Run]:
    found: dict[tuple[str, int, int], dict[str, float]] = defaultdict(dict)
    for row in read_rows(folder / "llama.csv"):
        if row["mode"] == "prefill" and row["attention"] != "flash_attention_2":
            key = row["attention"].partition("(")[0], int(row["batch"]), int(row["shape"])
            found[key][row["metric"]] = float(row["value"])
    for key, values in found.items():
        name, make = " ".join(map(str, key)), partial(prefill, *key)
        seconds, peak = values["latency"], 1e6 * values["max_allocated"]
        yield Run("llama, prefill", "llama", name, "a100-80", make, seconds, peak, did_fit=True)


class Clipping(torch.optim.AdamW):
    """`Trainer` clips the gradients before each update."""

    def step(self, closure: Any = None) -> Any:
        nn.utils.clip_grad_norm_(self.param_groups[0]["params"], 1.0, foreach=True)
        return super().step(closure)


def trainer_step(batch: int, length: int) -> Trace:
    model, x = built("llama", "eager").train(), tokens(batch, length)
    inputs = {"input_ids": x, "labels": x, "attention_mask": torch.ones_like(x)}
    return explain(model, inputs, lambda y: y.loss, Clipping, machine="a100-80").trace


def synchronised(trace: Trace) -> Trace:
    """`Trainer` looks at the loss before the update."""
    operations = list(trace.operations)
    turn = next(i for i, op in enumerate(operations) if op.phase == "update") - 1
    operations[turn] = replace(
        operations[turn], cost=replace(operations[turn].cost, waits=True)
    )
    return replace(trace, operations=operations)


def trainers(folder: Path) -> Iterator[Run]:
    for row in read_rows(folder / "llama.csv"):
        if row["mode"] == "train" and row["adapters"] == "none":
            yield Run(
                "transformers, training",
                "llama",
                f"Trainer {row['batch']}",
                "a100-80",
                partial(trainer_step, int(row["batch"]), int(row["shape"])),
                float(row["value"]) / 100,
                did_fit=True,
                after=synchronised,
            )


def runs(folder: Path) -> Iterator[Run]:
    for source in (documented, prefills, trainers):
        yield from source(folder / "gpu-steps")
