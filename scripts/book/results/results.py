"""Every machine's results, and which of them a page quotes."""

from dataclasses import dataclass, field
from functools import cached_property

from book.errors import BookError
from book.measure.skips import SkipReason
from book.records.record import Record
from book.results.drawn import Drawing, Quantity
from book.snippets.snippet import Snippet

THIS_MACHINE = "_build"  # no published machine can have this name


@dataclass
class MachineResult:
    """One snippet on one machine. A model has no machine and no record."""

    snippet: Snippet
    machine: str | None
    record: Record | None
    drawing: Drawing = field(default_factory=Drawing)
    failure: str | None = None  # why it could not be drawn

    @property
    def skipped(self) -> SkipReason | None:
        return self.record.skipped if self.record else None

    @property
    def is_earlier(self) -> bool:
        """Whether an earlier revision of the snippet measured it."""
        return self.record is not None and not self.record.is_of(self.snippet)

    @property
    def values(self) -> dict[str, Quantity]:
        return self.drawing.values

    @property
    def kind(self) -> str:
        """A record may hold nothing but predictions, such as a count on fake tensors."""
        predicts = self.values and all(value.modelled for value in self.values.values())
        return "measured" if self.record and not predicts else "modelled"

    @property
    def claims(self) -> dict[str, bool | None]:
        return self.drawing.claims


@dataclass(frozen=True)
class Results:
    own_machine: str
    machines: list[str]  # the build's own first
    outcomes: dict[str, list[MachineResult]]  # by snippet, in the order of the machines
    fit_tables: dict[str, str] = field(default_factory=dict)  # JSON, by model

    def on(self, snippet_id: str, machine: str) -> MachineResult | None:
        return next(
            (o for o in self.outcomes[snippet_id] if o.machine in (machine, None)), None
        )

    def available(self, snippet_id: str) -> list[MachineResult]:
        """Those with something to show: the build's machine first, then the reference."""
        return [outcome for outcome in self.outcomes[snippet_id] if not outcome.skipped]

    def preferring(self, snippet_id: str, machine: str | None) -> list[MachineResult]:
        """Those available, with this machine's moved to the front."""
        return sorted(self.available(snippet_id), key=lambda o: o.machine != machine)

    def quoted(self, snippet_id: str, machine: str | None = None) -> MachineResult | None:
        return next(iter(self.preferring(snippet_id, machine)), None)

    @cached_property
    def records(self) -> dict[str, list[Record]]:
        """Of each machine that has measured something, in the order of the machines."""
        found: dict[str, list[Record]] = {machine: [] for machine in self.machines}
        for snippet_id in self.outcomes:
            for outcome in self.available(snippet_id):
                if outcome.machine and outcome.record:
                    found[outcome.machine].append(outcome.record)
        return {machine: records for machine, records in found.items() if records}

    @cached_property
    def accelerators(self) -> dict[str, str]:
        """The device's name, for each machine that has more than a CPU."""
        return {
            machine: record.machine["device_name"]
            for machine, records in self.records.items()
            for record in records
            if record.machine["device"] != "cpu"
        }

    @property
    def choices(self) -> list[str]:
        """The machines that a reader may choose between, the build's own first."""
        return list(dict.fromkeys([self.own_machine, *self.records]))

    def failed_claims(self, machine: str) -> list[str]:
        outcomes = filter(None, (self.on(snippet_id, machine) for snippet_id in self.outcomes))
        return [
            f"{o.snippet.id} {name}"
            for o in outcomes
            for name, held in o.claims.items()
            if held is False
        ]

    @property
    def failures(self) -> list[MachineResult]:
        return [o for group in self.outcomes.values() for o in group if o.failure]

    def check(self) -> "Results":
        if self.failures:
            raise BookError("\n".join(str(outcome.failure) for outcome in self.failures))
        return self
