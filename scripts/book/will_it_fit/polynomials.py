"""Sizes and costs as polynomials in the batch and the length, from three traces.

Three values can fix three terms. Nearly every size has one or two, and then the spare values
say which terms they are.
"""

from functools import cache
from itertools import combinations

import numpy as np

Size = tuple[float, float]  # a batch and a length
Polynomial = tuple[float, ...]  # a coefficient for each of POWERS

POWERS = ((0, 0), (1, 0), (1, 1), (1, 2), (0, 1), (0, 2))  # of the batch, and of the length
# Above 8192 tokens, Transformers adds up Mixtral's experts in chunks.
TRACED_SIZES = ((73, 104), (6, 384), (10, 128))
ALLOCATOR_BLOCK = 512  # bytes, to which a storage is rounded up


def terms_at(size: Size) -> list[float]:
    return [size[0] ** of_batch * size[1] ** of_length for of_batch, of_length in POWERS]


@cache
def solvers(count: int) -> list[tuple[list[int], np.ndarray, np.ndarray]]:
    """Each choice of so many terms, their values in the traces, and the inverse of those."""
    values = np.array([terms_at(size) for size in TRACED_SIZES])
    choices = map(list, combinations(range(len(POWERS)), count))
    return [(terms, values[:, terms], np.linalg.pinv(values[:, terms])) for terms in choices]


@cache
def fitted(values: tuple[int, ...], rounding: int = 1) -> Polynomial:
    """The fewest terms that give the values to within their rounding; none negative, if so."""
    found = np.zeros(len(POWERS))
    if len(set(values)) == 1:
        return (values[0], *found[1:].tolist())
    for count in range(1, len(values) + 1):
        fits = []
        for order, (terms, matrix, inverse) in enumerate(solvers(count)):
            coefficients = inverse @ values
            miss = np.abs(matrix @ coefficients - values).max()
            if miss <= rounding + 1e-9 * max(values):
                fits.append((coefficients.min() < 0, order, terms, coefficients))
        if fits and (count == len(values) or not min(fits)[0]):
            _, _, terms, found[terms] = min(fits)
            break
    return tuple(found.tolist())


@cache
def value_at(values: tuple[int, ...], size: Size) -> float:
    return max(0.0, sum(c * t for c, t in zip(fitted(values), terms_at(size), strict=True)))
