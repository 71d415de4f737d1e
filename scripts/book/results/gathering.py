"""Draw every record that the cache lacks, in processes of their own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from book.console import print_message
from book.files import digest, read_cached, read_text
from book.measure.isolation import Isolated
from book.measure.machine import package_version
from book.measure.surroundings import temporary_folder
from book.project import PACKAGE, Project
from book.records.published import PublishedRecords
from book.records.record import Record
from book.results.drawing import DrawingTask, draw_all
from book.results.drawn import Drawing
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
    """`records` is by machine, then by snippet; stale ones are dropped.

    Stale is of another version, or of an earlier revision that today's code cannot draw.
    """
    machines = sorted(records, key=lambda name: name != own_machine)
    outcomes = {}
    for snippet in snippets:
        found = {m: records[m][snippet.id] for m in machines if snippet.id in records[m]}
        outcomes[snippet.id] = (
            [
                MachineResult(snippet, m, r)
                for m, r in found.items()
                if r.version == snippet.version
            ]
            if snippet.needs_record
            else [MachineResult(snippet, None, None)]
        )
    add_drawings(project, [o for group in outcomes.values() for o in group if not o.skipped])
    for group in outcomes.values():
        group[:] = [o for o in group if not (o.failure and o.is_earlier)]
    return Results(own_machine, machines, outcomes)


def drawing_code(snippet: Snippet) -> str:
    """All the code that a snippet's drawings depend on."""
    code = whole_program(snippet)
    painters = [PACKAGE / f"results/{name}.py" for name in ("drawing", "drawn", "svg")]
    explains = "import explain" in code or "book.explain" in code or "book.predictor" in code
    return digest(code, [read_text(path) for path in painters], explains and predictor_key())


@cache
def predictor_key() -> str:
    """Of what `import book` offers a snippet or a notebook: `explain`."""
    files = [PACKAGE / "explain.py", *sorted(PACKAGE.glob("predictor/**/*"))]
    return digest([read_text(path) for path in files if path.suffix in (".py", ".json")])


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
    missing = {
        task.path: task
        for outcome, task in wanted
        # An error that would stop the build is tried again: its cause may lie in the machine.
        if not cached[task.path] or ("error" in cached[task.path] and not outcome.is_earlier)
    }
    if missing:
        draw_in_parallel(project, list(missing.values()))
        cached |= {path: read_cached(path) for path in missing}
    for outcome, task in wanted:
        if error := cached[task.path].get("error"):
            outcome.failure = failure_message(project, outcome, error)
        else:
            outcome.drawing = Drawing.from_cache(cached[task.path])


def draw_in_parallel(project: Project, tasks: list[DrawingTask]) -> None:
    if len(tasks) > 1:
        print_message(f"drawing {len(tasks)} results")
    count = min(os.cpu_count() or 1, MOST_DRAWING_PROCESSES, 1 + len(tasks) // 8)
    tasks = sorted(tasks, key=lambda task: bool(task.data))  # one that computes may be long
    with TemporaryDirectory(dir=temporary_folder()) as claims, ExitStack() as stack:
        job, limit = partial(draw_all, project, tasks, Path(claims)), 120 + 10 * len(tasks)
        running = [stack.enter_context(Isolated("drawing", job, limit)) for _ in range(count)]
        for process in running:
            process.result()


def failure_message(project: Project, outcome: MachineResult, trace: str) -> str:
    source = ""
    if outcome.machine not in (None, THIS_MACHINE):
        path = PublishedRecords(project).path(str(outcome.machine), outcome.snippet.id)
        source = f" from {path}"
    return f"{outcome.snippet.id} could not be shown{source}:\n{trace.rstrip()}"
