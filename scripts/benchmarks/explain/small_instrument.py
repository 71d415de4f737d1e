"""The errors of the book's small instrument on the published timings in float32."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

import torch
import torch.nn.functional as F

from benchmarks.explain.cards import read_rows
from benchmarks.explain.published.fp32 import published_model
from book.predictor.hardware.catalogue import GPUS
from shared.instrument import Log, Operation, price


@cache
def log_of(file: Path, training: bool, batch: int, length: int) -> list[Operation]:
    """In float32 with plain attention, `meta` dispatches the same products as a GPU."""
    model = published_model(file, training)
    with torch.device("meta"):
        tokens = torch.ones(batch, length, dtype=torch.long)
        mask = torch.zeros(batch, 1, 1, length)  # ready-made, so that no value has to be read
    with Log() as log, torch.set_grad_enabled(training):
        logits = model(input_ids=tokens, attention_mask=mask)[0]
        if training:
            F.cross_entropy(logits.flatten(0, 1), tokens.flatten()).backward()
    return log.operations


def record_of(folder: Path) -> dict[str, Any]:
    """In percent, with the mean errors of the two rivals that NeuSight published."""
    ours, rivals = defaultdict(list), defaultdict(list)
    for row in read_rows(folder / "steps.csv"):
        file, gpu = folder / "models" / f"{row['model']}.json", GPUS[row["gpu"]]
        log = log_of(file, row["mode"] == "train", int(row["batch"]), int(row["length"]))
        measured = float(row["measured_ms"])
        ours[gpu.name].append(
            round(100 * (1e3 * price(log, gpu.flops, gpu.bandwidth) / measured - 1))
        )
        for rival in ("roofline", "neusight"):
            rivals[rival].append(100 * abs(float(row[f"{rival}_ms"]) / measured - 1))
    return {
        "errors": {name: sorted(ours[name]) for name in GPUS if name in ours},
        "rivals": {rival: round(mean(errors), 1) for rival, errors in rivals.items()},
    }
