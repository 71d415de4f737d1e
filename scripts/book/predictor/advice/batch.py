"""The largest batch that fits."""

from math import log

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.memory import safe_bytes, verdict_on
from book.predictor.trace import Trace
from book.predictor.workload import Workload

TRACES = 8  # the search's budget
EXTRA_OPERATIONS = 10_000  # that a larger batch may add, as a loop over its examples does


def largest_batch(
    step: Workload, machine: Machine, base: Trace, first_guess: int | None = None
) -> int | None:
    """One that was traced and fits, while one 2% larger does not; or 0, or None if unknown."""
    if not (machine.room_bytes and step.batch) or step.batch_dim is None:
        return None
    traces = {step.batch: base}
    fits, fails = 0, 2**40
    while True:
        batch, trace = next(reversed(traces.items()))
        fits, fails = (batch, fails) if verdict_on(trace, machine) == "fits" else (fits, batch)
        is_spent = len(traces) > TRACES
        if fails == fits + 1 or (len(traces) > 5 and fails <= 1.02 * fits):
            return fits
        guess = next_guess(traces, safe_bytes(trace, machine) or 0, fits, fails)
        if len(traces) == 1 and first_guess and fits < first_guess < fails:
            guess = first_guess
        if is_spent or guess is None or is_too_long(traces, guess):
            return None
        try:
            traces[guess] = step.trace(machine, guess)
        except BookError:
            return None


def next_guess(traces: dict[int, Trace], room: float, fits: int, fails: int) -> int | None:
    guess: int | None
    if len(traces) == 1:
        guess = fails // 2 if not fits else 2 * fits
    elif fails > 1.1 * fits > 0 and fails in traces and (p := power(traces, fits, fails)) > 1.2:
        # No line, as with a contrastive loss.
        guess = int(fits * (room / traces[fits].peak_bytes) ** (1 / p))
    elif len(traces) > 6 and 1.1 * fits < fails < 2**40:  # memory is far from a straight line
        guess = (fits + fails) // 2
    else:
        guess = extrapolated(traces, room)
    if guess is not None and fails > 1.02 * fits and len(traces) > 4:
        # Step over the limit, or rounding and a moving margin would make it creep.
        guess = min(max(guess, fits + fits // 100), fails - fails // 100)
    return guess if guess is None else min(max(guess, fits + 1), fails - 1)


def power(traces: dict[int, Trace], small: int, large: int) -> float:
    """Of the batch, with which the peak grows between those two."""
    return log(traces[large].peak_bytes / traces[small].peak_bytes, large / small)


def two_apart(traces: dict[int, Trace]) -> list[int]:
    *earlier, latest = traces
    apart = [batch for batch in earlier if abs(batch / latest - 1) > 0.1]  # sizes are rounded
    return sorted((latest, (apart or earlier)[-1]))


def extrapolated(traces: dict[int, Trace], room: float) -> int | None:
    """At each moment of the step, memory is a straight line in the batch. The first line to
    reach the ceiling decides, and it need not be the highest one now."""
    a, b = two_apart(traces)
    first, second = traces[a], traces[b]
    moments = [(first.peak_bytes, second.peak_bytes)]
    if len(first.live_bytes) == len(second.live_bytes):
        moments = list(zip(first.live_bytes, second.live_bytes, strict=True))
    limits = [a + (room - low) * (b - a) / (high - low) for low, high in moments if high > low]
    if limits:
        return int(min(limits))
    return 64 * b if len(traces) < 5 else None  # too little growth to see, or none at all


def is_too_long(traces: dict[int, Trace], batch: int) -> bool:
    if len(traces) == 1:
        return False
    a, b = two_apart(traces)
    before, after = len(traces[a].operations), len(traces[b].operations)
    is_loop = after > 1.25 * before
    return is_loop and (after - before) / (b - a) * (batch - b) > EXTRA_OPERATIONS
