"""Whose code is running: the reader's, a library's, or ours."""

import inspect
import site
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import numpy as np
import torch

from book.project import PACKAGE

TORCH, HERE = Path(torch.__file__).parent, Path(__file__).parent
INSTALLED = [TORCH.parent, *map(Path, [*site.getsitepackages(), site.getusersitepackages()])]
STANDARD = Path(sysconfig.get_path("stdlib"))
# A call such as `print(loss)` passes through these on its way to us.
RELAYS = [PACKAGE, Path(np.__file__).parent, TORCH / "utils" / "_device.py"]
RELAYS += [TORCH / f"{name}.py" for name in ("_tensor", "_tensor_str", "_ops", "overrides")]


class Site(NamedTuple):
    """A line of code."""

    file: str
    line: int
    is_readers: bool = False  # the reader wrote the call itself, and not one that led to it

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


@cache
def owner_of(file: str) -> str:
    """ "relay", "torch", "library" or "reader"."""
    within = Path(file).is_relative_to
    if any(map(within, RELAYS)):
        return "relay"
    if within(TORCH):
        return "torch"
    if any(map(within, INSTALLED)):
        return "library"
    return "relay" if within(STANDARD) or file.startswith("<frozen") else "reader"


def running() -> Iterator[FrameType]:
    """From the innermost, out to where the step was started."""

    start = str(HERE / "tracer.py")
    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename != start:
        yield frame
        frame = frame.f_back


def caller() -> Site:
    """The innermost line outside torch; or torch's own, as for an optimizer that we called."""
    in_torch = None
    for frame in running():
        file = frame.f_code.co_filename
        if (owner := owner_of(file)) == "torch":
            in_torch = in_torch or Site(file, frame.f_lineno)
        elif owner != "relay":
            return Site(file, frame.f_lineno, owner == "reader" and not in_torch)
    return in_torch or Site("explain", 0)


def running_sites() -> Iterator[Site]:
    return (Site(frame.f_code.co_filename, frame.f_lineno) for frame in running())


def readers_line() -> Site:
    """The innermost line that the reader wrote, however deep a library has gone from there."""
    readers = (site for site in running_sites() if owner_of(site.file) == "reader")
    return next(readers, None) or caller()


def caller_is_torch() -> bool:
    owners = (owner_of(frame.f_code.co_filename) for frame in running())
    return next((owner for owner in owners if owner != "relay"), None) == "torch"
