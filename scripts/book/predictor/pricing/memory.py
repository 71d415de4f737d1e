"""Whether a step's tensors fit, given that an allocator needs more than it hands out."""

from book.predictor.hardware.machine import Machine
from book.predictor.trace import Trace

SLACK = 0.1  # of the room


def safe_bytes(trace: Trace, machine: Machine) -> float | None:
    """The highest peak at which a step like this one can be relied on to fit."""
    return machine.room_bytes and machine.room_bytes * (1 - SLACK)


def verdict_on(trace: Trace, machine: Machine) -> str | None:
    """ "fits", "tight" or "no"; None if the size of the memory is not known."""
    if not machine.room_bytes:
        return None
    if trace.peak_bytes > machine.room_bytes:
        return "no"
    return "fits" if trace.peak_bytes <= (safe_bytes(trace, machine) or 0) else "tight"
