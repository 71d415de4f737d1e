"""NeuSight's timings of whole passes in float32, with plain attention."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
import transformers

from benchmarks.explain.cards import read_rows
from benchmarks.explain.published.run import Run
from book.explain import explain
from book.predictor.trace import Trace

KIND = "float32"


def published_model(file: Path, training: bool) -> Any:
    config = transformers.AutoConfig.for_model(**json.loads(file.read_bytes()))
    kind: Any = transformers.AutoModelForCausalLM
    if config.model_type == "bert":
        head = "PreTraining" if training else "SequenceClassification"
        kind = getattr(transformers, f"AutoModelFor{head}")
    with torch.device("meta"):
        return kind.from_config(config, attn_implementation="eager").train(training)


def pass_of(file: Path, training: bool, batch: int, length: int) -> Trace:
    """In float32 with plain attention, every GPU runs the same operations."""
    model = published_model(file, training)
    tokens = torch.ones(batch, length, dtype=torch.long)

    def loss(output: Any) -> torch.Tensor:
        return F.cross_entropy(output[0].flatten(0, 1), tokens.flatten())

    inputs = {"input_ids": tokens}
    if model.config.model_type == "bert":  # the timed release added a mask, even if empty
        inputs["attention_mask"] = torch.zeros(batch, 1, 1, length)
    return explain(model, inputs, loss if training else None, machine="v100").trace


def runs(folder: Path) -> Iterator[Run]:
    for row in read_rows(folder / "gpu-timings" / "steps.csv"):
        file = folder / "gpu-timings" / "models" / f"{row['model']}.json"
        sizes = int(row["batch"]), int(row["length"])
        make = partial(pass_of, file, row["mode"] == "train", *sizes)
        name, seconds = f"{file.stem} {row['mode']} {sizes[0]}", float(row["measured_ms"]) / 1e3
        yield Run(
            KIND, "bert" if "bert" in row["model"] else "gpt", name, row["gpu"], make, seconds
        )
