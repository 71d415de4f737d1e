"""What a report needs to know of a set of checked steps."""

from collections.abc import Iterable, Sequence
from statistics import mean

import numpy as np

TAIL = 5  # percent of the known runs that a range leaves out at each end
NARROWEST = 1.05  # two runs of one step differ by about this
MATTERS = 0.05  # of some run's time: a kind of operation then counts as checked


def summarised(errors: Iterable[float]) -> dict[str, float]:
    sizes = [abs(error) for error in errors]
    return {"mean": round(mean(sizes), 4), "worst": round(max(sizes), 4), "cases": len(sizes)}


def spread(over_fast: Sequence[float], over_slow: Sequence[float]) -> list[float]:
    """From measured times over those predicted for a fast host, and for a slow one: what to
    multiply each of those by."""
    low = min(np.percentile(over_fast, TAIL, method="lower"), 1 / NARROWEST)
    high = max(np.percentile(over_slow, 100 - TAIL, method="higher"), NARROWEST)
    return [round(float(low), 3), round(float(high), 3)]


def checked_operations(runs: Iterable[dict[str, float]]) -> list[str]:
    return sorted({kind for shares in runs for kind in shares if shares[kind] > MATTERS})
