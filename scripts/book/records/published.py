"""The records under snippets/records/, a folder a machine."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from book.errors import BookError
from book.files import write_atomically
from book.project import REFERENCE_MACHINE, Project
from book.records.hardware import Hardware, commonest, hardware_of, torch_release
from book.records.record import BadRecord, NewerRecord, Record, read_record
from book.snippets.snippet import Snippet

RecordsByMachine = dict[str, dict[str, Record]]  # then by snippet


def check_machine_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9]([\w.-]{0,38}[A-Za-z0-9])?", name, re.ASCII):
        raise BookError(
            f"'{name}' is not a machine name: use up to 40 letters, digits, '.', '_' and '-', "
            "with a letter or digit at each end"
        )
    return name


@dataclass
class Folder:
    """One machine's records, and why each of the rest was refused. Both by snippet."""

    records: dict[str, Record] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    hardware: Hardware | None = None
    removed: list[str] = field(default_factory=list)  # records whose snippet is gone


@dataclass
class Survey:
    folders: dict[str, Folder] = field(default_factory=dict)  # by machine
    misplaced: list[str] = field(default_factory=list)

    @property
    def records(self) -> RecordsByMachine:
        return {machine: folder.records for machine, folder in self.folders.items()}

    @property
    def faults(self) -> list[str]:
        return self.misplaced + [
            f for each in self.folders.values() for f in each.faults.values()
        ]


class PublishedRecords:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.folder = project.records

    def machines(self) -> list[str]:
        names = [path.name for path in self.folder.glob("[!.]*") if json_files(path)]
        return sorted(names, key=lambda name: (name != REFERENCE_MACHINE, name))

    def path(self, machine: str, snippet_id: str) -> Path:
        path = self.folder / check_machine_name(machine) / f"{snippet_id}.json"
        for folder in (path.parent.parent, path.parent):
            if folder.is_symlink() and not folder.resolve().is_relative_to(
                self.folder.resolve()
            ):
                raise BookError(f"{folder} is a link that leaves {self.folder}: remove it")
        return path

    def read(self, machine: str, snippet_id: str) -> Record | None:
        path = self.path(machine, snippet_id)
        return read_record(path, snippet_id) if path.exists() else None

    def read_all(self, snippets: Sequence[Snippet]) -> RecordsByMachine:
        survey = self.survey(snippets)
        if survey.faults:
            raise BookError("\n".join(survey.faults))
        return survey.records

    def survey(self, snippets: Sequence[Snippet]) -> Survey:
        """Those snippets' sound records, and every fault, without stopping at the first."""
        wanted = [snippet.id for snippet in snippets if snippet.needs_record]
        survey = Survey(misplaced=self._misplaced())
        for machine in self.machines():
            try:
                self._check_spelling(machine, earlier=list(survey.folders))
                whole = self.read_folder(machine)
            except BookError as error:
                survey.misplaced.append(f"{self.folder / machine}: {error}")
                continue
            survey.folders[machine] = Folder(
                {name: whole.records[name] for name in wanted if name in whole.records},
                {name: whole.faults[name] for name in wanted if name in whole.faults},
                whole.hardware,
                [n for n in whole.records if not (self.project.snippets / f"{n}.py").exists()],
            )
        return survey

    def read_folder(self, machine: str) -> Folder:
        """All of it: the folder belongs to the hardware that most of its records name."""
        folder = Folder()
        for path in sorted(
            (self.folder / check_machine_name(machine)).glob("[!.]*/[!.]*.json")
        ):
            name = f"{path.parent.name}/{path.stem}"
            try:
                folder.records[name] = read_record(self.path(machine, name), name)
            except BadRecord as error:
                folder.faults[name] = str(error)
        hardware = hardware_of({name: r.machine for name, r in folder.records.items()})
        folder.hardware = owner = commonest(hardware) if hardware else None
        for name, found in hardware.items():
            if owner and found.identity != owner.identity:
                del folder.records[name]
                folder.faults[name] = (
                    f"the record {self.path(machine, name)} is from {found}, but {machine} is "
                    f"{owner}: one folder is one machine, so move it to a folder of its own"
                )
        return folder

    def _misplaced(self) -> list[str]:
        """A record in its right place whose snippet is gone is no fault."""
        faults = []
        for path in json_files(self.folder):
            parts = path.relative_to(self.folder).parts
            place = f"{path.parent.name}/{path.stem}"
            is_well_formed = len(parts) == 3 and path.suffix == ".json"
            if is_well_formed and (self.project.snippets / f"{place}.py").exists():
                continue
            snippet_id = snippet_named_in(path)
            if snippet_id is None:
                faults.append(f"{path} is not a record: move it out of {self.folder}")
            elif not is_well_formed or snippet_id != place:
                names_machine = len(parts) > 1 and not snippet_id.startswith(f"{parts[0]}/")
                right = (
                    self.folder
                    / (parts[0] if names_machine else "MACHINE")
                    / f"{snippet_id}.json"
                )
                faults.append(f"the record {path} is out of place: it belongs at {right}")
        return faults

    def _check_spelling(self, machine: str, earlier: Sequence[str]) -> None:
        for other in earlier:
            if other != machine and other.lower() == machine.lower():
                raise BookError(
                    f"'{machine}' and '{other}' are one folder on Windows and macOS: "
                    "use one spelling, or another name"
                )

    def check_owner(self, machine: str, facts: Mapping[str, Any]) -> None:
        """Refuse to save what `facts` describes into another machine's folder."""
        self._check_spelling(machine, earlier=self.machines())
        folder, mine = self.read_folder(machine), Hardware.of(facts)
        if (owner := folder.hardware) is None:
            return
        releases = sorted({torch_release(r.machine) for r in folder.records.values()})
        seen_as = mine if owner.gpu else mine.host
        if seen_as.identity != owner.identity or torch_release(facts) not in releases:
            raise BookError(
                f"{self.folder / machine} belongs to {owner}, torch {' and '.join(releases)}; "
                f"this run is on {mine}, torch {torch_release(facts)}. Nothing was saved: "
                "choose another name, or delete the whole folder to measure it all again here"
            )

    def save(
        self, machine: str, record: Record, snippet: Snippet, gpu: str | None = None
    ) -> str | None:
        """Publish, unless that would lose a better record; then say why it was kept."""
        try:
            old = self.read(machine, record.snippet)
        except NewerRecord:
            return "it is from a newer release of the book"
        except BadRecord:
            old = None
        if old and not old.skipped:
            if record.skipped:
                return "this run skipped it"
            if record.on_sample and not old.on_sample:
                return "it is on the full data and this run is on the sample"
            if old.machine["device"] != record.machine["device"] and old.is_of(snippet):
                return f"it is from a {old.machine['device']} device and this run is not"
        if gpu and record.machine["device"] == "cpu":
            record = replace(record, machine=record.machine | {"gpu": gpu})
        write_atomically(self.path(machine, record.snippet), record.to_json())
        return None


def json_files(folder: Path) -> list[Path]:
    """Without the hidden ones that editors and archivers leave."""
    found = folder.rglob("*.[jJ][sS][oO][nN]") if folder.is_dir() else ()
    depth = len(folder.parts)
    return sorted(p for p in found if not any(part[0] == "." for part in p.parts[depth:]))


def snippet_named_in(path: Path) -> str | None:
    try:
        return str(json.loads(path.read_bytes())["snippet"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
