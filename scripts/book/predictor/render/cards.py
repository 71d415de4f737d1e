"""The table of cards, as text and as JSON."""

import json
from dataclasses import asdict, dataclass
from functools import partial

from book.garbage import no_full_collections
from book.predictor.advice.cards import Job, Row
from book.predictor.render import display
from book.predictor.render.outline import Table
from book.predictor.render.units import duration, number, size
from book.predictor.render.words import say

FROM_REPORT = (
    "machine verdict fits peak_bytes seconds seconds_range flops largest_batch assumed"
)


@dataclass(frozen=True)
class Cards:
    rows: list[Row]
    job: Job

    @no_full_collections()
    def to_json(self) -> str:
        def answers(row: Row) -> dict[str, object]:
            own = {name: value for name, value in vars(row).items() if name != "report"}
            return {name: getattr(row.report, name) for name in FROM_REPORT.split()} | own

        return json.dumps([answers(row) for row in self.rows], default=asdict)

    @no_full_collections()
    def in_language(self, language: str) -> str:
        return as_text(self.rows, self.job, language)


def span(ends: tuple[float, float] | None, digits: int = 2) -> str:
    if not ends:
        return ""
    low, high = (number(float(f"{end:.{digits}g}")) for end in ends)
    return f"≈ {low}" if ends[0] == ends[1] else low if low == high else f"{low}–{high}"


def as_text(rows: list[Row], job: Job, language: str) -> str:
    word = partial(say, language)
    table = Table(word("cards").split("|"), [])
    for row in rows:
        report, rate = row.report, row.examples_per_second
        assumed = report.assumed
        table.rows.append(
            [
                report.machine.name,
                word(f"verdict {report.verdict}") if report.verdict else "?",
                size(report.peak_bytes),
                duration(report.seconds),
                str(row.batch or ""),
                number(rate) if rate else "",
                span(row.hours),
                span(row.cost),
                assumed.get("weights", ""),
                assumed.get("products", ""),
            ]
        )
    shown = [any(cells) for cells in zip(*table.rows, strict=True)]
    for cells in (table.header, *table.rows):
        cells[:] = [cell for cell, is_shown in zip(cells, shown, strict=True) if is_shown]
    notes = []
    trace = max((row.report.trace for row in rows), key=lambda each: each.outside_bytes)
    if trace.outside_bytes:
        notes.append(word("outside", size(trace.outside_bytes), trace.outside_line))
    workload = rows[0].report.workload
    if workload.batch and workload.batch_dim is None:
        notes.append(word("script's batch", workload.batch))
    elif workload.batch:
        note = "own batch" if job.keeps_batch else "largest batches"
        notes.append(word(note, workload.batch))
    if any(row.hours and row.hours[0] == row.hours[1] for row in rows):
        notes.append(word("no range"))
    return display.as_text([table, notes])
