"""A step that draws a number to decide what to run, as LayerDrop does.

Sooner or later it runs everything, and that is the step that must fit. So each line that draws
gets the highest number and then the lowest, and keeps whichever makes the step heavier.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pkgutil import resolve_name
from typing import Any

from book.errors import BookError
from book.predictor.capture.frames import Site, caller
from book.predictor.capture.guesses import Failure, NoGradient
from book.predictor.capture.patching import Patches
from book.predictor.trace import Trace

LOWEST = 1e-6
MOST_LINES = 8  # each costs a trace
MOST_DRAWS = 1000  # on one line; after that it must be a loop that waits for a lucky one
ONE_NUMBER = (), (1,)  # the shapes of `torch.rand` that count as a draw
DRAWERS = ["random.random", "random.uniform"]
DRAWERS += ["numpy.random.random", "numpy.random.uniform", "numpy.random.rand"]


def by_name(name: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: resolve_name(name)(*args, **kwargs)


# After `from random import random`, a step holds the function itself, which no patch reaches.
LOOKED_UP_LATE = {id(resolve_name(name)): by_name(name) for name in DRAWERS}


def drawing(instead_of: Callable[..., float]) -> Patches:
    """The recorder does the same for `torch.rand`."""

    def uniform(draw: Any, *args: Any, **kwargs: Any) -> Any:
        drawn = draw(*args, **kwargs)
        is_one = isinstance(drawn, float) and not kwargs and None not in args
        return instead_of(drawn, *args) if is_one else drawn

    return dict.fromkeys(DRAWERS, uniform)


@dataclass
class Draws:
    low: frozenset[Site] | None  # the lines that draw the lowest; None leaves all to chance
    counts: Counter[Site] = field(default_factory=Counter)

    def instead_of(self, drawn: float, start: float = 0, end: float = 1) -> float:
        self.counts[site := caller()] += 1
        if self.low is None or self.counts[site] > MOST_DRAWS:
            return drawn
        return start + (end - start) * (LOWEST if site in self.low else 1 - LOWEST)


def weight_of(trace: Trace | None) -> tuple[int, int]:
    return (
        (trace.peak_bytes, sum(op.cost.flops for op in trace.operations)) if trace else (0, 0)
    )


class Search:
    """Asks for a trace with `next_draws`, until there are none. `known` carries its choices
    over to the step's next search."""

    def __init__(self, known: dict[str, Any]) -> None:
        self.known, self.tried = known, known.setdefault("tried", set())
        self.deciding = known.setdefault("deciding", set())
        self.chosen = Draws(known.setdefault("low", frozenset()))
        self.next_draws: Draws | None = self.chosen
        self.best: Trace | None = None
        self.site: Site | None = None  # that is being tried
        self.waiting: dict[Site, frozenset[Site]] = {}  # with the low draws that lead to each

    def judge(self, draws: Draws, trace: Trace | None) -> None:
        """`trace` is None if the step does not work with those draws."""
        weight, to_beat = weight_of(trace), weight_of(self.best)
        if self.site and weight != to_beat:
            self.deciding.add(self.site)
        if weight > to_beat:
            self.best, self.chosen, self.known["low"] = trace, draws, draws.low
        for site in draws.counts:
            if site not in self.tried:
                self.waiting.setdefault(site, draws.low or frozenset())
        self.next_draws = None
        if self.waiting and len(self.tried) < MOST_LINES:
            self.site = site = next(iter(self.waiting))
            self.tried.add(site)
            self.next_draws = Draws(self.waiting.pop(site).union(self.chosen.low or (), [site]))

    def result(self) -> Trace | None:
        best = self.best
        lines = ", ".join(str(site) for site in self.chosen.counts if site in self.deciding)
        return (
            replace(best, assumed=best.assumed | {"draws": lines}) if best and lines else best
        )


def may_be_the_draws_fault(error: BaseException, draws: Draws) -> bool:
    """A model need not work with every layer skipped."""
    is_the_models = isinstance(error, Failure) and not (error.is_too_long or error.lacks_values)
    return (is_the_models or isinstance(error, NoGradient)) and bool(draws.counts)


def heaviest(run: Callable[[Draws], Trace], known: dict[str, Any]) -> Trace:
    by_chance, search = cache(lambda: run(Draws(None))), Search(known)
    while draws := search.next_draws:
        try:
            trace = run(draws)
        except BookError as error:
            if not may_be_the_draws_fault(error, draws):
                raise
            if isinstance(error, Failure):
                by_chance()  # but it must work as a rule
            trace = None
        search.judge(draws, trace)
    if not search.best:
        known["low"] = None
    return search.result() or by_chance()
