"""How far `explain` was from real runs, as `python -m benchmarks.explain` recorded it."""

from typing import Any

from helpers.values import Value


def recorded(case: str) -> Any:
    from book.predictor.advice.trust import accuracy

    return accuracy()[case]


def percent(share: float | None) -> Value:
    if share is None:
        return Value(None)
    return Value(round(100 * share, 1), "%", digits=2 if abs(share) >= 0.01 else 1)
