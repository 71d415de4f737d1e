"""Expand a page's directives into Markdown."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import PurePosixPath

from book.errors import BookError, unknown
from book.pages.calculators.fit import fit
from book.pages.calculators.forms import calculator, snippets_of_calculator
from book.pages.labs.links import download_button, lab_links
from book.pages.source.files import page_name
from book.pages.source.page import (
    PAGE_LINK,
    Directive,
    Fence,
    Page,
    Text,
    is_lab,
    page_names,
    replace_directives,
)
from book.pages.source.plain_markdown import plain_markdown
from book.pages.views import machine_tables
from book.pages.views.machine_view import short_program_path
from book.pages.views.markup import escape, fence, html_block, keep_numbers_together, tag
from book.pages.views.page_view import PageView
from book.pages.views.printed import printed_by
from book.pages.views.quiz import quiz_markdown
from book.pages.workshop.blocks import WorkshopBlocks
from book.pages.workshop.stages import WORKSHOP_VERBS, snippets_of_workshop
from book.snippets.excerpts import Excerpt
from book.snippets.index import SnippetIndex
from book.snippets.programs import short_program
from book.snippets.snippet import Snippet


def read_lab(index: SnippetIndex, lang: str, name: str) -> Page:
    if not (index.project.docs / lang / "labs" / f"{name}.md").is_file():
        labs = [PurePosixPath(page).stem for page in page_names(index.project) if is_lab(page)]
        raise unknown("lab", name, labs)
    return Page.read(index.project, lang, f"labs/{name}.md")


def snippets_used(page: Page, index: SnippetIndex, slips: list[str]) -> set[str]:
    """Those whose results the page needs. A bad id is noted before any measuring."""
    used: set[str] = set()
    for directive in page.directives():
        with page.noting_slips(directive.line, slips):
            used.update(snippets_of(directive, page, index))
    return used


def snippets_of(directive: Directive, page: Page, index: SnippetIndex) -> Iterable[str]:
    verb, (first, *names) = directive.verb, directive.arguments
    if verb == "lab":
        if page.is_lab:
            raise BookError("a lab gets its own links by itself: remove this directive")
        return snippets_used(read_lab(index, page.lang, first), index, [])
    if verb == "calculator":
        return snippets_of_calculator(first)
    if verb == "fit":
        return []
    if verb == "machines":
        return machine_tables.snippets_of_machines(index, first)
    if verb in WORKSHOP_VERBS:
        return snippets_of_workshop(directive, page, index.project)
    snippet = index[first]
    if verb == "code":
        quoted_code(snippet, names)
    elif verb == "short":
        short_program(snippet, *names)
    elif snippet.kind == "helper" or (snippet.kind == "listing") != (verb == "listing"):
        raise BookError(f"{first} is of the kind '{snippet.kind}', which '{verb}' cannot show")
    else:
        return [first]
    return []


def quoted_code(snippet: Snippet, names: list[str]) -> Excerpt:
    """A name may be the snippet's own, or of a file that it imports."""
    homes = {
        name: s.module for file in snippet.files for s in file.statements for name in s.binds
    }
    for name in names:
        if name not in homes:
            raise unknown(f"name in {snippet.id}", name, homes)
    wanted = [snippet.index[homes[name]].excerpt([name]) for name in names]
    statements = {statement for excerpt in wanted for statement in excerpt.statements}
    return Excerpt(
        frozenset(item for excerpt in wanted for item in excerpt.imports),
        tuple(s for file in snippet.files for s in file.statements if s in statements),
    )


def as_link_to_markdown(link: re.Match[str]) -> str:
    """MkDocs sees a notebook only as the Markdown that it becomes."""
    if not link["path"]:
        return link[0]
    return f"[{link['label']}]({page_name(link['path'])}{link['anchor'] or ''})"


class DirectiveExpander:
    def __init__(self, view: PageView) -> None:
        self.view = view
        self.page = view.page
        self.index = view.index
        self.workshop = WorkshopBlocks(view)
        self.slips: list[str] = []

    def inline(self, text: str, line: int) -> str:
        def one(directive: Directive) -> str:
            show = self.view.value if directive.verb == "value" else self.view.claim
            return show(self.index[directive.arguments[0]], *directive.arguments[1:])

        text = PAGE_LINK.sub(as_link_to_markdown, text) if ".ipynb" in text else text
        return replace_directives(keep_numbers_together(text), line, one)

    def markdown(self) -> str:
        lines = []
        for part in self.page.parts:
            with self.page.noting_slips(part.line, self.slips):
                if isinstance(part, Text):
                    lines.append(self.inline(part.text, part.line))
                else:
                    block = (
                        self._fence(part)
                        if isinstance(part, Fence)
                        else f"\n{self._block(part)}\n"
                    )
                    lines.append(textwrap.indent(block, part.indent))
        if self.page.meta.get("download"):
            title = next((n for n, line in enumerate(lines) if line.startswith("# ")), 0)
            lines[title] += f"\n\n{self._download_button()}\n"
        return f"{self.page.front_matter}{chr(10).join(lines)}\n\n{self.machine_note()}\n"

    def machine_note(self) -> str:
        hardware = self.view.own_hardware()
        note = escape(self.view.word("page machine", hardware))
        return tag("p", note, class_="machine-note") if hardware else ""

    def _fence(self, part: Fence) -> str:
        if part.info == "quiz":
            return quiz_markdown(self.inline(part.body, part.line), self.page.lang)
        return fence(part.info, part.body)

    def _block(self, directive: Directive) -> str:
        verb, (first, *names) = directive.verb, directive.arguments
        if verb == "calculator":
            return html_block(calculator(self.view, first))
        if verb == "fit":
            return html_block(fit(self.view, first))
        if verb == "machines":
            return html_block(machine_tables.PARTS[first](self.view))
        if verb == "lab":
            return html_block(lab_links(self.view, read_lab(self.index, self.page.lang, first)))
        if verb in WORKSHOP_VERBS:
            return self.workshop.directive(verb, first)
        snippet = self.index[first]
        if verb == "code":
            return fence("python", quoted_code(snippet, names).code())
        if verb == "listing":
            output = html_block(self.view.listing_output(snippet))
            return f"{self.workshop.program(first, snippet.source)}\n\n{output}"
        if verb == "short":
            block = self.workshop.program(
                " ".join([first, *names]), short_program(snippet, *names)
            )
            below = self._printed(snippet, *names) if names else self._short_link(snippet)
            return f"{block}\n\n{html_block(below)}"
        return html_block(self.view.result(snippet))

    def _printed(self, snippet: Snippet, entry: str) -> str:
        output = printed_by(snippet, entry)
        return output and tag("div", self.view.own.output(output), class_="output")

    def _short_link(self, snippet: Snippet) -> str:
        href = self.view.link_to(short_program_path(snippet), short_program(snippet))
        link = tag(
            "a", escape(self.view.word("download", snippet.file_name)), href=href, download=""
        )
        return tag("p", link, class_="short-link")

    def _download_button(self) -> str:
        name = PurePosixPath(self.page.name).name
        href = self.view.link_to(
            f"downloads/{self.page.lang}/{name}", plain_markdown(self.page)
        )
        return download_button(href, self.view.word("download", name))
