"""A machine is a handful of constants, each of which one operation can measure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import isfinite
from typing import Any

from book.errors import BookError, unknown

# Among the values of `Machine.sources`
DATA_SHEET, CALIBRATED, DISTURBED = "data sheet", "calibration", "calibration while busy"


@dataclass(frozen=True)
class Machine:
    """Rates are those that kernels reach, in FLOP/s and bytes/s, and not a data sheet's."""

    name: str
    flops: float  # a large float32 matrix product
    bandwidth: float  # a large elementwise operation
    memory_bytes: float | None = None
    device: str = "cuda"  # whose kernels it runs: "cuda" or "cpu"
    call_seconds: float = 8.5e-6  # the host's time for one bare call
    half_flops: float | None = None  # a product in float16, and from Ampere on in bfloat16
    double_flops: float | None = None  # a product in float64
    sources: Mapping[str, str] = field(default_factory=dict)  # of each constant, if known
    # GPUs only
    capability: float = 8.0  # CUDA's number for the generation
    full_name: str = ""  # as `nvidia-smi` prints it
    tf32_flops: float | None = None
    batched_flops: float | None = None  # a batch of small float32 products
    row_bandwidth: float | None = None  # a softmax, which cannot just stream through memory
    cycle_rate: float | None = None  # its multiprocessors, times their clock
    cache_bytes: float = 0  # the L2 cache
    kernel_seconds: float = 1e-6  # the shortest kernel
    ramp_seconds: float = 0.0  # lost by a float32 product while the chip fills and drains
    resident_threads: float = 0  # how many can be in flight, which sizes a sum's buffer
    context_bytes: float = 0.5e9  # taken by the driver, CUDA and its libraries
    host_bandwidth: float = 25e9  # a copy from pinned memory; this default is PCIe 4
    link_bandwidth: float = 20e9  # what one GPU sends in a collective; PCIe 4 again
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
    def generation(self) -> tuple[bool, bool, bool]:
        """Machines of one generation run the same operations, so they can share a trace."""
        return self.is_gpu, self.is_ampere, self.is_gpu and 9 <= self.capability < 11

    @property
    def room_bytes(self) -> float | None:
        """What is left for tensors."""
        return self.memory_bytes and self.memory_bytes - self.context_bytes * self.is_gpu


# By the end of a constant's name: the range of any real machine, and the unit.
UNITS = {
    "flops": (1e6, 1e19, "FLOP/s: 82 TFLOP/s is 82e12"),
    "bandwidth": (1e6, 1e16, "bytes/s: 1000 GB/s is 1000e9"),
    "rate": (1e6, 1e16, "cycles/s: 108 multiprocessors at 1.41 GHz is 152e9"),
    "bytes": (1e5, 1e16, "bytes: 24 GB is 24e9"),
    "seconds": (0, 0.1, "seconds: 10 µs is 10e-6"),
    "capability": (1, 30, "CUDA's own form: 7.5 for a T4"),
    "threads": (0, 1e9, "threads"),
}
MAY_BE_ZERO = ("cache_bytes", "context_bytes")


def from_constants(constants: Mapping[str, Any]) -> Machine:
    names = [each.name for each in fields(Machine)]
    for name in constants:
        if name not in names:
            raise unknown("constant", str(name), names)
    if not (constants.get("flops") and constants.get("bandwidth")):
        raise BookError("a machine needs `flops` (FLOP/s) and `bandwidth` (bytes/s), above 0")
    if constants.get("device", "cuda") not in ("cuda", "cpu"):
        raise BookError("a machine's `device` is 'cuda' or 'cpu'")
    for name, value in constants.items():
        check(name, value)
    machine = Machine(**{"name": "custom", **constants})
    if machine.room_bytes is not None and machine.room_bytes <= 0:
        raise BookError(
            f"a machine's `memory_bytes` must be more than the {machine.context_bytes:g} bytes "
            "of its `context_bytes`"
        )
    return machine


def check(name: str, value: Any) -> None:
    if name in ("name", "full_name", "device"):
        if not isinstance(value, str):
            raise BookError(f"a machine's `{name}` must be text, not {value!r}")
    elif name in ("kernel_flops", "sources"):
        if not isinstance(value, Mapping):
            raise BookError(f"a machine's `{name}` must be a mapping, not {value!r}")
        for kind, rate in value.items() if name == "kernel_flops" else ():
            check_number(str(kind), rate, "flops")
    elif value is not None or getattr(Machine, name, 0) is not None:
        check_number(name, value, name.rpartition("_")[2])


def check_number(name: str, value: Any, quantity: str) -> None:
    if not (isinstance(value, int | float) and isfinite(value) and value >= 0):
        raise BookError(f"a machine's `{name}` must be a number, 0 or more, not {value!r}")
    low, high, unit = UNITS[quantity]
    if not (low <= value <= high or (value == 0 and name in MAY_BE_ZERO)):
        raise BookError(f"no machine has a `{name}` of {value:g}. Give it in {unit}")
