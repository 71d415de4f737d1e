"""All that the advice needs of what is being explained."""

from collections.abc import Iterator
from typing import Protocol

from book.predictor.hardware.machine import Machine
from book.predictor.trace import Trace


class Workload(Protocol):
    @property
    def batch(self) -> int | None:
        """None where it cannot be told, or cannot be varied."""

    @property
    def batch_dim(self) -> int | None:
        """Which dimension of the inputs that is."""

    def trace(self, machine: Machine, batch: int | None = None) -> Trace:
        """With every pass applied. Raises `BookError` if it cannot be traced."""

    def variants(self, machine: Machine, base: Trace) -> Iterator[tuple[str, str, "Workload"]]:
        """The remedies that apply: a name, a setting, and the workload so changed."""
