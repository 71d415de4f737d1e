"""Your turn: can you make views from metadata alone?"""

from functools import partial

import torch

from helpers.checks import check_cases
from helpers.report import Result, report
from helpers.values import Data

Layout = tuple[list[int], list[int], int]  # shape, strides, offset


def contiguous(shape: list[int]) -> Layout:
    """The layout of a new tensor, in which the last axis has neighbours side by side."""
    raise NotImplementedError


def transpose(layout: Layout, a: int, b: int) -> Layout:
    """Swap axes a and b."""
    raise NotImplementedError


def every(layout: Layout, axis: int, start: int, step: int) -> Layout:
    """The slice start::step along one axis."""
    raise NotImplementedError


def position(layout: Layout, index: list[int]) -> int:
    """Where in the storage that element is."""
    raise NotImplementedError


def solved_contiguous(shape: list[int]) -> Layout:
    strides = [1] * len(shape)
    for axis in reversed(range(len(shape) - 1)):
        strides[axis] = strides[axis + 1] * shape[axis + 1]
    return shape, strides, 0


def solved_transpose(layout: Layout, a: int, b: int) -> Layout:
    shape, strides, offset = list(layout[0]), list(layout[1]), layout[2]
    shape[a], shape[b] = shape[b], shape[a]
    strides[a], strides[b] = strides[b], strides[a]
    return shape, strides, offset


def solved_every(layout: Layout, axis: int, start: int, step: int) -> Layout:
    shape, strides, offset = list(layout[0]), list(layout[1]), layout[2]
    offset += start * strides[axis]
    shape[axis] = len(range(start, shape[axis], step))
    strides[axis] *= step
    return shape, strides, offset


def solved_position(layout: Layout, index: list[int]) -> int:
    _, strides, offset = layout
    return offset + sum(i * stride for i, stride in zip(index, strides, strict=True))


def layout_of(x: torch.Tensor) -> Layout:
    return list(x.shape), list(x.stride()), int(x.storage_offset())


def show(data: Data, lang: str) -> Result:
    a = torch.arange(60).view(3, 4, 5)  # each element holds its own position
    b = a[1:].mT
    cases: Data = {
        "a = empty(3, 4, 5)": (partial(contiguous, [3, 4, 5]), layout_of(a)),
        "empty(7)": (partial(contiguous, [7]), layout_of(torch.empty(7))),
        "b = a[1:].transpose(1, 2)": (partial(transpose, layout_of(a[1:]), 1, 2), layout_of(b)),
        "a[:, :, ::2]": (partial(every, layout_of(a), 2, 0, 2), layout_of(a[:, :, ::2])),
        "b[:, :, 1::3]": (partial(every, layout_of(b), 2, 1, 3), layout_of(b[:, :, 1::3])),
        "a[2, 1, 3]": (partial(position, layout_of(a), [2, 1, 3]), int(a[2, 1, 3])),
        "b[1, 4, 2]": (partial(position, layout_of(b), [1, 4, 2]), int(b[1, 4, 2])),
    }
    return check_cases(cases, lang)


if __name__ == "__main__":
    report(show)
