"""`book measure` and `book status`, which need only torch, numpy and matplotlib."""

from collections.abc import Sequence

from book.console import print_message
from book.errors import BookError
from book.project import Project
from book.records.hardware import Hardware
from book.records.measurer import make_measurer
from book.records.published import Folder, PublishedRecords, check_machine_name
from book.results.gathering import draw_results
from book.results.results import THIS_MACHINE, Results
from book.snippets.index import SnippetIndex, index_snippets
from book.snippets.snippet import Snippet

STATES = ("current", "earlier", "stale", "missing", "skipped")


def measure(
    project: Project, ids: Sequence[str], device: str, fresh: bool, save: str | None
) -> None:
    if save is not None:
        check_machine_name(save)
        if project.is_installed_copy:
            raise BookError("--save publishes into a checkout of the book: run it inside one")
    index, measurer = index_snippets(project), make_measurer(project, device)
    published, facts = PublishedRecords(project), measurer.machine.facts
    if save is not None:
        published.check_owner(save, facts)
    snippets = []
    for name in expand_topics(index, ids):
        try:
            snippets.append(index[name])
        except BookError as error:
            if ids:
                raise
            print_message(f"{name}: FAILED\n{error}")
            measurer.failed.append(name)
    records, gpu = {}, Hardware.of(facts).gpu
    measurable = [snippet for snippet in snippets if snippet.needs_record]
    for record in measurer.records(measurable, fresh, carry_on=True):
        records[record.snippet], snippet = record, index[record.snippet]
        if save is not None:  # one at a time, so that a visit cut short has published its part
            drawn = draw_results(project, [snippet], THIS_MACHINE, {THIS_MACHINE: records})
            if not drawn.failures and (reason := published.save(save, record, snippet, gpu)):
                print_message(f"kept the published record of {snippet.id}: {reason}")
    results = draw_results(project, snippets, THIS_MACHINE, {THIS_MACHINE: records})
    for outcome in results.failures:
        print_message(str(outcome.failure))
        measurer.failed.append(outcome.snippet.id)
    if save is not None:
        print_message(f"records: {published.folder / save}")
    print_message(closing_summary(measurer.summary(), results))
    if measurer.failed:
        raise BookError(f"{len(measurer.failed)} failed: {', '.join(measurer.failed)}")


def expand_topics(index: SnippetIndex, ids: Sequence[str]) -> list[str]:
    """No id means every snippet, and a topic means each of its snippets."""
    names = []
    for name in (
        name.removeprefix("snippets/").removesuffix(".py").rstrip("/") for name in ids
    ):
        names += [other for other in index.ids if other.startswith(f"{name}/")] or [name]
    return list(dict.fromkeys(names)) or index.ids


def closing_summary(counts: str, results: Results) -> str:
    failed = results.failed_claims(results.own_machine)
    return "\n  ".join([f"{counts}; {len(failed)} claims failed", *failed])


def status(project: Project, device: str) -> None:
    index, measurer = index_snippets(project), make_measurer(project, device)
    snippets = [index[name] for name in index.ids if index[name].needs_record]
    local = {s.id: record for s in snippets if (record := measurer.cached(s))}
    survey = PublishedRecords(project).survey(snippets)
    # A build measures an edited snippet again, so this machine has no earlier results.
    current = {name: record for name, record in local.items() if record.is_of(index[name])}
    results = draw_results(
        project, snippets, THIS_MACHINE, {THIS_MACHINE: current} | survey.records
    )
    for machine, folder in ({THIS_MACHINE: Folder(local)} | survey.folders).items():
        states = states_of(snippets, machine, folder, results)
        title = (
            f"this machine ({measurer.machine.device})" if machine == THIS_MACHINE else machine
        )
        print_message(
            f"{title}: " + ", ".join(f"{len(names)} {state}" for state, names in states.items())
        )
        if machine in results.accelerators:
            on_host = sum(r.machine["device"] == "cpu" for r in results.records[machine])
            on_gpu = len(results.records[machine]) - on_host
            print_message(f"  {on_gpu} ran on the GPU, and {on_host} on its host's CPU")
        for state, names in states.items():
            if state != "current" and (folder.records or folder.faults):
                for name in names:
                    print_message(f"  {state}: {name}")
    if faults := survey.faults + [str(outcome.failure) for outcome in results.failures]:
        raise BookError("\n".join(faults))


def states_of(
    snippets: Sequence[Snippet], machine: str, folder: Folder, results: Results
) -> dict[str, list[str]]:
    states: dict[str, list[str]] = {state: [] for state in STATES}
    for snippet in snippets:
        outcome = results.on(snippet.id, machine)
        if snippet.id in folder.faults or (outcome and outcome.failure):
            states.setdefault("bad", []).append(snippet.id)
        elif outcome is None:
            states["stale" if snippet.id in folder.records else "missing"].append(snippet.id)
        elif outcome.skipped:
            states["skipped"].append(f"{snippet.id} ({outcome.skipped.text})")
        else:
            states["earlier" if outcome.is_earlier else "current"].append(snippet.id)
    if folder.removed:
        states["of removed snippets"] = folder.removed
    return states | {"claims failed": results.failed_claims(machine)}
