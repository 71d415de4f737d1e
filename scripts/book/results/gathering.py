"""Draw every current record that the cache lacks, in processes of their own."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from book.console import print_message
from book.files import digest, read_cached, read_text
from book.measure.isolation import Isolated
from book.measure.machine import package_version
from book.project import PACKAGE, Project
from book.records.plausibility import impossible_as_shown
from book.records.published import PublishedRecords
from book.records.record import Record, refusal
from book.results.drawing import DrawingTask, draw_all
from book.results.drawn import SCALES, Drawing
from book.results.results import THIS_MACHINE, MachineResult, Results
from book.snippets.programs import whole_program
from book.snippets.snippet import Snippet

MOST_DRAWING_PROCESSES = 4


def draw_results(
    project: Project,
    snippets: Iterable[Snippet],
    own_machine: str,
    records: Mapping[str, Mapping[str, Record]],
) -> Results:
    """`records` is by machine, then by snippet; stale ones are dropped."""
    machines = sorted(records, key=lambda name: name != own_machine)
    outcomes = {}
    for snippet in snippets:
        found = {machine: records[machine].get(snippet.id) for machine in machines}
        outcomes[snippet.id] = (
            [MachineResult(snippet, m, r) for m, r in found.items() if r and r.is_of(snippet)]
            if snippet.needs_record
            else [MachineResult(snippet, None, None)]
        )
    add_drawings(project, [o for group in outcomes.values() for o in group if not o.skipped])
    return Results(own_machine, machines, outcomes)


def drawing_code(snippet: Snippet) -> str:
    """All the code that a snippet's drawings depend on."""
    code = whole_program(snippet)
    painters = [PACKAGE / f"results/{name}.py" for name in ("drawing", "drawn", "svg")]
    if "import explain" in code or "book.explain" in code:
        files = [PACKAGE / "explain.py", *PACKAGE.glob("predictor/**/*")]
        painters += sorted(path for path in files if path.suffix in (".py", ".json"))
    return digest(code, [read_text(path) for path in painters])


def add_drawings(project: Project, outcomes: Sequence[MachineResult]) -> None:
    matplotlib = package_version("matplotlib")
    drawn = {outcome.snippet for outcome in outcomes if outcome.snippet.kind != "listing"}
    code = {snippet: drawing_code(snippet) for snippet in drawn}
    wanted: list[tuple[MachineResult, DrawingTask]] = []
    for outcome in outcomes:
        data = outcome.record.data if outcome.record else {}
        if outcome.snippet in drawn:
            path = project.cache / "drawings" / digest(code[outcome.snippet], matplotlib, data)
            wanted.append((outcome, DrawingTask(outcome.snippet.id, data, path)))
        elif not isinstance(data.get("output"), str):
            outcome.failure = failure_message(project, outcome, "it holds no output")
    cached = {task.path: read_cached(task.path) for _, task in wanted}
    missing = {task.path: task for _, task in wanted if cached[task.path] is None}
    errors = draw_in_parallel(project, list(missing.values())) if missing else {}
    for outcome, task in wanted:
        if task.path in errors:
            outcome.failure = failure_message(project, outcome, errors[task.path])
        else:
            outcome.drawing = Drawing.from_cache(cached[task.path] or read_cached(task.path))
            if fault := impossible_value(outcome):
                outcome.failure = str(refusal(record_path(project, outcome), fault))


def impossible_value(outcome: MachineResult) -> str | None:
    if (
        outcome.record is None
        or outcome.machine == THIS_MACHINE
        or outcome.record.is_as_measured
    ):
        return None
    shown = []
    for name, value in outcome.values.items():
        if isinstance(value.number, float) and not value.modelled:
            if math.isnan(value.number):
                return f"gives no number for '{name}'"
            base_unit = value.unit[1:] if value.unit in SCALES else value.unit
            shown.append((value.in_base_units, base_unit))
    return impossible_as_shown(outcome.record.data, shown)


def draw_in_parallel(project: Project, tasks: list[DrawingTask]) -> dict[Path, str]:
    print_message(f"drawing {len(tasks)} results")
    count = min(os.cpu_count() or 1, MOST_DRAWING_PROCESSES, 1 + len(tasks) // 8)
    with ExitStack() as stack:
        shares = [tasks[first::count] for first in range(count)]
        jobs = [(partial(draw_all, project, share), 120 + 10 * len(share)) for share in shares]
        running = [stack.enter_context(Isolated("drawing", *job)) for job in jobs]
        return {path: error for process in running for path, error in process.result().items()}


def record_path(project: Project, outcome: MachineResult) -> Path:
    return PublishedRecords(project).path(str(outcome.machine), outcome.snippet.id)


def failure_message(project: Project, outcome: MachineResult, trace: str) -> str:
    """The traceback where the code must be at fault, and one line where the record may be."""
    record = outcome.record
    if record is None or outcome.machine == THIS_MACHINE or record.is_as_measured:
        source = "" if outcome.machine in (None, THIS_MACHINE) else f" for {outcome.machine}"
        return f"{outcome.snippet.id} could not be shown{source}:\n{trace.rstrip()}"
    errors = re.findall(r"^[\w.]+(?:Error|Exception)\b.*", trace, re.MULTILINE)
    cause = errors[-1] if errors else trace.strip().rpartition("\n")[2]
    file = re.escape(outcome.snippet.file_name)
    if lines := re.findall(rf'[/\\]{file}", line (\d+)', trace):
        cause += f", at line {lines[-1]} of {outcome.snippet.id}"
    return str(refusal(record_path(project, outcome), f"could not be shown ({cause})"))
