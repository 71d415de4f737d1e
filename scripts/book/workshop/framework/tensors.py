"""Stage 1. A tensor is a flat buffer, and a way of reading it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from . import dispatch

Shape = tuple[int, ...]
ITEM_BYTES = 4  # every number is a float32


@dataclass(eq=False)
class Storage:
    size: int
    data: np.ndarray | None  # None on the meta device, which keeps shapes and no numbers
    version: int = 0  # how often it has been written to in place


@dataclass(frozen=True, eq=False, repr=False)
class Tensor:
    """Compared and hashed by identity, so a tensor can be the key of a dictionary."""

    storage: Storage
    shape: Shape
    strides: Shape  # in numbers, not bytes
    offset: int = 0

    @property
    def device(self) -> str:
        return "meta" if self.storage.data is None else "cpu"

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * ITEM_BYTES

    def buffer(self) -> np.ndarray:
        if self.storage.data is None:
            raise RuntimeError("a meta tensor has no numbers")
        return self.storage.data

    def numpy(self) -> np.ndarray:
        """NumPy's view of the same buffer. It refuses strides that reach past the end."""
        strides = [stride * ITEM_BYTES for stride in self.strides]
        offset = self.offset * ITEM_BYTES
        return np.ndarray(self.shape, np.float32, self.buffer(), offset, strides)

    def item(self, *index: int) -> float:
        return float(self.buffer()[address(self, index)])

    def __repr__(self) -> str:
        if self.device == "meta":
            return f"empty({self.shape}, 'meta')"
        return f"tensor({np.array2string(self.numpy(), separator=', ', prefix='tensor(')})"

    # From stage 2 on, everything that is done to a tensor goes through the dispatcher.

    def __add__(self, other: Tensor | float) -> Tensor:
        return dispatch.apply("add", self, other)

    def __sub__(self, other: Tensor | float) -> Tensor:
        return dispatch.apply("sub", self, other)

    def __mul__(self, other: Tensor | float) -> Tensor:
        return dispatch.apply("mul", self, other)

    def __truediv__(self, other: Tensor | float) -> Tensor:
        return dispatch.apply("div", self, other)

    def __matmul__(self, other: Tensor) -> Tensor:
        return dispatch.apply("matmul", self, other)

    def __neg__(self) -> Tensor:
        return dispatch.apply("neg", self)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: float) -> Tensor:
        return dispatch.apply("sub", other, self)

    def __rtruediv__(self, other: float) -> Tensor:
        return dispatch.apply("div", other, self)

    def sum(self, dim: int | None = None) -> Tensor:
        """Along `dim`, which stays, with a size of 1. Without it, of all the numbers."""
        if dim is None:
            return self.reshape((math.prod(self.shape),)).sum(0).reshape(())
        return dispatch.apply("sum", self, dim=dim)

    def max(self, dim: int) -> Tensor:
        return dispatch.apply("max", self, dim=dim)

    def transpose(self, a: int, b: int) -> Tensor:
        return dispatch.apply("transpose", self, a=a, b=b)

    def expand(self, shape: Shape) -> Tensor:
        return dispatch.apply("expand", self, shape=shape)

    def narrow(self, dim: int, start: int, length: int) -> Tensor:
        return dispatch.apply("narrow", self, dim=dim, start=start, length=length)

    def reshape(self, shape: Shape) -> Tensor:
        return dispatch.apply("reshape", self, shape=shape)


def tensor(values: ArrayLike) -> Tensor:
    """A copy of `values`, in a new buffer."""
    array = np.array(values, np.float32, order="C")
    return Tensor(Storage(array.size, array.ravel()), array.shape, row_major(array.shape))


def empty(shape: Shape, device: str = "cpu") -> Tensor:
    size = math.prod(shape)
    data = None if device == "meta" else np.zeros(size, np.float32)
    return Tensor(Storage(size, data), shape, row_major(shape))


def arange(*shape: int) -> Tensor:
    """0, 1, 2 and so on, so that each number shows its own place in the buffer."""
    return tensor(np.arange(math.prod(shape)).reshape(shape))


def clone(t: Tensor) -> Tensor:
    return empty(t.shape, "meta") if t.device == "meta" else tensor(t.numpy())


def assign(t: Tensor, values: ArrayLike) -> None:
    """The one operation that writes in place."""
    t.numpy()[...] = values
    t.storage.version += 1


def row_major(shape: Shape) -> Shape:
    """The strides of a tensor that is stored row after row."""
    # Your turn
    strides, step = [], 1
    for size in reversed(shape):
        strides.append(step)
        step *= size
    return tuple(reversed(strides))


def address(t: Tensor, index: Shape) -> int:
    """Where in its buffer `t` keeps the number at `index`."""
    # Your turn
    steps = zip(index, t.strides, strict=True)
    return t.offset + sum(i * stride for i, stride in steps)


def transpose(t: Tensor, a: int, b: int) -> Tensor:
    """A view of `t` with dimensions `a` and `b` swapped."""
    # Your turn
    shape, strides = list(t.shape), list(t.strides)
    shape[a], shape[b] = shape[b], shape[a]
    strides[a], strides[b] = strides[b], strides[a]
    return Tensor(t.storage, tuple(shape), tuple(strides), t.offset)


def expand(t: Tensor, shape: Shape) -> Tensor:
    """A view of `t` broadcast to `shape`, or a ValueError."""
    new = len(shape) - len(t.shape)  # dimensions added in front
    if new < 0:
        raise ValueError(f"cannot expand {t.shape} to {shape}")
    # Your turn
    strides = [0] * new
    for dim, size in enumerate(t.shape):
        if size not in (1, shape[new + dim]):
            raise ValueError(f"cannot expand {t.shape} to {shape}")
        strides.append(t.strides[dim] if size == shape[new + dim] else 0)
    return Tensor(t.storage, shape, tuple(strides), t.offset)


def contiguous(t: Tensor) -> Tensor:
    """`t` itself if it lies row after row, and otherwise a copy."""
    # Your turn
    for dim, stride in enumerate(row_major(t.shape)):
        if t.shape[dim] > 1 and t.strides[dim] != stride:
            return clone(t)
    return t


def narrow(t: Tensor, dim: int, start: int, length: int) -> Tensor:
    """A view of `length` positions along `dim`, from `start` on."""
    if not 0 <= start <= start + length <= t.shape[dim]:
        raise ValueError(f"{length} positions from {start} do not fit in {t.shape[dim]}")
    shape = resized(t.shape, dim, length)
    return replace(t, shape=shape, offset=t.offset + start * t.strides[dim])


def reshape(t: Tensor, shape: Shape) -> Tensor:
    """A view if `t` is contiguous, and otherwise a copy."""
    if math.prod(shape) != math.prod(t.shape):
        raise ValueError(f"cannot reshape {t.shape} to {shape}")
    t = contiguous(t)
    return Tensor(t.storage, shape, row_major(shape), t.offset)


def resized(shape: Shape, dim: int, size: int) -> Shape:
    sizes = list(shape)
    sizes[dim] = size
    return tuple(sizes)
