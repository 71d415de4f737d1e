"""Sizes and costs as polynomials in the batch, the length and a width, from three traces.

The width is the adapters' rank in training, and the sliding window in generating. Three values
can fix three terms. Nearly every size has one or two, and then the spare values say which.
"""

from functools import cache
from itertools import combinations

import numpy as np

Size = tuple[float, float, float]  # a batch, a length and a width
Polynomial = tuple[float, ...]  # a coefficient for each of POWERS

POWERS = (
    *((0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 2, 0), (0, 1, 0), (0, 2, 0)),
    *((0, 0, 1), (1, 0, 1), (1, 1, 1)),
)
# Above 8192 tokens, Transformers adds up Mixtral's experts in chunks.
# Each width is less than its length, so that a window of that width is full.
TRACED_SIZES = ((73, 104, 88), (6, 384, 256), (10, 128, 16))
ALLOCATOR_BLOCK = 512  # bytes, to which a storage is rounded up
SLIGHT = 0.1  # of a value: a negative term such as that of `length - 1` is smaller


@cache
def terms_at(size: Size) -> list[float]:
    return [size[0] ** i * size[1] ** j * size[2] ** k for i, j, k in POWERS]


@cache
def solvers(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each choice of so many terms, their values in the traces, and the inverse of those."""
    choices = np.array(sorted(combinations(range(len(POWERS)), count), key=max))
    matrices = np.array([terms_at(size) for size in TRACED_SIZES])[:, choices].swapaxes(0, 1)
    return choices, matrices, np.linalg.pinv(matrices)


@cache
def fitted(
    values: tuple[int, ...], rounding: int = 1, likely: frozenset[int] = frozenset()
) -> Polynomial:
    """The fewest terms that give the values to within their rounding, without cancelling out.
    Any three terms give three values, so there the `likely` ones decide."""
    found = np.zeros(len(POWERS))
    if len(set(values)) == 1:
        return (values[0], *found[1:].tolist())
    for count in range(1, len(values) + 1):
        choices, matrices, inverses = solvers(count)
        coefficients = inverses @ values
        parts = matrices * coefficients[:, None]
        misses = np.abs(parts.sum(axis=2) - values).max(axis=1) - 1e-9 * max(values)
        cancel = (parts.min(axis=2) < -SLIGHT * np.array(values)).any(axis=1)
        fits = [
            (
                cancel[n],
                -len(likely & {*choices[n]}),
                misses[n] > 1,
                min(coefficients[n]) < 0,
                n,
            )
            for n in np.flatnonzero(misses <= rounding)
        ]
        if fits and (count == len(values) or not min(fits)[0]):
            best = min(fits)[-1]
            found[choices[best]] = coefficients[best]
            break
    return tuple(found.tolist())


def terms_in(polynomial: Polynomial) -> frozenset[int]:
    return frozenset(term for term, coefficient in enumerate(polynomial) if coefficient)


@cache
def value_at(polynomial: Polynomial, size: Size) -> float:
    return max(0.0, sum(c * t for c, t in zip(polynomial, terms_at(size), strict=True)))
