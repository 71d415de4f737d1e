"""Stage 2. Every operation passes through one function, where modes can watch it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any, NamedTuple, Self

import numpy as np

from .tensors import Shape, Tensor, empty, expand, narrow, reshape, resized, tensor, transpose


def broadcast_shape(a: Shape, b: Shape) -> Shape:
    """The shape of an elementwise result, or a ValueError."""
    # Your turn
    rank = max(len(a), len(b))
    a, b = (1,) * (rank - len(a)) + a, (1,) * (rank - len(b)) + b
    pairs = list(zip(a, b, strict=True))
    if any(m != n and 1 not in (m, n) for m, n in pairs):
        raise ValueError(f"cannot broadcast {a} with {b}")
    return tuple(n if m == 1 else m for m, n in pairs)


def matmul_shape(a: Shape, b: Shape) -> Shape:
    """The shape of `a @ b`, or a ValueError. Both have 2+ dimensions."""
    # Your turn
    if a[-1] != b[-2]:
        raise ValueError(f"cannot multiply {a} by {b}")
    batch = broadcast_shape(a[:-2], b[:-2])
    return (*batch, a[-2], b[-1])


def elementwise_shape(*shapes: Shape, **_: Any) -> Shape:
    return reduce(broadcast_shape, shapes)


def reduced_shape(shape: Shape, dim: int) -> Shape:
    return resized(shape, dim, 1)


def pad(x: np.ndarray, dim: int, start: int, size: int) -> np.ndarray:
    """The opposite of `narrow`: zeros on both sides of `x`, up to `size`."""
    out = np.zeros(resized(x.shape, dim, size), x.dtype)
    out.swapaxes(0, dim)[start : start + x.shape[dim]] = x.swapaxes(0, dim)
    return out


class Op(NamedTuple):
    kernel: Callable[..., Any]  # from NumPy arrays to an array
    shape: Callable[..., Shape]  # from their shapes to its shape


ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "maximum": np.maximum,
    "greater": lambda a, b: np.greater(a, b).astype(np.float32),
}
OPS = {
    **{name: Op(kernel, elementwise_shape) for name, kernel in ELEMENTWISE.items()},
    "matmul": Op(np.matmul, lambda a, b: matmul_shape(a, b)),
    "sum": Op(lambda x, dim: x.sum(dim, keepdims=True), reduced_shape),
    "max": Op(lambda x, dim: x.max(dim, keepdims=True), reduced_shape),
    "pad": Op(pad, lambda shape, dim, start, size: resized(shape, dim, size)),
}
# These need no kernel. Like every task, they are looked up by name at each call.
VIEWS: dict[str, Callable[..., Tensor]] = {
    "transpose": lambda t, a, b: transpose(t, a, b),
    "expand": lambda t, shape: expand(t, shape),
    "narrow": narrow,
    "reshape": reshape,
}


def execute(name: str, inputs: tuple[Tensor, ...], options: dict) -> Tensor:
    """Run the operation `OPS[name]` on the device of its inputs."""
    # Your turn
    op, devices = OPS[name], {x.device for x in inputs}
    if len(devices) > 1:
        raise ValueError(f"the inputs of {name} are on different devices")
    if devices == {"meta"}:
        return empty(op.shape(*(x.shape for x in inputs), **options), "meta")
    return tensor(op.kernel(*(x.numpy() for x in inputs), **options))


class Call(NamedTuple):
    op: str
    inputs: tuple[Tensor, ...]
    options: dict[str, Any]
    output: Tensor


class Mode:
    """Inside its `with` block, a mode sees every call."""

    def see(self, call: Call) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        MODES.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        MODES.remove(self)

    @contextmanager
    def paused(self) -> Iterator[None]:
        MODES.remove(self)
        try:
            yield
        finally:
            MODES.append(self)


MODES: list[Mode] = []


def apply(op: str, *operands: Tensor | float, **options: Any) -> Tensor:
    """The dispatcher."""
    on_meta = any(isinstance(x, Tensor) and x.device == "meta" for x in operands)
    inputs = tuple(
        x if isinstance(x, Tensor) else empty((), "meta") if on_meta else tensor(x)
        for x in operands
    )
    output = VIEWS[op](*inputs, **options) if op in VIEWS else execute(op, inputs, options)
    for mode in MODES:
        mode.see(Call(op, inputs, options, output))
    return output


exp, log, sqrt = partial(apply, "exp"), partial(apply, "log"), partial(apply, "sqrt")
sin, cos = partial(apply, "sin"), partial(apply, "cos")
maximum, greater = partial(apply, "maximum"), partial(apply, "greater")


def relu(x: Tensor) -> Tensor:
    return maximum(x, 0)


class Counter(Mode):
    def __init__(self) -> None:
        self.calls = 0
        self.bytes = 0  # read and written

    def see(self, call: Call) -> None:
        count(self, call)


def count(counter: Counter, call: Call) -> None:
    """Add one call, and the bytes that it moves, to the counter."""
    # Your turn
    counter.calls += 1
    is_view = any(x.storage is call.output.storage for x in call.inputs)
    if not is_view:
        counter.bytes += sum(x.nbytes for x in call.inputs)
        counter.bytes += call.output.nbytes
