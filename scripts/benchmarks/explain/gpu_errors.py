"""The errors on published runs. Each is predicted by a fit that saw none of its family."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean, median
from typing import Any, TypeVar

from benchmarks.explain.fit import START, Factors, Step, Steps, fitted, laid_out, priced_with
from benchmarks.explain.published import (
    fp32,
    h100,
    jobs,
    ladder,
    language,
    layers,
    tuning,
    vision,
)
from benchmarks.explain.published.run import Run
from benchmarks.explain.summaries import checked_operations, spread, summarised
from book.predictor.advice import trust
from book.predictor.hardware.catalogue import GPUS
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.gpu import plain_rate, precision_of, tensor_rate
from book.predictor.pricing.memory import verdict_on
from book.predictor.pricing.timing import times_of
from book.predictor.trace import PRODUCTS, Trace

SOURCES = (h100, language, tuning, fp32, ladder, layers, vision, jobs)
FOLDS = 5
T = TypeVar("T")


@dataclass
class Case:
    run: Run
    step: Step | None  # if it was timed
    kind: str  # as a report would name it
    shares: dict[str, float]
    peak_bytes: int
    verdict: str | None
    roofline: float
    seconds: float = 0  # these three by the fit that left its family out
    fast: float = 0
    slow: float = 0

    @property
    def measured(self) -> float:
        assert self.run.seconds
        return self.run.seconds

    @property
    def error(self) -> float:
        return self.seconds / self.measured - 1


def roofline_seconds(trace: Trace, gpu: Machine) -> float:
    """As the small instrument prices it, given the right rate for each format."""
    seconds = 0.0
    for cost, repeats in ((op.cost, op.repeats) for op in trace.operations):
        precision = precision_of(cost, gpu)
        rate = tensor_rate(precision, gpu) or plain_rate(precision, gpu)
        arithmetic = cost.flops * (cost.kind in PRODUCTS) / rate
        seconds += repeats * max(arithmetic, cost.bytes / gpu.bandwidth)
    return seconds


def case_of(run: Run, cache: Path) -> Case:
    trace, gpu = run.trace(cache), GPUS[run.card]
    step = laid_out(run, trace) if run.seconds else None
    shares = trust.shares_of(trace, times_of(trace.operations, gpu), gpu) if step else {}
    if run.memory_bytes:
        gpu = replace(GPUS["p100"], memory_bytes=run.memory_bytes)  # for its context's size
    facts = trace.peak_bytes, verdict_on(trace, gpu), roofline_seconds(trace, GPUS[run.card])
    return Case(run, step, trust.kind_of(trace, GPUS[run.card]), shares, *facts)


def grouped(things: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups


def folds(cases: list[Case]) -> Iterator[tuple[list[Case], list[Case]]]:
    """Those to learn from, and those to judge. Single layers are always learnt from."""
    families = list(grouped((c for c in cases if c.run.kind != layers.KIND), family_of))
    for fold in range(FOLDS):
        aside = families[fold::FOLDS]
        yield (
            [case for case in cases if family_of(case) not in aside],
            [case for case in cases if family_of(case) in aside],
        )


def family_of(case: Case) -> str:
    return case.run.family


def steps_of(cases: list[Case]) -> list[Step]:
    return [case.step for case in cases if case.step]


def predict(cases: list[Case], factors: Factors) -> None:
    steps = Steps(steps_of(cases))
    times = (steps.seconds(factors, host) for host in (1, *trust.HOSTS))
    for case, *seconds in zip(cases, *times, strict=True):
        case.seconds, case.fast, case.slow = map(float, seconds)


def memory_errors(cases: list[Case]) -> list[float]:
    return [case.peak_bytes / case.run.peak_bytes - 1 for case in cases if case.run.peak_bytes]


def spread_of(kind: str, cases: list[Case]) -> list[float]:
    """A few families may agree by luck, so no kind's is narrower than that of all kinds."""
    groups = filter(None, (cases, [case for case in cases if case.kind == kind]))
    lows, highs = zip(
        *(
            spread([c.measured / c.fast for c in own], [c.measured / c.slow for c in own])
            for own in groups
        ),
        strict=True,
    )
    return [min(lows), max(highs)]


def range_for(case: Case, cases: list[Case]) -> tuple[float, float]:
    """From the errors of the other families alone."""
    low, high = spread_of(case.kind, [c for c in cases if family_of(c) != family_of(case)])
    return low * case.fast, high * case.slow


def for_reports(whole: list[Case], cases: list[Case]) -> dict[str, Any]:
    steps: dict[str, Any] = {}
    for kind, own in grouped(whole, lambda case: case.kind).items():
        steps[kind] = {
            "operations": checked_operations(case.shares for case in own),
            "cards": sorted({case.run.card for case in own}),
            "spread": spread_of(kind, whole),
            "time": summarised(case.error for case in own),
        }
        if peaks := memory_errors([case for case in cases if case.kind == kind]):
            steps[kind]["memory"] = summarised(peaks)
    return steps


def row_of(own: list[Case], whole: list[Case]) -> dict[str, Any]:
    ranges = [(case.measured, *range_for(case, whole)) for case in own]
    return summarised(case.error for case in own) | {
        "families": len(set(map(family_of, own))),
        "roofline": summarised(c.roofline / c.measured - 1 for c in own)["mean"],
        "in_range": round(mean(low <= real <= high for real, low, high in ranges), 3),
        "width": round(median(high / low for _, low, high in ranges), 3),
    }


def ratios(cases: list[Case]) -> Iterator[list[Any]]:
    """Each change's name, and its speed-up as predicted, and that prediction's error."""
    by_name = {case.run.name: case for case in cases}
    for after in cases:
        if before := by_name.get(after.run.follows):
            gain = before.seconds / before.run.examples * after.run.examples
            error = (1 + before.error) / (1 + after.error) - 1
            yield [after.run.name, round(gain / after.seconds, 3), round(error, 3)]


def verdicts(cases: list[Case]) -> dict[str, dict[str, int]]:
    def outcome(case: Case) -> str:
        if case.run.kind == vision.NEXT_BATCH:
            return "next batch"
        return "fitted" if case.run.did_fit else "out of memory"

    known = grouped((case for case in cases if case.run.did_fit is not None), outcome)
    return {
        name: {v: sum(case.verdict == v for case in own) for v in ("fits", "tight", "no")}
        for name, own in known.items()
    }


def point(case: Case) -> list[float]:
    """Predicted milliseconds, and the errors in percent of `explain` and of the roofline."""
    errors = case.error, case.roofline / case.measured - 1
    return [float(f"{1e3 * case.seconds:.2g}"), *(round(100 * error) for error in errors)]


def cases_in(folder: Path, cache: Path) -> list[Case]:
    with priced_with(START):  # so that the record does not depend on the last fit
        return [case_of(run, cache) for source in SOURCES for run in source.runs(folder)]


def record_of(cases: list[Case]) -> tuple[dict[str, Any], Factors]:
    """With the factors that all of the runs give."""
    timed = [case for case in cases if case.step]
    for known, aside in folds(timed):
        predict(aside, fitted(steps_of(known)))
    whole = [c for c in timed if c.run.kind != layers.KIND and not c.run.is_relative]
    kinds = grouped(whole, lambda case: case.run.kind)
    cards = grouped(kinds[fp32.KIND], lambda case: case.run.card)
    peaks = grouped((c for c in cases if c.run.peak_bytes), lambda case: case.run.kind)
    record = {
        "steps": for_reports(whole, cases),
        "kinds": {kind: row_of(own, whole) for kind, own in (kinds | {"all": whole}).items()},
        "float32": {card: summarised(c.error for c in own) for card, own in cards.items()},
        "peaks": {kind: summarised(memory_errors(own)) for kind, own in peaks.items()}
        | {"all": summarised(memory_errors(cases))},
        "verdicts": verdicts(cases),
        "ratios": list(ratios(timed)),
        "points": {kind: sorted(map(point, own)) for kind, own in kinds.items()},
    }
    return record, fitted(steps_of(timed))
