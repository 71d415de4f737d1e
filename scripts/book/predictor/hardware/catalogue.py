"""Finding a machine: by its name, from its constants, or by measuring this one."""

import json
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from statistics import median
from typing import Any

from book.errors import BookError
from book.files import read_text, write_atomically
from book.predictor.hardware.machine import Machine, from_constants
from book.project import Project

CARDS = Path(__file__).with_name("gpus.json")  # written by the benchmark
GPUS = {name: Machine(name, **card) for name, card in json.loads(CARDS.read_bytes()).items()}
# The same chip and memory on another board, as `nvidia-smi` prints it.
OTHER_BOARDS = {
    "Tesla V100-SXM2-32GB": "v100",
    "Tesla V100-PCIE-16GB": "v100-16",
    "NVIDIA A100-SXM4-40GB": "a100-40",
    "NVIDIA A100 80GB PCIe": "a100-80",
    "NVIDIA H100 SXM": "h100",
}


def plain(name: str) -> str:
    """Without the maker's words, punctuation, or the unit of a size."""
    return re.sub(r"nvidia|tesla|geforce|rtx|gb|[^a-z0-9]", "", name.lower())


def card_named(name: str) -> Machine | None:
    spellings = {spelling: card for card in GPUS for spelling in (card, GPUS[card].full_name)}
    cards = {plain(spelling): card for spelling, card in (spellings | OTHER_BOARDS).items()}
    return GPUS.get(cards.get(plain(name), ""))


def published() -> dict[str, Path]:
    """The machines whose records hold the roofline, each with its folder of records."""
    found = Project.find().records.glob("*/execution/roofline.json")
    return {path.parent.parent.name: path.parent for path in found}


def from_records(name: str, folder: Path) -> Machine:
    """The three constants of the book's iron law. Records do not give the size of a memory."""
    try:
        data = json.loads((folder / "roofline.json").read_bytes())["data"]
        large, copy, tiny = (data["operations"][key] for key in ("large", "copy", "tiny"))
        constants = {
            "name": name,
            "device": "cuda" if data["device"] == "cuda" else "cpu",
            "flops": large["flop"] / median(large["seconds"]),
            "bandwidth": copy["bytes"] / median(copy["seconds"]),
            "call_seconds": median(tiny["seconds"]),
        }
    except (ValueError, LookupError, TypeError, ZeroDivisionError):
        raise BookError(
            f"machine '{name}' has no usable record of execution/roofline"
        ) from None
    return from_constants(constants)


def from_file(path: Path) -> Machine:
    if not path.is_file():
        raise BookError(f"there is no file {path}")
    try:
        constants = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise BookError(f"{path} is not JSON: {error}") from None
    if not isinstance(constants, dict):
        raise BookError(f"{path} must hold a mapping of constants")
    return from_constants({"name": path.stem, **constants})


def find_machine(wanted: Any) -> Machine:
    if isinstance(wanted, Machine | Mapping):
        return from_constants(vars(wanted) if isinstance(wanted, Machine) else wanted)
    if wanted is None or wanted == "cpu":
        from book.predictor.hardware.calibration import this_machine  # needs torch

        return this_machine(wanted)
    if not isinstance(wanted, str | PathLike):
        raise BookError("`machine` must be None, a name, a file, or a mapping of constants")
    if not isinstance(wanted, str) or wanted.endswith(".json"):
        return from_file(Path(wanted))
    if card := card_named(wanted):
        return card
    if wanted in (folders := published()):
        return from_records(wanted, folders[wanted])
    if wanted in (saved := {path.stem: path for path in Path().glob("*.json")}):
        return from_file(saved[wanted])
    raise BookError(f"unknown machine '{wanted}'; {hint(wanted, [*GPUS | folders, 'cpu'])}")


def hint(wanted: str, names: list[str]) -> str:
    """A card with another number is no guide to this one, so only a beginning is completed."""
    start = plain(wanted)
    if variants := [name for name in names if plain(name.partition("-")[0]) == start]:
        return f"say which: {' or '.join(variants)}"
    if longer := [name for name in names if start and plain(name).startswith(start)]:
        return f"the nearest is '{min(longer, key=len)}'"
    return (
        f"the known ones are {', '.join(names)}. For another, give its constants, or run "
        "`book calibrate NAME` on it"
    )


def save_this_machine(name: str) -> Path:
    """As NAME.json, which `find_machine` takes on any computer."""
    path = Path(name.removesuffix(".json") + ".json")
    if card_named(path.stem) or path.stem in (".json", "cpu", "cuda", "all", *published()):
        raise BookError(f"a calibration needs a name of its own, and '{name}' is taken")
    if path.exists():
        raise BookError(f"{path} exists: delete it, or choose another name")
    from book.predictor.hardware.calibration import measured_afresh  # needs torch

    constants = vars(measured_afresh()) | {"name": path.stem}
    write_atomically(path, json.dumps(constants, indent=1) + "\n")
    return path
