"""A report as sentences, tables and a picture, in one language and in no particular medium."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

from book.predictor.advice.prediction import Prediction, Totals
from book.predictor.pricing.memory import updates_until_full
from book.predictor.render.jobs import job_lines, plan_lines
from book.predictor.render.units import duration, size, work
from book.predictor.render.words import say
from book.predictor.trace import ROLES

ROWS = 5
JOBS = {"backward": "training", "prefill": "generating"}  # by a phase that only they have


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    links: list[str] = field(default_factory=list)  # one for each row, or none


@dataclass(frozen=True)
class Picture:
    title: str
    layers: dict[str, list[int]]  # the bytes of each role during each operation
    seconds: list[float]  # of each operation
    phases: dict[str, float]  # the share of the time that has passed when each begins
    peak: int


Part = list[str] | Table | Picture


def page_url(page: str, language: str) -> str:
    """In the published book, if BOOK_REPO names it."""
    owner, _, name = os.environ.get("BOOK_REPO", "").partition("/")
    host = f"{owner.lower()}.github.io"
    root = f"https://{host}/" + ("" if name.lower() == host else f"{name}/")
    return root + ("" if language == "vi" else f"{language}/") + page if name else ""


def outline(report: Prediction, language: str) -> Iterator[Part]:
    word = partial(say, language)
    yield list(findings(report, language))
    yield list(plan_lines(report, language))
    if report.seconds:
        phases = {word(name): share for name, share in report.by_phase.items()}
        totals = {word("all"): report.total} if len(phases) > 1 else {}
        yield shares_table(report, language, "phase", phases | totals)
        labels = module_labels(report)
        modules = report.totals_by(
            lambda operation: labels.get(operation.module, operation.module)
        )
        yield shares_table(report, language, "module", slowest(modules))
        yield shares_table(report, language, "operation", slowest(report.by_operation))
        if report.transfers:
            yield transfers_table(report, language)
        yield picture(report, language)
        yield alive_table(report, language, labels)
        yield from remedy_parts(report, language)
    yield list(trust_lines(report, language))


def time_in_words(report: Prediction, language: str) -> str:
    time = duration(report.seconds)
    if report.seconds_range:
        return say(language, "likely", time, *map(duration, report.seconds_range))
    return say(language, report.trust.time_is, time)


def assumptions(assumed: dict[str, str], language: str) -> str:
    parts = (say(language, f"assumed {name}", value) for name, value in assumed.items())
    return say(language, "assumed", "; ".join(parts))


def findings(report: Prediction, language: str) -> Iterator[str]:
    word, machine, trace = partial(say, language), report.machine, report.trace
    name = word(f"this {machine.name}") if machine.name in ("cpu", "cuda") else machine.name
    job = next((job for phase, job in JOBS.items() if phase in report.by_phase), "inference")
    title = word(job, name)
    yield word("headline", title, time_in_words(report, language), size(report.peak_bytes))
    if room := machine.room_bytes:
        batch = report.largest_batch
        none = "none is safe" if report.verdict == "tight" else "none fits"
        largest = "largest" if batch else none if batch == 0 else "no largest"
        largest = largest if report.workload.batch else "no batch"
        verdict = word(
            "too large" if report.verdict == "no" else str(report.verdict), size(room)
        )
        if report.verdict == "tight" and (updates := updates_until_full(trace, room)):
            verdict = word("grows", size(trace.kept_bytes), size(room), updates)
        if trace.outside_bytes:
            verdict += " " + word("outside", size(trace.outside_bytes), trace.outside_line)
        is_script = "script" in trace.assumed
        yield verdict if is_script else f"{verdict} {word(largest, batch)}"
    else:
        yield word("no size")
    yield from job_lines(report, language)
    if report.seconds:
        bound = report.bound
        blame = Counter({name: s.limits[bound] for name, s in report.by_operation.items()})
        names = ", ".join(name for name, seconds in blame.most_common(3) if seconds)
        share = f"{report.total.limits[bound] / report.seconds:.0%}"
        yield word("bound by", word(bound), share, names)
    yield assumptions(report.assumed, language)
    if real := report.measured:
        yield word(
            "measured",
            word(f"this {real.device}"),
            *(duration(real.seconds), size(real.peak_bytes)),
            *(duration(real.predicted_seconds), size(real.predicted_peak_bytes)),
        )


def module_labels(report: Prediction) -> dict[str, str]:
    """Modules of one class whose names differ only in numbers share a row: `h.*.mlp (MLP)`."""
    kinds = {name: kind for name, kind in report.trace.modules.items() if name}
    patterns = {n: re.sub(r"\b\d+\b", "*", n) + f" ({kind})" for n, kind in kinds.items()}
    count = Counter(patterns.values())
    return {n: p if count[p] > 1 else f"{n} ({kinds[n]})" for n, p in patterns.items()}


def slowest(shares: dict[str, Totals]) -> dict[str, Totals]:
    return dict(sorted(shares.items(), key=lambda item: -item[1].seconds)[:ROWS])


def shares_table(
    report: Prediction, language: str, title: str, shares: dict[str, Totals]
) -> Table:
    word = partial(say, language)
    rows = [
        [
            name,
            duration(s.seconds),
            work(s.flops),
            size(s.bytes),
            size(s.peak_bytes),
            word(s.bound),
        ]
        for name, s in shares.items()
    ]
    return Table([word(title), *word("columns").split("|")], rows)


def transfers_table(report: Prediction, language: str) -> Table:
    word = partial(say, language)
    rows = [
        [t.line, str(t.calls), size(t.bytes), duration(t.seconds), word(f"transfer {t.kind}")]
        for t in report.transfers
    ]
    return Table(word("transfers").split("|"), rows)


def picture(report: Prediction, language: str) -> Picture:
    word, trace = partial(say, language), report.trace
    layers = {
        word(role): trace.live_bytes_of(s for s in trace.storages if s.role == role)
        for role in ROLES
    }
    seconds, phases = [time.seconds for time in report.times], dict[str, float]()
    for operation, passed in zip(trace.operations, accumulate([0, *seconds]), strict=False):
        phases.setdefault(word(operation.phase), passed / report.seconds)
    return Picture(word("picture"), layers, seconds, phases, report.peak_bytes)


def alive_table(report: Prediction, language: str, labels: dict[str, str]) -> Table:
    holders: dict[str, Counter[str]] = {role: Counter() for role in ROLES}
    for held in report.alive_at_peak:
        holders[held.role][labels.get(held.module, held.module)] += held.bytes
    rows = []
    for role, sizes in holders.items():
        for module, count in sizes.most_common(1):
            largest = f"{module}: {size(count)}" if role not in ("inputs", "optimizer") else ""
            rows.append([say(language, role), size(sizes.total()), largest])
    return Table(say(language, "alive").split("|"), rows)


def remedy_parts(report: Prediction, language: str) -> Iterator[Part]:
    word = partial(say, language)

    def change(text: str, new: float, old: float) -> str:
        return f"{text} ({new / old - 1:+z.0%})" if old else text

    table, notes = Table(word("remedies").split("|"), []), []
    for remedy in report.remedies:
        name, peak = f"{word(remedy.name)} {remedy.setting}".strip(), remedy.peak_bytes
        if remedy.seconds is None:
            notes.append(word("not traced", name, remedy.failure.splitlines()[0]))
            continue
        time = "≥ " * remedy.is_bound + duration(remedy.seconds)
        memory = change(size(peak), peak, report.peak_bytes) if peak else ""
        cells = name, change(time, remedy.seconds, report.seconds), memory
        verdict = word(f"verdict {remedy.verdict}") if remedy.verdict else ""
        table.rows.append([*cells, verdict, word(f"page {remedy.name}")])
        table.links.append(page_url(remedy.page, language))
    if table.rows:
        yield table
    yield [word("bounds")] * any(remedy.is_bound for remedy in report.remedies) + notes


def trust_lines(report: Prediction, language: str) -> Iterator[str]:
    word, trust = partial(say, language), report.trust
    for quantity, error in (("time", trust.time), ("memory", trust.memory)):
        if error:
            shares = f"{error.mean:.1%}", f"{error.worst:.1%}"
            yield word(f"{quantity} error", *shares, error.cases)
        elif quantity == "time" and trust.seconds_range:
            yield word("time by analogy")
        else:
            yield word(f"{quantity} unmeasured", trust.precision)
    yield from map(word, trust.caveats)
    if report.uncounted:
        names = ", ".join(f"{name} ({calls}×)" for name, calls in report.uncounted.items())
        yield word("uncounted", names)
