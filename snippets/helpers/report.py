"""What an experiment shows, and how it is shown in a terminal or a notebook."""

import random
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import torch
from matplotlib.figure import Figure

from helpers.device import Needs, Skip, best_device, device_for
from helpers.values import Claims, Data, Value


@dataclass
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Value | float | str | None]]

    def cells(self) -> list[list[str]]:
        return [
            [str(c if isinstance(c, Value) else Value(c)) for c in row] for row in self.rows
        ]

    def __str__(self) -> str:
        lines = [[c.replace("`", "") for c in row] for row in [self.header, *self.cells()]]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


class Result:
    def __init__(self, caption: str, *parts: Figure | Table) -> None:
        self.caption = caption
        self.parts = parts


def seed_everything() -> None:
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)


def say(text: object) -> None:
    """Print, even on a console that has no µ or no Vietnamese."""
    encoding = sys.stdout.encoding or "utf-8"
    print(str(text).encode(encoding, "replace").decode(encoding))


def measure_where_possible(
    device: torch.device,
    measure: Callable[[torch.device], Data],
    note: str = "measuring on {device} with torch {version}",
) -> Data:
    say(note.format(device=device, version=torch.__version__))
    seed_everything()
    try:
        return measure(device)
    except Needs as reason:
        if device.type == "cpu" or reason.code != "device" or "CPU" not in reason.arguments:
            raise
    return measure_where_possible(torch.device("cpu"), measure, note)


def report(
    show: Callable[[Data, str], Result],
    summary: Callable[[Data], Mapping[str, Value]] | None = None,
    claims: Callable[[Data], Claims] | None = None,
    measure: Callable[[torch.device], Data] | None = None,
    devices: tuple[str, ...] | None = None,
    lang: str = "en",
) -> None:
    """Measure on the best device, print the summary and show the result."""
    data: Data = {}
    if measure:
        try:
            device = device_for(best_device(), devices)
            data = measure_where_possible(device, measure)
        except Skip as reason:
            say(f"skipped: {reason}")
            return
    for name, value in (summary(data) if summary else {}).items():
        say(f"{name}: {value}")
    for name, held in (claims(data) if claims else {}).items():
        if held is not None:
            say(f"claim {name}: {'holds' if held else 'did not hold on this machine'}")
    result = show(data, lang)
    say(f"\n{result.caption}")
    for number, part in enumerate(result.parts, 1):
        if isinstance(part, Table):
            say(part)
        elif plt.get_backend().lower() == "agg":  # no screen
            part.savefig(f"figure-{number}.png", dpi=150)
            say(f"saved figure-{number}.png")
            plt.close(part)
    if plt.get_fignums():
        plt.show()
