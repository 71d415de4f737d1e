"""A step that draws a number to decide what to run, as LayerDrop does.

Sooner or later it runs everything, and that is the step that must fit. So each line that draws
gets the highest number and then the lowest, and keeps whichever makes the step heavier.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from book.predictor.capture.frames import Site, caller
from book.predictor.capture.guesses import Failure
from book.predictor.capture.patching import Patches
from book.predictor.capture.step import NoGradient
from book.predictor.trace import Trace

LOWEST = 1e-6
MOST_LINES = 8  # each costs a trace
MOST_DRAWS = 1000  # on one line; after that it must be a loop that waits for a lucky one


@dataclass
class Draws:
    low: frozenset[Site] | None  # the lines that draw the lowest; None leaves all to chance
    counts: Counter[Site] = field(default_factory=Counter)

    def instead_of(self, drawn: float, start: float = 0, end: float = 1) -> float:
        self.counts[site := caller()] += 1
        if self.low is None or self.counts[site] > MOST_DRAWS:
            return drawn
        return start + (end - start) * (LOWEST if site in self.low else 1 - LOWEST)

    def patches(self) -> Patches:
        """The recorder does the same for `torch.rand`."""

        def uniform(draw: Any, *args: Any, **kwargs: Any) -> Any:
            drawn = draw(*args, **kwargs)
            is_one = isinstance(drawn, float) and not kwargs and None not in args
            return self.instead_of(drawn, *args) if is_one else drawn

        names = "random.random random.uniform numpy.random.random numpy.random.uniform"
        return dict.fromkeys([*names.split(), "numpy.random.rand"], uniform)


def weight_of(trace: Trace | None) -> tuple[int, int]:
    return (
        (trace.peak_bytes, sum(op.cost.flops for op in trace.operations)) if trace else (0, 0)
    )


def heaviest(run: Callable[[Draws], Trace], known: dict[str, Any]) -> Trace:
    """`known` carries the choices over to the step's next trace."""
    by_chance = cache(lambda: run(Draws(None)))

    def attempt(draws: Draws) -> Trace | None:
        try:
            return run(draws)
        except (Failure, NoGradient) as error:
            is_ours = isinstance(error, Failure) and (error.is_too_long or error.lacks_values)
            if is_ours or not draws.counts:
                raise
        by_chance()  # a model need not work with every layer skipped, but it must as a rule
        return None

    tried, deciding = known.setdefault("tried", set()), known.setdefault("deciding", set())
    best = attempt(chosen := Draws(low := known.get("low", frozenset())))
    # Each line, with the low draws that lead to it.
    waiting = {site: low for site in chosen.counts if site not in tried}
    while waiting and len(tried) < MOST_LINES:
        tried.add(site := next(iter(waiting)))
        lower = low | waiting.pop(site) | {site}
        other = attempt(draws := Draws(lower))
        waiting |= {s: lower for s in draws.counts if s not in tried and s not in waiting}
        if weight_of(other) != weight_of(best):
            deciding.add(site)
        if weight_of(other) > weight_of(best):
            best, chosen, low = other, draws, lower
    known["low"] = low
    if best is None:
        return by_chance()
    lines = ", ".join(str(site) for site in chosen.counts if site in deciding)
    return replace(best, assumed=best.assumed | {"draws": lines}) if lines else best
