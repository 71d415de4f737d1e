"""How a kernel's tensors lie in memory, which decides the kernel that it gets."""

from functools import lru_cache
from itertools import pairwise
from math import prod

from book.predictor.trace import Tensor

ALIGNMENT = 16  # the bytes that a product loads at a time, if each row is a multiple of them
Layout = tuple[tuple[int, ...], tuple[int, ...]]  # a shape and its strides


def contiguous(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(prod(shape[d + 1 :]) for d in range(len(shape)))


def strides_for(shape: tuple[int, ...], like: Layout) -> tuple[int, ...]:
    """Those that keep the dimensions in their order, and as dense, in another shape."""
    (old, strides), new = like, list(like[1])
    order = sorted(
        (d for d, n in enumerate(old) if n > 1 and strides[d]), key=strides.__getitem__
    )
    for inner, outer in pairwise(order):
        gap = strides[outer] - strides[inner] * old[inner]
        new[outer] = new[inner] * shape[inner] + gap
    return tuple(new)


def is_channels_last(tensor: Tensor) -> bool:
    return len(tensor.shape) > 3 and tensor.strides[1] == 1 and tensor.shape[1] > 1


def is_unaligned(matrix: Tensor) -> bool:
    """As a vocabulary of 50 257 makes it."""
    return len(matrix.shape) > 1 and any(
        size > 1 and stride > 1 and stride * matrix.itemsize % ALIGNMENT
        for size, stride in zip(matrix.shape[-2:], matrix.strides[-2:], strict=True)
    )


@lru_cache(maxsize=4096)
def walk(result: Layout, operands: tuple[Layout, ...]) -> tuple[int, bool]:
    """How many nested loops it takes to visit all of them together, and whether the innermost
    jumps about in an operand. Neighbouring dimensions are one loop if they are so in each."""
    shape, rank = result[0], len(result[0])
    everyones = [result[1]]
    for sizes, strides in operands:
        steps = (stride if size > 1 else 0 for size, stride in zip(sizes, strides, strict=True))
        everyones.append((*[0] * rank, *steps)[len(sizes) :])
    order = sorted((d for d in range(rank) if shape[d] > 1), key=result[1].__getitem__)
    breaks = sum(
        any(strides[outer] != strides[inner] * shape[inner] for strides in everyones)
        for inner, outer in pairwise(order)
    )
    return 1 + breaks, any(strides[d] > 1 for d in order[:1] for strides in everyones)
