"""What a page calls a machine, and the hardware behind a record."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from book.pages.views.words import word
from book.records.record import Record
from book.results.results import THIS_MACHINE, MachineResult, Results


@dataclass(frozen=True)
class MachineNames:
    results: Results
    lang: str

    def name(self, machine: str | None) -> str:
        return word(self.lang, "this machine") if machine == THIS_MACHINE else str(machine)

    def is_on_host(self, outcome: MachineResult) -> bool:
        """Whether a machine that has a GPU measured this on its CPU."""
        on_cpu = outcome.record is not None and outcome.record.machine["device"] == "cpu"
        return on_cpu and outcome.machine in self.results.accelerators

    def source(self, outcome: MachineResult, in_sentence: bool = False) -> str:
        """Where it was measured. A CPU's result never goes under the name of a GPU."""
        if not self.is_on_host(outcome):
            return self.name(outcome.machine)
        machine = str(outcome.machine)
        device = self.results.accelerators[machine]
        as_its_maker_spells_it = re.search(re.escape(machine), device, re.IGNORECASE)
        name = device if machine == THIS_MACHINE else (as_its_maker_spells_it or [machine])[0]
        return word(self.lang, "the cpu of" if in_sentence else "cpu of", name)

    def hardware(self, record: Record) -> str:
        machine = record.machine
        cores = f", {word(self.lang, 'cores', machine['cores'])}"
        device = machine["device_name"] + (cores if machine["device"] == "cpu" else "")
        return f"{device} · torch {machine['torch']} · {record.date}"

    def behind(self, machine: str, outcomes: Iterable[MachineResult | None]) -> str:
        """One line on the machine, for those of the results that it measured. Empty if none."""
        own = [o for o in outcomes if o and o.machine == machine and not o.skipped]
        if not (records := [o.record for o in own if o.record]):
            return ""
        facts = [self.name(machine), self.hardware(most_telling(records))]
        if any(outcome.is_earlier for outcome in own):
            facts.append(word(self.lang, "some earlier"))
        return " · ".join(facts)

    def revision(self, outcome: MachineResult) -> list[str]:
        """A note if an earlier revision of the code measured it, else none."""
        date = outcome.record and outcome.record.date
        return [word(self.lang, "earlier", date)] if outcome.is_earlier else []


def most_telling(records: Iterable[Record]) -> Record:
    """The one to describe a machine by: its latest, and of its GPU if it has one."""
    return max(records, key=lambda record: (record.machine["device"] != "cpu", record.date))
