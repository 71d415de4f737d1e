"""What a report says only of some jobs: generating, several devices, and how to make it fit."""

from collections.abc import Iterator
from functools import partial

from book.predictor.advice.plan import Splittable
from book.predictor.advice.prediction import Prediction
from book.predictor.render.units import duration, number, size
from book.predictor.render.words import say


def job_lines(report: Prediction, language: str) -> Iterator[str]:
    word = partial(say, language)
    if made := report.generation:
        line = word("first token", duration(made.first_token_seconds), size(made.cache_bytes))
        if eager := made.tokens_per_second:
            graphs = made.tokens_per_second_with_graphs
            with_graphs = (
                word("with graphs", number(graphs)) if graphs and graphs != eager else ""
            )
            line = f"{word('tokens a second', number(eager), with_graphs)} {line}"
        yield line
    if sent := report.traffic:
        times = duration(sent.seconds), duration(sent.exposed_seconds)
        yield word("traffic", size(sent.bytes), *times)


def plan_lines(report: Prediction, language: str) -> Iterator[str]:
    word = partial(say, language)
    if report.verdict in (None, "fits") or not isinstance(report.workload, Splittable):
        return
    if all(plan.change for plan in report.plans):
        yield word("no plan")
    for plan in report.plans:
        figures = duration(plan.seconds), size(plan.peak_bytes)
        yield word(f"plan {plan.change}".strip(), *figures)
        yield from (f"    {line}" for line in plan.instructions)
