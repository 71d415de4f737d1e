"""Stage 5. What is alive, how to keep less of it, and how to reuse what has been freed."""

import weakref
from collections.abc import Iterable, Sequence
from functools import partial

from .dispatch import Call, Mode
from .gradients import Tape, backward
from .modules import Layer
from .tensors import ITEM_BYTES, Tensor

BLOCK = 512  # bytes; every block is a multiple of this


class Meter(Mode):
    """The bytes of the buffers that calls have made, and that are still alive."""

    def __init__(self) -> None:
        self.live = self.peak = 0
        self.history: list[int] = []  # `live` after each call

    def see(self, call: Call) -> None:
        track(self, call)
        self.history.append(self.live)

    def release(self, nbytes: int) -> None:
        self.live -= nbytes


def track(meter: Meter, call: Call) -> None:
    """Count the call's new buffer, if it made one, until that dies."""
    # Your turn
    storage = call.output.storage
    if all(x.storage is not storage for x in call.inputs):
        nbytes = storage.size * ITEM_BYTES
        meter.live += nbytes
        meter.peak = max(meter.peak, meter.live)
        weakref.finalize(storage, meter.release, nbytes)


def checkpoint(tape: Tape, f: Layer, x: Tensor) -> Tensor:
    """`f(x)` as one entry of the tape, whose rule runs `f` again."""
    # Your turn
    with tape.paused():
        y = f(x)

    def rule(grad: Tensor) -> Iterable[tuple[Tensor, Tensor]]:
        with Tape(x, *tape.watched) as inner:
            again = f(x)
        return backward(inner, again, grad).items()

    tape.record("checkpoint", [x], y, rule)
    return y


def chain(layers: Sequence[Layer], x: Tensor) -> Tensor:
    for layer in layers:
        x = layer(x)
    return x


def in_segments(tape: Tape, layers: list[Layer], x: Tensor, length: int) -> Tensor:
    """`chain(layers, x)`, with one checkpoint for each `length` layers."""
    # Your turn
    for start in range(0, len(layers), length):
        segment = layers[start : start + length]
        x = checkpoint(tape, partial(chain, segment), x)
    return x


class Pool:
    """A caching allocator. Here a block is just its size in bytes."""

    def __init__(self) -> None:
        self.cached: list[int] = []
        self.reserved = self.driver_calls = 0

    def ask_driver(self, size: int) -> int:
        """The slow way to get a block."""
        self.driver_calls += 1
        self.reserved += size
        return size

    def free(self, block: int) -> None:
        self.cached.append(block)


def allocate(pool: Pool, nbytes: int) -> int:
    """The smallest cached block that is large enough, or a new one."""
    # Your turn
    size = (nbytes + BLOCK - 1) // BLOCK * BLOCK
    fitting = [block for block in pool.cached if block >= size]
    if not fitting:
        return pool.ask_driver(size)
    best = min(fitting)
    pool.cached.remove(best)
    return best
