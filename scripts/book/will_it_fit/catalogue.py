"""The models and the jobs that the page offers. The manual gives each shape's source."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

RANK, NEW_TOKENS = 16, 256  # unless the reader changes them
LARGEST_BATCH, MOST_NEW_TOKENS = 1024, 8192
CARDS = (
    *("t4", "rtx3060", "rtx3090", "rtx4060", "rtx4090", "l4", "a10g", "l40s"),
    *("a100-40", "a100-80", "h100", "h200"),
)
DEVICES = (1, 2, 4, 8)
# A sliding window that is full; and so few tokens that Transformers copies their experts.
PAST_WINDOW, COPYING = "past the window", "copying experts"
DEPTHS = ("n_layer", "num_hidden_layers", "encoder_layers", "decoder_layers")


class Job(NamedTuple):
    method: str
    checkpointing: bool = False
    devices: int = 1

    @property
    def key(self) -> str:
        return f"{self.method} {int(self.checkpointing)} {self.devices}"

    def flags(self, rank: int = RANK, tokens: int = NEW_TOKENS) -> dict[str, Any]:
        """As `Recipe` takes them."""
        methods: dict[str, dict[str, Any]] = {
            "full": {"train": True},
            "lora": {"train": True, "lora": rank},
            "qlora": {"train": True, "lora": rank, "quantize": "nf4"},
            "generate": {"generate": tokens},
        }
        sharding = "fsdp" if self.devices > 1 else None
        choices = {"checkpointing": self.checkpointing, "devices": self.devices}
        return methods[self.method] | choices | {"sharding": sharding}


@dataclass(frozen=True)
class Model:
    name: str
    hub: str
    methods: list[str]
    longest: int | None  # None for images
    config: dict[str, Any]
    regime: str = ""  # within one, the same operations run at every size

    @property
    def window(self) -> int | None:
        return self.config.get("sliding_window")

    @property
    def is_past_window(self) -> bool:
        return self.regime == PAST_WINDOW

    @property
    def regimes(self) -> list["Model"]:
        regimes = [self]
        if self.window:
            regimes.append(replace(self, regime=PAST_WINDOW))
        if "num_local_experts" in self.config:
            config = self.config | {"experts_implementation": "batched_mm"}
            regimes.append(replace(self, regime=COPYING, methods=["generate"], config=config))
        return regimes

    @property
    def copies(self) -> tuple[int, ...]:
        """Of each traced layer, in the whole model. The first and the last are only themselves.
        A full window makes the layers that slide differ from those between them."""
        layers = next((self.config[key] for key in DEPTHS if key in self.config), 3)
        period = 2 if self.is_past_window else 1
        return 1, *[(layers - 2) // period] * period, 1

    def shallow_config(self, window: int) -> dict[str, Any]:
        """A narrow window is full at the short lengths that are traced."""
        depths = {key: len(self.copies) for key in DEPTHS if key in self.config}
        return (
            self.config | depths | ({"sliding_window": window} if self.is_past_window else {})
        )

    @property
    def listens(self) -> bool:
        return "max_source_positions" in self.config

    @property
    def positions(self) -> int | None:
        """A table of positions must also hold the new tokens. Rotary ones have no end."""
        return self.config.get("n_positions") or self.config.get("max_target_positions")

    def longest_for(self, method: str) -> int | None:
        """None if the job has no length."""
        return None if self.listens and method == "generate" else self.longest

    def jobs(self, method: str) -> Iterator[Job]:
        trains = method != "generate"
        # Transformers checkpoints a stack of like layers, which a ResNet is not.
        for checkpointing in (False, True) if trains and max(self.copies) > 1 else (False,):
            for devices in DEVICES if trains else (1,):
                yield Job(method, checkpointing, devices)


MODELS = {
    key: Model(**facts)
    for key, facts in json.loads(Path(__file__).with_name("models.json").read_bytes()).items()
}
