"""The largest batch that fits."""

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.memory import safe_bytes
from book.predictor.trace import Trace
from book.predictor.workload import Workload


def largest_batch(step: Workload, machine: Machine, base: Trace) -> int | None:
    """The batch that was traced to fit while the next did not; None if it cannot be varied."""
    if not (room := safe_bytes(base, machine)) or not step.batch:
        return None
    traces = {step.batch: base}
    fits, fails = 0, 2**40
    while True:
        batch = next(reversed(traces))
        fits, fails = (batch, fails) if traces[batch].peak_bytes <= room else (fits, batch)
        if fails == fits + 1:
            return fits
        guess = extrapolated(traces, room) if len(traces) > 1 else 2 * batch * (fits > 0)
        if guess is None:
            return None
        if len(traces) > 6:  # memory is far from a straight line
            guess = min(2 * fits + 1, (fits + fails) // 2)
        batch = min(max(guess, fits + 1), fails - 1)
        try:
            traces[batch] = step.trace(machine, batch)
        except BookError:  # perhaps a mask that is now too large to keep its values
            return batch if len(traces) > 1 and batch > max(traces) else None


def extrapolated(traces: dict[int, Trace], room: float) -> int | None:
    """At each moment of the step, memory is a straight line in the batch. The first line to
    reach the ceiling decides, and it need not be the highest one now."""
    *earlier, latest = traces
    apart = [batch for batch in earlier if abs(batch / latest - 1) > 0.1]  # sizes are rounded
    a, b = sorted((latest, (apart or earlier)[-1]))
    first, second = traces[a], traces[b]
    moments = [(first.peak_bytes, second.peak_bytes)]
    if len(first.live_bytes) == len(second.live_bytes):
        moments = list(zip(first.live_bytes, second.live_bytes, strict=True))
    limits = [a + (room - low) * (b - a) / (high - low) for low, high in moments if high > low]
    if limits:
        return int(min(limits))
    return 64 * b if len(traces) < 5 else None  # too little growth to see, or none at all
