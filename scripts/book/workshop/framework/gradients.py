"""Stage 3. Derivatives: carried forward with each number, or pulled back along a tape."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple
from weakref import WeakSet

from .dispatch import MODES, Call, Mode, apply, cos, greater, sin
from .tensors import Shape, Tensor


class Dual(NamedTuple):
    value: float
    slope: float  # the derivative of the value with respect to the input


def dual_sin(a: Dual) -> Dual:
    return Dual(math.sin(a.value), math.cos(a.value) * a.slope)


def dual_mul(a: Dual, b: Dual) -> Dual:
    """The product of two dual numbers."""
    # Your turn
    slope = a.slope * b.value + a.value * b.slope
    return Dual(a.value * b.value, slope)


def unbroadcast(grad: Tensor, shape: Shape) -> Tensor:
    """The gradient of an input of `shape` that was broadcast."""
    # Your turn
    padded = (1,) * (len(grad.shape) - len(shape)) + shape
    for dim, size in enumerate(padded):
        if size != grad.shape[dim]:
            grad = grad.sum(dim)
    return grad.reshape(shape)


def matmul_backward(grad: Tensor, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients of `a` and `b`, from that of `a @ b`."""
    # Your turn
    grad_a = grad @ b.transpose(-2, -1)
    grad_b = a.transpose(-2, -1) @ grad
    return grad_a, grad_b


# From g, the gradient of the output y, to the gradient of each input.
RULES: dict[str, Callable[..., tuple[Tensor, ...]]] = {
    "add": lambda g, y, a, b: (g, g),
    "sub": lambda g, y, a, b: (g, -g),
    "mul": lambda g, y, a, b: (g * b, g * a),
    "div": lambda g, y, a, b: (g / b, g * y / -b),
    "neg": lambda g, y, x: (-g,),
    "exp": lambda g, y, x: (g * y,),
    "log": lambda g, y, x: (g / x,),
    "sqrt": lambda g, y, x: (g / (2 * y),),
    "sin": lambda g, y, x: (g * cos(x),),
    "cos": lambda g, y, x: (-g * sin(x),),
    "maximum": lambda g, y, a, b: (first := g * greater(a, b), g - first),
    "matmul": lambda g, y, a, b: matmul_backward(g, a, b),
    "sum": lambda g, y, x, dim: (g.expand(x.shape),),
    "transpose": lambda g, y, x, a, b: (g.transpose(a, b),),
    "expand": lambda g, y, x, shape: (g,),
    "reshape": lambda g, y, x, shape: (g.reshape(x.shape),),
    "narrow": lambda g, y, x, dim, start, length: (
        apply("pad", g, dim=dim, start=start, size=x.shape[dim]),
    ),
}
# The tape takes these for constants. `max` only ever shifts a softmax, which ignores a shift.
NO_GRADIENT = ("greater", "max")

Pull = Callable[[Tensor], Iterable[tuple[Tensor, Tensor]]]


class Entry(NamedTuple):
    op: str
    output: Tensor
    versions: dict[Tensor, int]  # of the inputs and the output, when this was recorded
    rule: Pull

    def pull(self, grad: Tensor) -> Iterable[tuple[Tensor, Tensor]]:
        """From the output's gradient to pairs of an input and its gradient."""
        check_versions(self)
        return self.rule(grad)


class Tape(Mode):
    """Records the calls that depend on its sources."""

    def __init__(self, *sources: Tensor) -> None:
        self.watched = WeakSet(sources)  # and, later, all that is computed from them
        self.entries: list[Entry] = []

    def record(self, op: str, inputs: Iterable[Tensor], output: Tensor, rule: Pull) -> None:
        versions = {x: x.storage.version for x in (*inputs, output)}
        self.entries.append(Entry(op, output, versions, rule))
        self.watched.add(output)

    def see(self, call: Call) -> None:
        wanted = [x in self.watched for x in call.inputs]

        def rule(grad: Tensor) -> list[tuple[Tensor, Tensor]]:
            grads = RULES[call.op](grad, call.output, *call.inputs, **call.options)
            return [
                (x, g if g.shape == x.shape else unbroadcast(g, x.shape))
                for x, g, is_wanted in zip(call.inputs, grads, wanted, strict=True)
                if is_wanted
            ]

        if any(wanted) and call.op not in NO_GRADIENT:
            self.record(call.op, call.inputs, call.output, rule)


def backward(tape: Tape, output: Tensor, grad: Tensor) -> dict[Tensor, Tensor]:
    """The gradients of the tape's sources, from that of `output`."""
    if tape in MODES:
        raise RuntimeError("call backward after the tape's with block")
    grads = {output: grad}
    # Your turn
    while tape.entries:
        entry = tape.entries.pop()
        if entry.output in grads:
            for x, g in entry.pull(grads.pop(entry.output)):
                grads[x] = grads[x] + g if x in grads else g
    return grads


def check_versions(entry: Entry) -> None:
    """Raise a RuntimeError if a tensor has changed since `entry`."""
    # Your turn
    for x, version in entry.versions.items():
        if x.storage.version != version:
            raise RuntimeError(f"a tensor of {entry.op} was changed in place")
