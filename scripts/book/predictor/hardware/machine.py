"""A machine is a handful of constants, each of which one operation can measure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import isfinite
from typing import Any

from book.errors import BookError, unknown


@dataclass(frozen=True)
class Machine:
    """Rates are those that kernels reach, in FLOP/s and bytes/s, and not a data sheet's."""

    name: str
    flops: float  # a large float32 matrix product
    bandwidth: float  # a large elementwise operation
    memory_bytes: float | None = None
    device: str = "cuda"  # whose kernels it runs: "cuda" or "cpu"
    call_seconds: float = 8.5e-6  # the host's time to issue one operation
    half_flops: float | None = None  # a product in float16, and from Ampere on in bfloat16
    # GPUs only
    capability: float = 8.0  # CUDA's number for the generation
    full_name: str = ""  # as `nvidia-smi` prints it
    tf32_flops: float | None = None
    batched_flops: float | None = None  # a batch of small float32 products
    row_bandwidth: float | None = None  # a softmax, which cannot just stream through memory
    kernel_seconds: float = 1e-6  # the shortest kernel
    ramp_seconds: float = 0.0  # lost by a float32 product while the chip fills and drains
    resident_threads: float = 0  # how many can be in flight, which sizes a sum's buffer
    context_bytes: float = 0.5e9  # taken by CUDA and its libraries before any tensor
    # CPUs only
    cache_bandwidth: float | None = None  # an elementwise operation on a few megabytes
    page_bandwidth: float | None = None  # touching fresh memory for the first time
    kernel_flops: Mapping[str, float] = field(default_factory=dict)  # for each kind of kernel

    @property
    def is_gpu(self) -> bool:
        return self.device == "cuda"

    @property
    def is_ampere(self) -> bool:
        return self.is_gpu and self.capability >= 8

    @property
    def room_bytes(self) -> float | None:
        """What is left for tensors."""
        return self.memory_bytes and self.memory_bytes - self.context_bytes * self.is_gpu


def from_constants(constants: Mapping[str, Any]) -> Machine:
    names = [each.name for each in fields(Machine)]
    for name in constants:
        if name not in names:
            raise unknown("constant", str(name), names)
    if not (constants.get("flops") and constants.get("bandwidth")):
        raise BookError("a machine needs `flops` (FLOP/s) and `bandwidth` (bytes/s), above 0")
    if constants.get("device", "cuda") not in ("cuda", "cpu"):
        raise BookError("a machine's `device` is 'cuda' or 'cpu'")
    rates = constants.get("kernel_flops", {})
    if not isinstance(rates, Mapping):
        raise BookError("a machine's `kernel_flops` maps kinds of kernel to FLOP/s")
    for name, value in {**constants, **rates}.items():
        is_number = isinstance(value, int | float) and isfinite(value) and value >= 0
        is_unset = value is None and getattr(Machine, name, 0) is None
        if not (
            is_number or is_unset or name in ("name", "full_name", "device", "kernel_flops")
        ):
            raise BookError(f"a machine's `{name}` must be a number, 0 or more, not {value!r}")
    return Machine(**{"name": "custom", **constants})
