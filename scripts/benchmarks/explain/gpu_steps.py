"""Predictions against the published timings of whole passes, and the H100's own records."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
import transformers

from benchmarks.explain.cards import read_rows
from book.explain import explain
from book.predictor.hardware.catalogue import GPUS
from book.predictor.pricing.timing import seconds_of


@dataclass(frozen=True)
class Pass:
    model: str
    gpu: str
    mode: str
    error: float  # signed, as a share of the measured time
    neusight_error: float
    roofline_error: float


def published_model(file: Path, training: bool) -> Any:
    config = transformers.AutoConfig.for_model(**json.loads(file.read_bytes()))
    kind: Any = transformers.AutoModelForCausalLM
    if config.model_type == "bert":
        head = "PreTraining" if training else "SequenceClassification"
        kind = getattr(transformers, f"AutoModelFor{head}")
    with torch.device("meta"):
        return kind.from_config(config, attn_implementation="eager").train(training)


@cache
def operations_of(file: Path, training: bool, batch: int, length: int) -> Any:
    """In float32 with plain attention, every GPU runs the same operations."""
    model = published_model(file, training)
    tokens = torch.ones(batch, length, dtype=torch.long)

    def loss(output: Any) -> torch.Tensor:
        return F.cross_entropy(output[0].flatten(0, 1), tokens.flatten())

    inputs = {"input_ids": tokens}
    if model.config.model_type == "bert":  # the timed release added a mask, even if empty
        inputs["attention_mask"] = torch.zeros(batch, 1, 1, length)
    return explain(model, inputs, loss if training else None, machine="v100").trace.operations


def published_passes(folder: Path) -> Iterator[Pass]:
    for row in read_rows(folder / "steps.csv"):
        file = folder / "models" / f"{row['model']}.json"
        sizes = int(row["batch"]), int(row["length"])
        operations = operations_of(file, row["mode"] == "train", *sizes)
        ours = 1e3 * seconds_of(operations, GPUS[row["gpu"]])
        predictions = ours, float(row["neusight_ms"]), float(row["roofline_ms"])
        errors = (ms / float(row["measured_ms"]) - 1 for ms in predictions)
        yield Pass(row["model"], row["gpu"], row["mode"], *errors)
