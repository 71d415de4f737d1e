"""Numbers with a unit and a spread, printed with no more digits than they deserve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

Data = dict[str, Any]
Claims = dict[str, bool | None]


@dataclass
class Value:
    """An int prints whole. A float gets `digits` digits, else what `spread` allows."""

    number: float | str | None
    unit: str = ""
    spread: float | None = None  # interquartile range, in the same unit
    digits: int | None = None
    modelled: bool = False  # an assumption or a formula, inside a measuring experiment

    def __str__(self) -> str:
        if self.number is None:
            return "–"
        if isinstance(self.number, str):
            return self.number
        gap = "" if self.unit in ("", "×", "%") else "\u00a0"
        return format_number(self.number, self.spread, self.digits) + gap + self.unit


def format_number(number: float, spread: float | None = None, digits: int | None = None) -> str:
    if number == 0 or not math.isfinite(number):
        return f"{abs(number) if number == 0 else number:g}"
    decimals = 0
    if digits is not None or not isinstance(number, int | np.integer):
        if digits is None and spread:  # stop at the digit where the spread begins
            digits = min(3, max(2, leading_place(number) - leading_place(spread) + 1))
        digits = digits or 3
        mantissa, exponent = f"{number:.{digits - 1}e}".split("e")
        place = int(exponent)
        if not -5 < place < 13:
            raised = str(place).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
            return f"{mantissa}×10{raised}".replace("-", "−")
        number = float(f"{mantissa}e{place}")
        decimals = max(0, digits - 1 - place)
    grouped = f"{number:,.{decimals}f}".replace("-", "−")
    return grouped.replace(",", "\u00a0" if abs(number) >= 10_000 else "")


def leading_place(number: float) -> int:
    return math.floor(math.log10(abs(number)))


def median(samples: Sequence[float]) -> float:
    return float(np.median(samples))


def typical(samples: Sequence[float], unit: str = "", scale: float = 1.0) -> Value:
    """The median of the samples times `scale`, with their interquartile range."""
    low, middle, high = (float(q) * scale for q in np.percentile(samples, [25, 50, 75]))
    return Value(middle, unit, spread=high - low)


def duration(seconds: Sequence[float] | float) -> Value:
    """Readings in seconds, in the unit that suits them."""
    samples = [seconds] if isinstance(seconds, int | float) else seconds
    units = [("s", 1.0), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9)]
    suitable = (pair for pair in units if abs(median(samples)) * pair[1] >= 1)
    return typical(samples, *next(suitable, units[-1]))


def ratio(slow: Sequence[float], fast: Sequence[float]) -> Value:
    """How many times longer `slow` took, pairing the readings that were taken together."""
    return typical([a / b for a, b in zip(slow, fast, strict=True)], "×")


def as_modelled(value: Value) -> Value:
    """For a prediction, even one that is computed from measured constants."""
    return replace(value, modelled=True)


def byte_size(count: float, digits: int = 3, modelled: bool = False) -> Value:
    """Bytes in decimal units: 1 GB is 10⁹ bytes."""
    for unit, size in [("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)]:
        if abs(count) >= size:
            return Value(count / size, unit, digits=digits, modelled=modelled)
    return Value(round(count), "B", modelled=modelled)
