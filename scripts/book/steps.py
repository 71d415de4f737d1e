"""The one place that puts the steps in order: read, measure, draw, expand, build."""

from dataclasses import dataclass, replace
from pathlib import Path

from book.commands import STATES, closing_summary, states_of
from book.console import print_message
from book.errors import unknown
from book.files import digest
from book.pages.book import ExpandedBook, Pages, every_page, expand_pages, read_pages
from book.pages.expansion import snippets_used
from book.pages.labs.links import repository
from book.pages.notebooks.running import run_notebooks
from book.pages.workshop.runtime import pyodide_key
from book.project import Project
from book.records.measurer import make_measurer
from book.records.published import Folder, PublishedRecords, RecordsByMachine
from book.results.gathering import draw_results
from book.results.results import THIS_MACHINE, Results
from book.site.building import build_site, check_replaceable, load_settings
from book.site.reuse import contents_key, remember_site, settings_key, unchanged_site
from book.site.serving import serve_site
from book.snippets.index import SnippetIndex, index_snippets
from book.snippets.snippet import Snippet
from book.will_it_fit.gathering import current_tables


@dataclass(frozen=True)
class BuildOptions:
    device: str = "auto"
    machine: str | None = None
    fresh: bool = False
    only: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """What the first step gives."""

    index: SnippetIndex
    pages: Pages
    snippets: list[Snippet]  # those to measure and draw
    slips: list[str]


def build(project: Project, options: BuildOptions, out: Path) -> None:
    check_replaceable(out := out.resolve())
    reading, records, counts = read_and_measure(project, options)
    key = site_key(project, options, records)
    if options.fresh or not key or (summary := unchanged_site(project, out, key)) is None:
        book, summary = draw_and_expand(reading, records, options)
        build_site(book, out)
        if key and key == site_key(project, options, records):  # nothing was edited meanwhile
            remember_site(project, out, key, summary)
    print_message(f"{counts}{summary}\nsite: {out}")


def prepare_book(project: Project, options: BuildOptions) -> tuple[ExpandedBook, str]:
    """Every step before the site, and a summary for the console."""
    reading, records, counts = read_and_measure(project, options)
    book, summary = draw_and_expand(reading, records, options)
    return book, counts + summary


def serve(project: Project, options: BuildOptions, port: int) -> None:
    """After an edit to a page alone, the results stand, and so do the other pages."""
    earlier: dict[str, ExpandedBook] = {}

    def prepare() -> ExpandedBook:
        key = contents_key(project.snippets, "*/*.py", "records/**/*")
        book = earlier.pop(key, None)
        earlier.clear()
        reading = book and read(book.index, options)
        if book and reading and {s.id for s in reading.snippets} <= set(book.results.outcomes):
            earlier[key] = expand(reading, book.results, options, book)
            return earlier[key]
        book, summary = prepare_book(project, options)
        print_message(summary)
        if not book.slips:  # with one, nothing may have been measured
            earlier[key] = book
        return book

    serve_site(project, prepare, port)


def read(index: SnippetIndex, options: BuildOptions) -> Reading:
    pages, slips = read_pages(index.project, options.only)
    used = {name for page in every_page(pages) for name in snippets_used(page, index, slips)}
    snippets = [index[name] for name in (sorted(used) if options.only else index.ids)]
    return Reading(index, pages, snippets, slips)


def read_and_measure(
    project: Project, options: BuildOptions
) -> tuple[Reading, RecordsByMachine, str]:
    reading = read(index_snippets(project), options)
    measurable = [snippet for snippet in reading.snippets if snippet.needs_record]
    records = PublishedRecords(project).read_all(measurable)
    if options.machine is None and reading.slips:  # this build will fail: measure nothing
        return reading, records | {THIS_MACHINE: {}}, ""
    if options.machine is None:
        measurer = make_measurer(project, options.device)
        own = {r.snippet: r for r in measurer.records(measurable, options.fresh)}
        return reading, records | {THIS_MACHINE: own}, measurer.summary()
    if options.machine not in records:
        raise unknown("machine", options.machine, records)
    return reading, records, "0 measured"


def draw_and_expand(
    reading: Reading, records: RecordsByMachine, options: BuildOptions
) -> tuple[ExpandedBook, str]:
    own = options.machine or THIS_MACHINE
    results = draw_results(reading.index.project, reading.snippets, own, records).check()
    if any(d.verb == "fit" for page in every_page(reading.pages) for d in page.directives()):
        tables = current_tables(reading.index.project, may_trace=not options.machine)
        results = replace(results, fit_tables=tables)
    counts = ""
    if options.machine:
        measurable = [snippet for snippet in reading.snippets if snippet.needs_record]
        states = states_of(measurable, own, Folder(records[own]), results)
        current, earlier, stale, missing, skipped = (len(states[state]) for state in STATES)
        counts = (
            f", {current + earlier} reused from {own} ({earlier} earlier), "
            f"{skipped} skipped, {stale + missing} stale or missing"
        )
    return expand(reading, results, options), closing_summary(counts, results)


def expand(
    reading: Reading,
    results: Results,
    options: BuildOptions,
    earlier: ExpandedBook | None = None,
) -> ExpandedBook:
    run_notebooks(reading.index.project, every_page(reading.pages), options.fresh)
    expansions = expand_pages(reading.pages, reading.index, results, earlier)
    slips = [*reading.slips, *(slip for e in expansions.values() for slip in e.slips)]
    return ExpandedBook(
        reading.index, reading.pages, results, expansions, slips, bool(options.only)
    )


def site_key(project: Project, options: BuildOptions, records: RecordsByMachine) -> str | None:
    """Of everything that the site is made from, if that can be known."""
    settings = settings_key(load_settings(project, project.cache / "unused"))
    sources = contents_key(project.root, "docs/**/*", "snippets/*/*.py")
    texts = {
        machine: [r.to_json() for r in found.values()] for machine, found in records.items()
    }
    return settings and digest(
        settings, sources, texts, options.machine, options.only, repository(), pyodide_key()
    )
