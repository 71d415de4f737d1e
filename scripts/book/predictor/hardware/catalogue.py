"""Finding a machine: by its name, from its constants, or by measuring this one."""

import json
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from typing import Any

from book.errors import BookError, unknown
from book.predictor.hardware.machine import Machine, from_constants
from book.project import Project

GPUS = {
    name: Machine(name, **constants)
    for name, constants in json.loads(
        Path(__file__).with_name("gpus.json").read_bytes()
    ).items()
}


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


def find_machine(wanted: Any) -> Machine:
    if isinstance(wanted, Machine | Mapping):
        return from_constants(vars(wanted) if isinstance(wanted, Machine) else wanted)
    if wanted is None or wanted == "cpu":
        from book.predictor.hardware.calibration import this_machine  # needs torch

        return this_machine(wanted)
    if not isinstance(wanted, str):
        raise BookError("`machine` must be None, a name, or a mapping of constants")
    if wanted.lower() in GPUS:
        return GPUS[wanted.lower()]
    if wanted in (folders := published()):
        return from_records(wanted, folders[wanted])
    names = [*GPUS, *folders, "cpu"]
    longer = [name for name in names if name.startswith(wanted.lower())]
    raise unknown("machine", wanted, longer or names)
