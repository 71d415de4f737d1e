"""Whether a step's tensors fit, given that an allocator needs more than it hands out."""

from book.predictor.hardware.machine import Machine
from book.predictor.trace import Trace

SLACK = 0.08  # of the room: users' T4s have failed with 14.3 of their 15.5 GB allocated
# Of what comes and goes in a step, since freed blocks leave gaps. Published runs of GPT-2 and
# of timm's models failed from 93% of the room, and peaks are predicted up to 5% too low.
GAPS = 0.15
LONG_RUN = 10_000  # updates; what a loop keeps for longer is most likely freed each epoch


def workspace_bytes(trace: Trace) -> int:
    """cuDNN may copy a convolution's input and output into another layout."""
    kinds = "convolution", "depthwise"
    convolutions = (op.cost for op in trace.operations if op.cost.kind in kinds)
    return max((cost.bytes for cost in convolutions if not cost.is_gradient), default=0)


def safe_bytes(trace: Trace, machine: Machine) -> float | None:
    """The highest peak at which a step like this one can be relied on to fit."""
    if not (room := machine.room_bytes):
        return None
    lasting = min(trace.live_bytes)
    workspace = machine.is_gpu * workspace_bytes(trace) / max(1, trace.peak_bytes - lasting)
    return min(room * (1 - SLACK), lasting + (room - lasting) / (1 + max(GAPS, workspace)))


def updates_until_full(trace: Trace, room: float) -> int | None:
    """Of a loop that keeps more with every update, if it would run out."""
    spare = room - trace.peak_bytes
    return (
        1 + int(spare / trace.kept_bytes) if 0 <= spare < LONG_RUN * trace.kept_bytes else None
    )


def verdict_on(trace: Trace, machine: Machine) -> str | None:
    """ "fits", "tight" or "no"; None if the size of the memory is not known."""
    if not (room := machine.room_bytes):
        return None
    peak = max(trace.peak_bytes, trace.outside_bytes)
    verdict = verdict_at(peak, safe_bytes(trace, machine) or 0, room)
    return "tight" if verdict == "fits" and updates_until_full(trace, room) else verdict


def verdict_at(peak: float, safe: float, room: float) -> str:
    return "no" if peak > room else "tight" if peak > safe else "fits"
