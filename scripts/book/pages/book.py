"""Both editions, read and then expanded into what the site is made from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from book.errors import BookError
from book.files import write_file
from book.garbage import no_full_collections
from book.pages.expansion import DirectiveExpander
from book.pages.labs.links import notebook_path
from book.pages.labs.notebooks import Notebook
from book.pages.labs.page import lab_markdown
from book.pages.notebooks.download import Download
from book.pages.notebooks.page import notebook_markdown
from book.pages.notebooks.running import execution_of
from book.pages.source.files import file_slips, files_in, is_page
from book.pages.source.page import Page, page_names
from book.pages.source.slips import slips_in
from book.pages.views.machine_view import SiteFiles, short_program_path, whole_program_path
from book.pages.views.page_view import PageView
from book.project import LANGUAGES, Project
from book.results.results import Results
from book.snippets.index import SnippetIndex
from book.snippets.programs import short_entries, short_program, whole_program
from book.snippets.snippet import Snippet

Pages = dict[str, dict[str, Page]]  # by language, then by name


@dataclass(frozen=True)
class Expansion:
    text: str  # plain Markdown
    files: SiteFiles  # that it links to
    slips: list[str]


@dataclass(frozen=True)
class ExpandedBook:
    index: SnippetIndex
    pages: Pages
    results: Results
    expansions: dict[Page, Expansion]
    slips: list[str]  # each names a page and a line
    is_preview: bool

    @property
    def project(self) -> Project:
        return self.index.project

    @property
    def files(self) -> SiteFiles:
        programs = [program_files(self.index[name]) for name in self.results.outcomes]
        groups = [*programs, *(expansion.files for expansion in self.expansions.values())]
        return {path: content for group in groups for path, content in group.items()}


def read_pages(project: Project, only: tuple[str, ...]) -> tuple[Pages, list[str]]:
    """Both editions, and the slips that can be seen in their source."""
    slips = list(file_slips(project, only))
    try:
        names = page_names(project, only)
    except BookError as error:
        raise slips_error([*slips, str(error)]) from None
    pages = {lang: {n: Page.read(project, lang, n) for n in names} for lang in LANGUAGES}
    return pages, slips + [slip for page in every_page(pages) for slip in slips_in(page)]


def every_page(pages: Pages) -> list[Page]:
    return [page for edition in pages.values() for page in edition.values()]


def slips_error(slips: Iterable[str]) -> BookError:
    """One message a place, in reading order: later steps stumble on the same slip."""
    first = {slip.partition(": ")[0]: slip for slip in reversed(list(slips))}
    places = sorted(first, key=lambda place: re.sub(r"\d+$", lambda n: n[0].zfill(9), place))
    count = [f"{len(places)} slips"] if len(places) > 1 else []
    return BookError("\n".join([*count, *(first[place] for place in places)]))


@lru_cache(maxsize=4096)
def program_files(snippet: Snippet) -> SiteFiles:
    languages = ["en"] if snippet.kind == "listing" else LANGUAGES
    files: SiteFiles = {
        whole_program_path(snippet, lang): whole_program(snippet, lang) for lang in languages
    }
    if "main" in short_entries(snippet):
        files[short_program_path(snippet)] = short_program(snippet)
    return files


def expand_page(page: Page, index: SnippetIndex, results: Results) -> Expansion:
    files: SiteFiles = {}
    expander, text = DirectiveExpander(PageView(page, index, results, files)), ""
    unshown = DirectiveExpander(PageView(page, index, results, {}))
    with page.noting_slips(1, expander.slips):
        if page.notebook and not page.slips:
            execution = execution_of(index.project, page, page.notebook)
            text = notebook_markdown(expander, page.notebook, execution)
            files[notebook_path(page)] = Download(unshown, page.notebook, execution).to_json()
        elif page.is_lab:
            text = lab_markdown(expander)
            files[notebook_path(page)] = Notebook(unshown).to_json()
        else:
            text = expander.markdown()
    return Expansion(text or page.source, files, expander.slips)


def expand_pages(
    pages: Pages, index: SnippetIndex, results: Results, earlier: ExpandedBook | None
) -> dict[Page, Expansion]:
    """An earlier book's expansion is kept if nothing that it was made from has changed."""

    def kept(page: Page) -> Expansion | None:
        if earlier is None or earlier.results is not results:
            return None
        reads_other_pages = any(d.verb in ("lab", "machines") for d in page.directives())
        if reads_other_pages and (
            earlier.is_preview or earlier.pages[page.lang] != pages[page.lang]
        ):
            return None
        if page.name == "workshop/index.md" and any(  # its downloads hold every stage
            other.name.startswith("workshop/") and other not in earlier.expansions
            for other in pages[page.lang].values()
        ):
            return None
        return earlier.expansions.get(page)

    with no_full_collections():
        return {p: kept(p) or expand_page(p, index, results) for p in every_page(pages)}


def stage_edition(book: ExpandedBook, lang: str, folder: Path) -> list[str]:
    """Write one language as plain Markdown, with its assets. Returns the files' names."""
    files: SiteFiles = {n: book.expansions[page].text for n, page in book.pages[lang].items()}
    for source, prefix in [
        (book.project.docs / "assets", "assets/"),
        (book.project.docs / lang, ""),
    ]:
        for name in files_in(source):
            if not is_page(name) and not name.startswith("overrides/"):
                files[prefix + name] = (source / name).read_bytes()
    for name, content in files.items():
        write_file(folder / name, content)
    return list(files)
