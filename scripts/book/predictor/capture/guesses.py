"""Values that a step reads and a trace does not have.

Most are read for a log or a sanity check, so any value will do. To tell those from a branch,
the step is traced again with other values: if its work changes, we cannot price it.
"""

import linecache
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from book.errors import BookError
from book.predictor.capture.frames import Site, caller
from book.predictor.capture.internals import NeedsValues
from book.predictor.trace import Operation, Trace

RETRIES = 8  # each finds one check that a value fails
READS = 20_000  # on one line; a loop that waits for a value to change would never end
RETRY_OPERATIONS = 5_000  # in which the other value must end a step that seemed endless
# For a truth, whether to turn it over; then a whole number, and any other number.
PROBES = [(True, 10**6, 1e6), (False, 0, -1e6)]


class Belief(NamedTuple):
    """What a truth that was computed from unknown values is most likely to be."""

    is_true: bool = False
    is_about_nan: bool = False  # we assume a healthy run, so this one is never doubted


def belief_after(name: str, earlier: list[Belief]) -> Belief:
    """A check is nearly always written so that `all` and `==` hold, and `any` does not."""
    if name in ("isnan", "isinf"):
        return Belief(False, True)
    is_true = name in ("all", "eq", "equal", "allclose")
    if name.endswith("_not"):
        is_true = not earlier[0].is_true
    elif name.endswith(("_and", "_or", "to_copy", "clone")):
        is_true = all(each.is_true for each in earlier)
    return Belief(is_true, bool(earlier) and all(each.is_about_nan for each in earlier))


class Read(NamedTuple):
    site: Site
    value: Any
    moment: int  # the number of the next operation
    is_doubted: bool


class Failure(BookError):
    """A trace that ended in an error."""

    is_check: bool  # Python code raised it, and not an operation that was given a wrong shape
    is_too_long = lacks_values = False
    products = 0  # that had run by then, as a measure of how far the step got


class NoGradient(BookError):
    pass


@dataclass
class Guesses:
    flipped: frozenset[Site] = frozenset()  # where the likely value failed a check
    probe: tuple[bool, int, float] | None = None
    pinned: frozenset[Site] = frozenset()  # checks, which a probe must leave alone
    limit: int | None = None  # of operations
    reads: list[Read] = field(default_factory=list)
    counts: dict[Site, int] = field(default_factory=dict)

    padders: set[str] = field(default_factory=set)  # files that count a padding we assumed away

    def value(self, dtype: torch.dtype, belief: Belief, moment: int) -> Any:
        site = caller()
        self.counts[site] = self.counts.get(site, 0) + 1
        if self.counts[site] > READS:
            raise NeedsValues
        is_truth, is_flipped = dtype == torch.bool, site in self.flipped
        # A library's truths are its own checks of what it was given.
        is_doubted = not belief.is_about_nan and (site.is_readers or not is_truth)
        is_doubted = is_doubted and site.file not in self.padders
        likely = belief.is_true if is_truth or belief.is_about_nan else True
        value: Any = likely != is_flipped
        if self.probe and is_doubted and site not in self.pinned:
            value = (
                value != self.probe[0] if is_truth else self.probe[1 + dtype.is_floating_point]
            )
        value = (bool if is_truth else float if dtype.is_floating_point else int)(value)
        self.reads.append(Read(site, value, moment, is_doubted))
        return value

    def last_check(self) -> Site | None:
        """The read that led to an error; its message may have read some numbers too."""
        recent = [r for r in self.reads[-8:] if r.moment >= self.reads[-1].moment - 16]
        truths = [read for read in recent if isinstance(read.value, bool)]
        return (truths or recent)[-1].site if recent else None

    def listed(self) -> str:
        values = {str(read.site): read.value for read in self.reads}
        shown = [f"{site} = {value}" for site, value in values.items()]
        return ", ".join(shown[:5]) + (f", … ({len(shown)})" if len(shown) > 5 else "")


def with_guesses(run: Callable[[Guesses], Trace], known: dict[str, Any]) -> Trace:
    """`known` carries what one trace of a step has found out over to the next."""
    guesses, errors = Guesses(known.get("flipped", frozenset())), []
    while True:
        try:
            trace = run(guesses)
            break
        except Failure as error:
            errors.append(error)
            site = guesses.last_check()
            if guesses.limit and error.is_too_long:
                raise errors[-2] from None
            if not site or site in guesses.flipped or len(errors) > RETRIES:
                was_no_check = site in guesses.flipped and len(errors) == 2
                raise errors[0 if was_no_check else -1] from None
            is_endless = error.is_too_long or guesses.counts[site] > READS
            limit = RETRY_OPERATIONS if is_endless else None
            guesses = Guesses(guesses.flipped | {site}, limit=limit)
    doubted = {read.site for read in guesses.reads if read.is_doubted}
    if doubted - known.get("probed", set()):
        has_numbers = any(r.is_doubted and not isinstance(r.value, bool) for r in guesses.reads)
        for probe in PROBES[: 1 + has_numbers]:
            refuse_a_branch(run, trace, guesses.flipped, probe)
    known.update(flipped=guesses.flipped, probed=doubted | known.get("probed", set()))
    return trace


def refuse_a_branch(
    run: Callable[[Guesses], Trace], base: Trace, flipped: frozenset[Site], probe: Any
) -> None:
    pinned: frozenset[Site] = frozenset()
    for _ in range(RETRIES):
        guesses = Guesses(flipped, probe, pinned, limit=2 * len(base.operations) + 1000)
        try:
            moment = first_difference(base.operations, run(guesses).operations)
        except Failure as error:
            site = guesses.last_check()
            if error.is_check and site and site not in pinned:
                pinned |= {site}
                continue
            moment = guesses.reads[-1].moment
        if moment is None:
            return
        doubted = [r for r in guesses.reads if r.is_doubted and r.site not in pinned]
        earlier = [read for read in doubted if read.moment <= moment]
        raise BookError(needs_values("the step", (earlier or guesses.reads)[-1].site))


def first_difference(base: list[Operation], other: list[Operation]) -> int | None:
    """Counted in `other`. Work that only sums a tensor up, as for a message, is ignored."""

    def work(operations: list[Operation]) -> list[tuple[int, Any]]:
        return [
            (moment, (op.name, op.cost.flops, op.cost.bytes))
            for moment, op in enumerate(operations)
            if op.cost.kind not in ("view", "host", "transfer")
            and (op.cost.kind != "reduction" and op.cost.bytes > 32 or op.cost.is_gradient)
        ] + [(len(operations), None)]

    pairs = zip(work(base), work(other), strict=False)
    return next((moment for (_, ours), (moment, theirs) in pairs if ours != theirs), None)


def needs_values(place: str, site: Site | None) -> str:
    return (
        f"{place} needs the values in a tensor, and a trace has only its shape:{quoted(site)}\n"
        "Use torch.where or a mask in place of a branch or a selection, "
        "or fix the choice while you call explain."
    )


def quoted(site: Site | None) -> str:
    if not site:
        return ""
    return (
        f"\n  {site.file}, line {site.line}: {linecache.getline(site.file, site.line).strip()}"
    )
