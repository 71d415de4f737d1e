"""Fit the factors of `pricing` to published runs. The pricing is the predictor's own, laid out
in arrays so that it can be repeated quickly with other factors."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod

import numpy as np
from scipy.optimize import least_squares

from benchmarks.explain.published.run import Run
from book.predictor.hardware.catalogue import GPUS
from book.predictor.pricing.gpu import FACTORS, stages_of
from book.predictor.pricing.timing import NO_KERNEL, host_times, kernel_time
from book.predictor.trace import Trace

Factors = dict[str, float]
CALLS = "call", "training call"
HOST_FACTORS = *CALLS, "view", "phase"
# The host's time is a sum of products of these factors. No product comes before a part of it.
HOST_TERMS = (), ("phase",), *((c,) for c in CALLS), *((c, "view") for c in CALLS)
# Round values, so that a fit knows little of the families that it leaves out.
START: Factors = {
    "call": 1.5,
    "training call": 2,
    "view": 0.25,
    "phase": 50,
    "address": 0.5,
    "element": 1,
    "row": 10,
    "score": 0.25,
    "traffic": 1,
    "backward": 2,
    "unaligned": 1,
    "unpacking": 0.05,
    "layout": 1,
    "depthwise": 0.02,
    "depthwise backward": 0.5,
    "channels last": 0.25,
}
TOLERANCE = 0.1  # errors beyond this count by their size, and not by its square
STIFFNESS = 0.1  # holds a factor that the runs say nothing about


@contextmanager
def priced_with(factors: Factors) -> Iterator[None]:
    before = dict(FACTORS)
    FACTORS.update(factors)
    try:
        yield
    finally:
        FACTORS.update(before)


@dataclass(frozen=True)
class Step:
    """A run's operations, and their stages, with every repeat."""

    run: Run
    host: np.ndarray  # for each of HOST_TERMS: each operation's seconds for one unit of it
    waits: np.ndarray
    stages: np.ndarray  # for each stage: its operation, its factors as bits, plain, floor


def laid_out(run: Run, trace: Trace) -> Step:
    gpu, names, operations = GPUS[run.card], list(START), trace.operations
    host: list[np.ndarray] = []
    for term in HOST_TERMS:
        parts = [row for t, row in zip(HOST_TERMS, host, strict=False) if set(t) < set(term)]
        with priced_with({name: float(name in term) for name in HOST_FACTORS}):
            host.append(np.array(list(host_times(operations, gpu))) - sum(parts))
    stages = []
    for number, op in enumerate(operations):
        if op.cost.kind == "transfer":
            stages.append((number, 0, op.repeats * kernel_time(op, gpu).seconds, 0.0))
        elif op.cost.kind not in NO_KERNEL:
            stages.append(
                (number, 0, op.repeats * gpu.kernel_seconds * max(1, op.cost.launches), 0.0)
            )
            for factors, plain, floor, _ in stages_of(op, gpu):
                bits = sum(2 ** names.index(name) for name in factors)
                stages.append((number, bits, op.repeats * plain, op.repeats * floor))
    waits = np.array([op.cost.waits for op in operations])
    return Step(run, np.array(host), waits, np.array(stages).T)


class Steps:
    """Many steps end to end, cut wherever the host and the GPU start level."""

    def __init__(self, steps: list[Step]) -> None:
        self.runs = [step.run for step in steps]
        sizes = [len(step.waits) for step in steps]
        firsts = np.cumsum([0, *sizes[:-1]])
        self.host = np.concatenate([step.host for step in steps], axis=1)
        owners = [step.stages[0] + first for step, first in zip(steps, firsts, strict=True)]
        self.owners = np.concatenate(owners).astype(int)
        _, bits, self.plain, self.floor = np.concatenate([s.stages for s in steps], axis=1)
        sets, self.places = np.unique(bits.astype(int), return_inverse=True)
        self.powers = sets[:, None] >> np.arange(len(START)) & 1
        waits = np.concatenate([step.waits for step in steps])
        self.cuts = np.union1d(firsts, np.flatnonzero(waits[:-1]) + 1)
        self.first_cuts = np.searchsorted(self.cuts, firsts)

    def seconds(self, factors: Factors, slowness: float = 1) -> np.ndarray:
        """A stretch ends when the GPU has run all from the call that it last awaited."""
        values = (np.array([factors[name] for name in START]) ** self.powers).prod(axis=1)
        stages = np.maximum(values[self.places] * self.plain, self.floor)
        device = np.bincount(self.owners, stages, self.host.shape[1])
        terms = [prod(factors[name] for name in term) for term in HOST_TERMS]
        host = np.array(terms) @ self.host * slowness
        lead = np.cumsum(host - device) + device
        idle = np.maximum.reduceat(lead, self.cuts) - (lead - host)[self.cuts]
        return np.add.reduceat(idle + np.add.reduceat(device, self.cuts), self.first_cuts)


def fitted(steps: list[Step]) -> Factors:
    """A kind of run counts by the root of its number, so that the largest does not decide."""
    laid = Steps(steps)
    measured = np.array([run.seconds for run in laid.runs])
    counts = Counter(run.kind for run in laid.runs)
    weights = np.array([counts[run.kind] ** -0.25 for run in laid.runs])
    weights /= weights.mean()
    is_relative = np.array([run.is_relative for run in laid.runs])
    origin = np.log(list(START.values()))

    def residuals(logarithms: np.ndarray) -> np.ndarray:
        errors = np.log(
            laid.seconds(dict(zip(START, np.exp(logarithms), strict=True))) / measured
        )
        if is_relative.any():
            errors[is_relative] -= errors[is_relative].mean()
        softened = errors / (1 + (errors / TOLERANCE) ** 2) ** 0.25
        return np.concatenate([weights * softened, STIFFNESS * (logarithms - origin)])

    best = least_squares(residuals, origin, ftol=1e-3, max_nfev=20).x
    return {
        name: float(f"{value:.3g}") for name, value in zip(START, np.exp(best), strict=True)
    }
