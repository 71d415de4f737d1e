"""timm's timings of image models under FP16 autocast, on RTX cards."""

import re
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import torch
import torch.nn.functional as F

from benchmarks.explain.cards import CARD_OF, read_rows
from benchmarks.explain.published.run import Run
from book.explain import explain
from book.predictor.passes.fuse import as_compiled
from book.predictor.trace import Trace

FAMILIES = """beit convnext densenet efficientnet efficientnetv2 eva02 inception maxvit mixer
    mobilenetv2 mobilenetv3 mobilenetv4 mobilevit poolformer regnety resnet resnext swin vgg
    vit"""
NEXT_BATCH = "vision, next batch"
QUANTILES = (1 / 8, 3 / 8, 5 / 8)  # of a family's sizes; its largest take too long to trace
BATCHES = sorted(size * 2**power for size in (2, 3) for power in range(10))  # that timm tries


@cache
def library() -> Any:
    """timm imports torchvision, though building a model needs nothing of it."""
    parts = "datasets models.feature_extraction ops.misc transforms transforms.functional"
    names = ["torchvision", *(f"torchvision.{part}" for part in parts.split())]
    for name in names:
        sys.modules[name] = MagicMock(FrozenBatchNorm2d=type("Frozen", (torch.nn.Module,), {}))
    import timm

    for name in names:  # other libraries must not find them
        del sys.modules[name]
    return timm


def step_of(name: str, shape: str, batch: int, layout: str, training: bool) -> Trace:
    timm = library()
    timm.layers.set_fused_attn(not training)  # training was timed under torch 1.12
    form: Any = torch.channels_last if layout == "nhwc" else torch.contiguous_format
    with torch.device("meta"):
        model = timm.create_model(name).train(training).to(memory_format=form)
        x = torch.empty(batch, *map(int, shape.split("x")), memory_format=form)
    if not training:
        return explain(model, x, autocast=torch.float16, machine="rtx3090").trace
    loss = partial(F.cross_entropy, target=torch.zeros(batch, dtype=torch.long))
    sgd = partial(torch.optim.SGD, momentum=0.9, nesterov=True, foreach=False)
    return explain(model, x, loss, sgd, torch.float16, "rtx3090").trace


def sample(rows: list[dict[str, str]], family: str) -> list[str]:
    """If possible, models that were also trained."""
    own = [row for row in rows if re.match(rf"{family}[_\d]", row["model"])]
    own = [row for row in own if library().is_model(row["model"])]
    own = [row for row in own if row["mode"] == "train"] or own
    sizes = {row["model"]: float(row["params_millions"]) for row in own}
    names = sorted(sizes, key=lambda name: (sizes[name], name))
    return list(dict.fromkeys(names[int(share * len(names))] for share in QUANTILES))


def runs(folder: Path) -> Iterator[Run]:
    rows = read_rows(folder / "gpu-steps" / "timm.csv")
    for family in FAMILIES.split():
        for place, name in enumerate(sample(rows, family)):
            own = [row for row in rows if row["model"] == name]
            shapes = [row["shape"] for row in own]
            usual = max(shapes, key=shapes.count)
            for row in own:
                if row["shape"] == usual:
                    yield from runs_of(row, family, with_next_batch=not place)


def runs_of(row: dict[str, str], family: str, with_next_batch: bool) -> Iterator[Run]:
    batch, training = int(row["batch"]), row["mode"] == "train"
    card, name = CARD_OF[row["gpu"]], f"{row['model']} {row['layout']}"

    def make(batch: int) -> partial[Trace]:
        return partial(step_of, row["model"], row["shape"], batch, row["layout"], training)

    run = partial(Run, family=family, name=name, card=card)
    seconds = float(row["ms"]) / 1e3
    if row["compiled"] == "yes":
        yield run("vision, compiled", make=make(batch), seconds=seconds, after=as_compiled)
        return
    kind = "vision, training" if training else "vision, inference"
    yield run(kind, make=make(batch), seconds=seconds, did_fit=True)
    if with_next_batch and batch < int(
        row["largest_batch_in_file"]
    ):  # it failed, for any reason
        larger = next(size for size in BATCHES if size > batch)
        yield run(NEXT_BATCH, make=make(larger), did_fit=False)
