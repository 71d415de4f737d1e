"""The models and the jobs that the page offers. The manual gives each shape's source."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from book.predictor.passes.quantize import DIRECT_ROWS

RANK, NEW_TOKENS = 16, 256
SHORTEST, LARGEST_BATCH = 32, 1024
CARDS = (
    *("t4", "rtx3060", "rtx3090", "rtx4060", "rtx4090", "l4", "a10g", "l40s"),
    *("a100-40", "a100-80", "h100", "h200"),
)
DEVICES = (1, 2, 4, 8)
METHODS: dict[str, dict[str, Any]] = {
    "full": {"train": True},
    "lora": {"train": True, "lora": RANK},
    "qlora": {"train": True, "lora": RANK, "quantize": "nf4"},
    "generate": {"generate": NEW_TOKENS},
}
TRACED_LAYERS = 3  # the first, the last, and one that stands for all the others
DEPTHS = ("n_layer", "num_hidden_layers", "encoder_layers", "decoder_layers")


class Job(NamedTuple):
    method: str
    checkpointing: bool = False
    devices: int = 1

    @property
    def key(self) -> str:
        return f"{self.method} {int(self.checkpointing)} {self.devices}"

    @property
    def flags(self) -> dict[str, Any]:
        """As `Recipe` takes them."""
        sharding = "fsdp" if self.devices > 1 else None
        choices = {"checkpointing": self.checkpointing, "devices": self.devices}
        return METHODS[self.method] | choices | {"sharding": sharding}


@dataclass(frozen=True)
class Model:
    name: str
    hub: str
    methods: list[str]
    longest: int | None  # None for images
    config: dict[str, Any]

    @property
    def shallow_config(self) -> dict[str, Any]:
        return self.config | {key: TRACED_LAYERS for key in DEPTHS if key in self.config}

    @property
    def copies(self) -> int:
        """Of the shallow model's middle layer, in the whole one."""
        layers = next((self.config[key] for key in DEPTHS if key in self.config), TRACED_LAYERS)
        return layers - TRACED_LAYERS + 1

    @property
    def listens(self) -> bool:
        return "max_source_positions" in self.config

    def lengths(self, method: str) -> tuple[int, int] | None:
        """The range in which the same operations run; None if the job has no length."""
        if self.longest is None or (self.listens and method == "generate"):
            return None
        shortest = DIRECT_ROWS + 1 if method == "qlora" else SHORTEST
        return shortest, self.longest - NEW_TOKENS * (method == "generate")

    def jobs(self, method: str) -> Iterator[Job]:
        trains = method != "generate"
        # Transformers checkpoints a stack of like layers, which a ResNet is not.
        for checkpointing in (False, True) if trains and self.copies > 1 else (False,):
            for devices in DEVICES if trains else (1,):
                yield Job(method, checkpointing, devices)


MODELS = {
    key: Model(**facts)
    for key, facts in json.loads(Path(__file__).with_name("models.json").read_bytes()).items()
}
