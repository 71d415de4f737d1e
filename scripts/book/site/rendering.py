"""What the book does to a page after Markdown, and all that is kept of a finished page."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from mkdocs.structure.pages import Page as MkDocsPage

from book.errors import BookError
from book.pages.source.page import Page
from book.site.article import Article
from book.site.footnotes import renumber_footnotes
from book.site.leftovers import leftovers
from book.site.maths import render_marked
from book.site.page_weight import lighten
from book.site.search import Passage, passages_of
from book.site.tooltips import Tooltips


@dataclass
class RenderedPage:
    html: str = ""  # the article at first; the whole file once the theme has wrapped it
    anchors: list[str] = field(default_factory=list)
    links: list[list[str]] = field(default_factory=list)  # page, anchor, and the link as typed
    passages: list[Passage] = field(default_factory=list)  # for the search
    slips: list[str] = field(default_factory=list)


def finish_article(converted: MkDocsPage, source: Page, tooltips: Tooltips) -> RenderedPage:
    html, slips = converted.content or "", []

    def note(error: BookError, latex: str) -> None:
        slips.append(source.slip(source.line_of(latex.partition("<")[0]), str(error)))

    article = Article(lighten(render_marked(html, note)))
    slips += leftovers(source, article.soup)
    renumber_footnotes(article.soup, source.lang)
    passages = passages_of(article, source)
    tooltips.add_to(article.soup, source)
    links = [
        [file.src_uri, anchor, typed]
        for file, anchors in (converted.links_to_anchors or {}).items()
        for anchor, typed in anchors.items()
    ]
    anchors = sorted(converted.present_anchor_ids or ())
    return RenderedPage(str(article), anchors, links, passages, slips)


def warning_as_slip(source: Page, warning: str) -> str:
    """MkDocs names the link at fault, but not its line."""
    quoted = [text for text in re.findall(r"'([^']+)'", warning) if text in source.source]
    message = warning.removeprefix(f"Doc file '{source.name}' ")
    return source.slip(source.line_of(quoted[0]) if quoted else 1, message)


def dead_anchors(
    pages: Mapping[str, Page], rendered: Mapping[str, RenderedPage]
) -> Iterator[str]:
    for name, page in rendered.items():
        for target, anchor, typed in page.links:
            if target in rendered and anchor not in rendered[target].anchors:
                note = anchor.startswith("fnref") and f"[^{anchor.partition(':')[2]}]"
                fault = (
                    f"nothing cites {note}" if note else f"{target} has no heading #{anchor}"
                )
                yield pages[name].slip(pages[name].line_of(note or typed), fault)
