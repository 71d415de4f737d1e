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


def most_telling(records: Iterable[Record]) -> Record:
    """The one to describe a machine by: its latest, and of its GPU if it has one."""
    return max(records, key=lambda record: (record.machine["device"] != "cpu", record.date))
