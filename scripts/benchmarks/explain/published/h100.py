"""What the book's own experiments measured on an H100."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

from benchmarks.explain.gpu_constants import h100_record
from benchmarks.explain.published.run import Run
from book.explain import explain
from book.predictor.trace import Trace

KIND = "the book's H100"


def small_step(batch: int) -> Trace:
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10))
    loss = partial(F.cross_entropy, target=torch.zeros(batch, dtype=torch.long))
    x, optimizer = (
        torch.empty(batch, 784, device="meta"),
        partial(torch.optim.SGD, foreach=False),
    )
    return explain(model, x, loss, optimizer, machine="h100").trace


class Wave(nn.Sequential):
    segment = 0

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if not self.segment:
            return super().forward(x)
        for start in range(0, len(self), self.segment):
            x = checkpoint(
                nn.Sequential(*list(self)[start:][: self.segment]), x, use_reentrant=False
            )
        return x


def wave(width: int, layers: int, batch: int, segment: int) -> Trace:
    with torch.device("meta"):
        model = Wave(
            *(nn.Sequential(nn.Linear(width, width), nn.ReLU()) for _ in range(layers))
        )
        x, model.segment = torch.empty(batch, width), segment
    return explain(model, x, torch.sum, machine="h100").trace


def runs(_: Path) -> Iterator[Run]:
    seconds = h100_record("step/batch_size")["seconds"]
    for batch in (32, 65536, 131072):
        make = partial(small_step, batch)
        yield Run(KIND, "mlp", f"batch {batch}", "h100", make, median(seconds[str(batch)]))
    data = h100_record("autodiff/memory_wave")
    width, layers, batch = data["width"], data["layers"], data["batch"]
    before = 4 * width * (batch + layers * (width + 1))  # the record leaves these out
    for name, segment in (("plain", 0), ("checkpointed", layers // 4)):
        make = partial(wave, width, layers, batch, segment)
        yield Run(KIND, "mlp", name, "h100", make, peak_bytes=before + data[name]["allocator"])
