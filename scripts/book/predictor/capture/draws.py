"""A step that draws a number to decide what to run, as LayerDrop does.

Sooner or later it runs everything, and that is the step that must fit. So each line that draws
gets the highest number and then the lowest, and keeps whichever makes the step heavier.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from book.errors import BookError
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
    is_low: dict[Site, bool]
    counts: Counter[Site] = field(default_factory=Counter)

    def instead_of(self, drawn: float, low: float = 0, high: float = 1) -> float:
        self.counts[site := caller()] += 1
        if self.counts[site] > MOST_DRAWS:
            return drawn
        return low + (high - low) * (LOWEST if self.is_low.get(site) else 1 - LOWEST)

    def patches(self) -> Patches:
        """The recorder does the same for `torch.rand`."""

        def uniform(draw: Any, *args: Any, **kwargs: Any) -> Any:
            drawn = draw(*args, **kwargs)
            is_one = isinstance(drawn, float) and not kwargs and None not in args
            return self.instead_of(drawn, *args) if is_one else drawn

        names = "random.random random.uniform numpy.random.random numpy.random.uniform"
        return dict.fromkeys([*names.split(), "numpy.random.rand"], uniform)


def weight_of(outcome: Trace | BookError) -> tuple[int, int]:
    if isinstance(outcome, BookError):
        return 0, 0
    return outcome.peak_bytes, sum(op.cost.flops for op in outcome.operations)


def heaviest(run: Callable[[Draws], Trace], known: dict[str, Any]) -> Trace:
    """`known` carries the choices over to the step's next trace."""

    def attempt(draws: Draws) -> Trace | BookError:
        try:
            return run(draws)
        except NoGradient as error:  # perhaps since every layer was skipped
            return error
        except Failure as error:  # a model need not work with all of its layers skipped
            if error.is_too_long or draws is first:
                raise
            return error

    is_low, deciding = known.setdefault("is low", {}), known.setdefault("deciding", set())
    best = attempt(first := Draws(is_low))
    for site in [site for site in first.counts if site not in is_low][:MOST_LINES]:
        other = attempt(Draws(is_low | {site: True}))
        if weight_of(other) != weight_of(best):
            deciding.add(site)
        is_low[site] = weight_of(other) > weight_of(best)
        best = other if is_low[site] else best
    if isinstance(best, BookError):
        raise best
    lines = ", ".join(str(site) for site in first.counts if site in deciding)
    return replace(best, assumed=best.assumed | {"draws": lines}) if lines else best
