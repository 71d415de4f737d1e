"""What happens inside a snippet's own process."""

import json
import runpy
import time
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from book.errors import BookError
from book.measure.isolation import import_snippet, printed_so_far
from book.measure.obstacles import limit_behind
from book.measure.skips import SkipReason
from book.measure.surroundings import decoded_again
from book.project import Project

MAX_BYTES = 5_000_000  # of a record


@dataclass(frozen=True)
class Run:
    """The parts of a record that only running the snippet can tell."""

    device: str
    seconds: float = 0
    dataset: dict[str, int] = field(default_factory=dict)
    skipped: SkipReason | None = None
    data: dict[str, Any] = field(default_factory=dict)


def execute(project: Project, snippet_id: str, kind: str, device_name: str) -> Run:
    import torch

    devices = import_snippet(project, "helpers/device")
    loader = import_snippet(project, "helpers/datasets")
    seed_everything = import_snippet(project, "helpers/report").seed_everything
    device = torch.device(device_name)
    data: object = {}
    skipped = None
    start = time.perf_counter()
    try:
        if device.index is not None:
            torch.accelerator.set_device_index(device.index)
        if kind == "listing":
            seed_everything()
            data, device_name = run_listing(project, snippet_id)
        else:
            module = import_snippet(project, snippet_id)
            seed_everything()
            data = module.measure(device)
    except devices.Skip as reason:
        skipped = reason_for(reason)
    except loader.DataError as error:
        raise BookError(str(error)) from None
    except Exception as error:
        if (skipped := limit_behind(error, device.type)) is None:
            raise
    seconds = round(time.perf_counter() - start, 3)
    return Run(device_name, seconds, dict(loader.IMAGES_READ), skipped, as_plain(data))


def reason_for(skip: Exception) -> SkipReason:
    text = str(skip) or "no reason was given"
    return SkipReason(text, getattr(skip, "code", None), getattr(skip, "arguments", ()))


def run_listing(project: Project, snippet_id: str) -> tuple[dict[str, str], str]:
    """What a listing printed, and the device that it chose for itself."""
    import torch

    path = decoded_again(project.snippets / f"{snippet_id}.py")
    try:
        alive = runpy.run_path(path, run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise
        alive = {}
    device = "cpu"
    if torch.cuda.is_initialized() and torch.cuda.max_memory_allocated():
        device = "cuda"
    elif torch.backends.mps.is_available() and torch.mps.current_allocated_memory():
        device = "mps"
    del alive
    return {"output": unicodedata.normalize("NFC", printed_so_far())}, device


def as_plain(data: object) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise BookError(f"measure() must return a dict, not {type(data).__name__}")
    try:
        text = json.dumps(data, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise BookError(f"measure() must return plain, finite JSON data: {error}") from None
    if len(text) > 0.99 * MAX_BYTES:
        raise BookError("measure() returned more than the 5 MB that a record may hold")
    plain: dict[str, Any] = json.loads(text)
    return plain
