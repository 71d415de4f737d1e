"""What is done with a model, as the command's flags say it, and in which dtypes on a card."""

import shlex
from dataclasses import dataclass, fields

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.workloads.choices import half_dtype

LARGEST = {"batch": 2**24, "length": 2**24, "generate": 2**24, "accumulate": 2**24}
LARGEST |= {"lora": 4096, "devices": 1024, "image_size": 2**14, "seconds": 36000}


@dataclass(frozen=True)
class Recipe:
    """Each field is the flag of the same name, and None leaves the choice to the model."""

    train: bool = False
    generate: int | None = None
    model_class: str | None = None
    batch: int = 1
    length: int | None = None
    images: int | None = None
    image_size: int | None = None
    seconds: int | None = None
    dtype: str | None = None
    autocast: str | None = None
    attention: str | None = None
    optimizer: str | None = None
    lora: int | None = None
    lora_targets: tuple[str, ...] = ()
    quantize: str | None = None
    checkpointing: bool = False
    accumulate: int = 1
    compile: bool = False
    devices: int = 1
    sharding: str | None = None

    def __post_init__(self) -> None:
        for name, largest in LARGEST.items():
            if (value := getattr(self, name)) is not None and not 1 <= value <= largest:
                raise BookError(f"{flag(name)} must be 1 or more, and at most {largest}")
        if self.images not in (None, 0, 1):
            raise BookError("--images must be 1, or 0 for text alone")
        for name in ("optimizer", "checkpointing", "accumulate"):
            if not self.train and getattr(self, name) != getattr(Recipe, name):
                raise BookError(f"{flag(name)} is for training: add --train")
        if self.lora_targets and not self.lora:
            raise BookError("--lora-targets needs a rank, such as --lora 16")
        if self.generate and self.train:
            raise BookError("choose one of --train and --generate")
        if self.generate and self.devices > 1:
            raise BookError("generating is modelled on one device only: leave out --devices")

    def flags(self) -> str:
        words = []
        for name, default in ((each.name, each.default) for each in fields(self)):
            if (value := getattr(self, name)) != default or name == "batch":
                text = ",".join(value) if isinstance(value, tuple) else str(value)
                words += [flag(name)] if value is True else [flag(name), text]
        return shlex.join(words)


def flag(name: str) -> str:
    return "--" + name.removeprefix("model_").replace("_", "-")


@dataclass(frozen=True)
class Precision:
    weights: str
    autocast: str | None


def precision_for(
    recipe: Recipe, saved: str, is_quantized: bool, machine: Machine
) -> Precision:
    """The dtype that the model was `saved` in, wherever the job works in it on this card."""
    half, weights = half_dtype(machine), recipe.dtype or saved
    is_emulated = weights == "bfloat16" and half == "float16"
    if not recipe.dtype and (is_emulated or is_quantized and weights == "float32"):
        weights = half
    if not recipe.train or weights == "float32":
        return Precision(weights, recipe.autocast)
    if recipe.lora:  # the adapters are float32, so the frozen weights can stay as they are
        return Precision(weights, recipe.autocast or weights)
    if weights == "float16" and recipe.optimizer != "none":
        # GradScaler refuses float16 gradients, and without it AdamW's epsilon rounds to zero.
        return Precision("float32", recipe.autocast or half)
    return Precision(weights, recipe.autocast)
