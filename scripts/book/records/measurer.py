"""Measure snippets on this machine, one at a time, reusing what is cached."""

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from book.console import print_message
from book.errors import BookError
from book.files import cache_errors, digest, read_cached, write_cached
from book.measure.data_sets import DataSets
from book.measure.execute import Run, execute
from book.measure.isolation import run_isolated
from book.measure.machine import Machine, this_machine
from book.measure.obstacles import (
    Circumstances,
    Obstacles,
    involves_the_compiler,
    kills_for_memory,
)
from book.measure.skips import needs
from book.project import Project
from book.records.migration import FORMAT
from book.records.record import Record, record_from
from book.snippets.hashing import snippet_hash
from book.snippets.snippet import Snippet

TIME_LIMIT = 600


@dataclass
class Measurer:
    """This machine, with its chosen device and its cache of records."""

    project: Project
    machine: Machine
    data_sets: DataSets
    obstacles: Obstacles
    counts: Counter[str] = field(default_factory=Counter)
    failed: list[str] = field(default_factory=list)

    def device_for(self, snippet: Snippet) -> str | None:
        devices = snippet.constant("DEVICES", None)
        if devices is None or self.machine.device.partition(":")[0] in devices:
            return self.machine.device
        return "cpu" if "cpu" in devices else None

    def _cache_path(self, snippet: Snippet) -> Path:
        data = self.data_sets.fingerprint if snippet.uses_data else None
        device = self.device_for(snippet) or self.machine.device
        facts = self.machine.describe(device)
        key = digest(FORMAT, self.machine.fingerprint, facts, device, data)
        return self.project.cache / "records" / snippet.id / key

    def cached(self, snippet: Snippet) -> Record | None:
        """The latest record from here, current or stale."""
        fields = read_cached(self._cache_path(snippet))
        return record_from(fields) if fields else None

    def reusable(self, snippet: Snippet) -> Record | None:
        """The cached record if it is current, but not a skip whose cause may have gone."""
        fields = read_cached(self._cache_path(snippet))
        if not fields or not (record := record_from(fields)).is_of(snippet):
            return None
        if record.skipped:
            then = Circumstances(**fields.get("circumstances", {"digest": ""}))
            if self.obstacles.circumstances(snippet, record.skipped).have_improved_on(then):
                return None
        return record

    def _run(self, snippet: Snippet, device: str) -> Run:
        environment = self.data_sets.environment | {"JAX_PLATFORMS": "cpu"}
        if device == "cpu":  # a listing picks its own device
            environment["CUDA_VISIBLE_DEVICES"] = ""
        job = partial(execute, self.project, snippet.id, snippet.kind, device)
        kills = kills_for_memory()
        try:
            run = run_isolated(
                snippet.id, job, snippet.constant("TIME_LIMIT", TIME_LIMIT), environment
            )
        except BookError as error:
            if kills_for_memory() > kills and "killed by" in str(error).lower():
                return Run(device, skipped=needs("memory", "CPU"))
            fault = involves_the_compiler(error) and self.obstacles.compile_fault(device)
            if not fault:
                raise
            return Run(device, skipped=fault)
        asks_for = run.skipped.arguments if run.skipped and run.skipped.code == "device" else ()
        return self._run(snippet, "cpu") if device != "cpu" and "CPU" in asks_for else run

    def measure(self, snippet: Snippet) -> Record:
        if device := self.device_for(snippet):
            run = self._run(snippet, device)
        else:
            reason = needs("device", *map(str.upper, snippet.constant("DEVICES", ())))
            run = Run(self.machine.device, skipped=reason)
        record = Record(
            snippet=snippet.id,
            version=snippet.version,
            hash=snippet_hash(snippet),
            date=datetime.date.today().isoformat(),
            machine=self.machine.describe(run.device),
            seconds=run.seconds,
            dataset=run.dataset,
            skipped=run.skipped,
            data=run.data,
        )
        fields = asdict(record)
        if run.skipped:
            fields["circumstances"] = asdict(self.obstacles.circumstances(snippet, run.skipped))
        write_cached(self._cache_path(snippet), fields)
        return record

    def records(
        self, snippets: Sequence[Snippet], fresh: bool, carry_on: bool = False
    ) -> Iterator[Record]:
        """Each record as soon as it is safe on disk. `carry_on` notes failures in `failed`."""
        if self.machine.device != "cpu":  # time on a GPU is short, and its host can wait
            snippets = sorted(snippets, key=lambda snippet: not snippet.may_use_gpu)
        with self._alone(), self._forgetting(snippets) if fresh else nullcontext():
            for number, snippet in enumerate(snippets, 1):
                progress = f"[{number:{len(str(len(snippets)))}}/{len(snippets)}] {snippet.id}:"
                try:
                    record = self.reusable(snippet)
                    state, detail = "reused", ""
                    if record is None:
                        record = self.measure(snippet)
                        state = "measured"
                        detail = f" on {record.machine['device']} in {record.seconds:.1f} s"
                except BookError as error:
                    if not carry_on:
                        raise
                    print_message(f"{progress} FAILED\n{error}")
                    self.failed.append(snippet.id)
                    continue
                if record.skipped:
                    state, detail = "skipped", f" ({record.skipped.text})"
                self.counts[state] += 1
                print_message(f"{progress} {state}{detail}")
                yield record

    @contextmanager
    def _forgetting(self, snippets: Sequence[Snippet]) -> Iterator[None]:
        """All at the start, so that a resumed run cannot mix old records with new ones."""
        for path in map(self._cache_path, snippets):
            with cache_errors(path):
                path.unlink(missing_ok=True)
        try:
            yield
        except KeyboardInterrupt as interruption:
            interruption.add_note("run it again without --fresh to resume")
            raise

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Two builds that measured at once would spoil each other's timings."""
        with cache_errors(self.project.cache):
            self.project.cache.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.project.cache / "measuring.lock")
            try:
                lock.acquire(timeout=0)
            except Timeout:
                print_message("waiting for another build to finish measuring")
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def summary(self) -> str:
        return ", ".join(f"{self.counts[s]} {s}" for s in ("measured", "reused", "skipped"))


def make_measurer(project: Project, device: str) -> Measurer:
    return Measurer(
        project, this_machine(project, device), DataSets(project), Obstacles(project)
    )
