"""Numbers that no measurement gives, found without knowing the snippet."""

import math
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Kind:
    name: str
    allows: Callable[[float], bool]
    scales: tuple[float, ...] = (1,)  # from a reading to the base unit that it is shown in


TIMING = Kind("timing", lambda seconds: 0 < seconds < 1e6)
KINDS = {
    "s": TIMING,
    "B": Kind("size", lambda size: size >= 0),
    # One timing as a share of another can pass 100% by noise.
    "%": Kind("percentage", lambda percent: 0 <= percent <= 120, scales=(1, 100)),
}


def readings(data: Any, path: str = "data") -> Iterator[tuple[str, list[float]]]:
    """Each number, or list of numbers, with the keys that lead to it."""
    if isinstance(data, dict):
        for key, item in data.items():
            yield from readings(item, f"{path}.{key}")
        return
    items = data if isinstance(data, list) else [data]
    if numbers := [item for item in items if type(item) in (int, float)]:
        yield path, numbers
    for item in items:
        if isinstance(item, dict | list):
            yield from readings(item, path)


def impossible_among(kind: Kind, path: str, numbers: list[float]) -> str | None:
    wrong = next((number for number in numbers if not kind.allows(number)), None)
    return None if wrong is None else f"has an impossible {kind.name} in '{path}' ({wrong:g})"


def impossible_timing(data: dict[str, Any]) -> str | None:
    """Among the readings that are called `seconds` or `…_seconds`."""
    named = (pair for pair in readings(data) if re.search(r"[._]seconds(\.|$)", pair[0]))
    return next(filter(None, (impossible_among(TIMING, *pair) for pair in named)), None)


def impossible_as_shown(data: dict[str, Any], shown: list[tuple[float, str]]) -> str | None:
    """Among the readings that a summary shows, which gives them a unit.

    `shown` is in base units. A difference or a fitted line's intercept equals no reading,
    so it may be negative.
    """
    known = [(number, KINDS[unit]) for number, unit in shown if unit in KINDS]
    for path, numbers in readings(data) if known else ():
        middle = statistics.median(numbers)
        for number, kind in known:
            for scale in kind.scales:
                if math.isclose(middle * scale, number) and (
                    fault := impossible_among(kind, path, [each * scale for each in numbers])
                ):
                    return fault
    return None
