"""The MkDocs plugin. It builds one edition, or all of them under MkDocs's own command."""

import logging
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.pages import Page as MkDocsPage

from book.console import print_message
from book.errors import BookError
from book.files import write_file
from book.pages.book import ExpandedBook, slips_error, stage_edition
from book.pages.labs.links import published_url
from book.pages.source.glossary import read_glossary
from book.pages.source.page import Page
from book.project import LANGUAGES, Project
from book.site.contents import CONTENTS_PATH, Contents, reading_order
from book.site.editions import build_translation, write_shared_files
from book.site.fences import PYTHON, RAW_HTML
from book.site.navigation import navigation
from book.site.rendering import RenderedPage, dead_anchors, finish_article, warning_as_slip
from book.site.reuse import page_cache
from book.site.search import INDEX_PATH, SearchIndex
from book.site.templates import EMPTY_TEMPLATE, load_templates_quickly
from book.site.theme import configure_theme, page_meta
from book.site.tooltips import Tooltips

LINK_WARNINGS = logging.getLogger("mkdocs.structure.pages")


@contextmanager
def as_plugin_error() -> Iterator[None]:
    try:
        yield
    except (BookError, OSError) as error:
        raise PluginError(str(error)) from None


@contextmanager
def started(config: MkDocsConfig, command: Any = "build") -> Iterator[MkDocsConfig]:
    """The events that MkDocs's own command line sends around a build."""
    config.plugins.on_startup(command=command, dirty=False)
    try:
        yield config
    finally:
        config.plugins.on_shutdown()


class SitePlugin(BasePlugin):
    """`extra.book` may hold an ExpandedBook, and `extra.lang` the language."""

    book: ExpandedBook

    @abstractmethod
    def prepare(self, project: Project) -> tuple[ExpandedBook, str]:
        """Run the earlier steps. Also gives a summary for the console."""

    @event_priority(100)
    def on_config(self, config: MkDocsConfig) -> None:
        # This runs before MkDocs empties the site's folder, so a failure leaves that as it was.
        self.lang = config.extra.setdefault("lang", LANGUAGES[0])
        given = config.extra.get("book")
        with as_plugin_error():
            project = Project(Path(config.config_file_path).parent)
            self.book, self.summary = (given, "") if given else self.prepare(project)
            if self.book.slips and not given:
                raise slips_error(self.book.slips)
            self.pages: dict[str, Page] = self.book.pages[self.lang]
            self.staged = tempfile.TemporaryDirectory(prefix="book-pages-")
            staged = stage_edition(self.book, self.lang, Path(self.staged.name))
            config.nav = navigation(list(self.pages.values()))
            config.site_url = config.site_url or published_url()
            self.tooltips = Tooltips(read_glossary(self.pages), self.lang)
            load_templates_quickly(config.theme, project.cache / "templates")
        config.docs_dir = self.staged.name
        configure_theme(config, self.book, self.lang)
        fences = config.mdx_configs.setdefault("pymdownx.superfences", {})
        fences["custom_fences"] = [RAW_HTML, PYTHON, *fences.get("custom_fences", [])]
        if self.book.is_preview:  # a preview lacks the pages that its links lead to
            config.validation.links.not_found = 0
        self.cache = page_cache(self.book, config, self.lang, staged)
        self.rendered: dict[str, RenderedPage] = {}
        self.slips: list[str] = config.extra.setdefault("slips", [])

    def on_pre_page(self, page: MkDocsPage, /, **_: Any) -> None:
        """Wraps the page's `render`, which no event can skip or listen to."""
        if page.file.src_uri not in self.pages:  # another plugin's
            return
        source, convert = self.pages[page.file.src_uri], page.render

        def render(config: MkDocsConfig, files: Any) -> None:
            if kept := self.cache.read(source):
                self.rendered[source.name], page.content, page.meta["template"] = (
                    kept,
                    "",
                    EMPTY_TEMPLATE,
                )
                return
            warnings: list[str] = []

            def keep_quiet(record: logging.LogRecord) -> bool:
                if record.levelno >= logging.WARNING:
                    warnings.append(warning_as_slip(source, record.getMessage()))
                return record.levelno < logging.WARNING

            LINK_WARNINGS.addFilter(keep_quiet)
            rendered = RenderedPage()
            with source.noting_slips(1, warnings):
                convert(config, files)
                rendered = finish_article(page, source, self.tooltips)
            LINK_WARNINGS.removeFilter(keep_quiet)
            rendered.slips += warnings
            self.rendered[source.name], page.content = rendered, rendered.html
            page.links_to_anchors = None  # `dead_anchors` checks them, kept pages included
            page.meta.update(page_meta(source, config.site_url))

        page.render = render  # type: ignore[method-assign]

    def on_post_page(self, output: str, /, *, page: MkDocsPage, **_: Any) -> str:
        if (rendered := self.rendered.get(page.file.src_uri)) is None:
            return output
        if page.meta.get("template") != EMPTY_TEMPLATE:
            rendered.html = output
            with as_plugin_error():
                self.cache.write(self.pages[page.file.src_uri], rendered)
        return rendered.html

    @event_priority(-100)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        self.staged.cleanup()
        config.docs_dir = str(self.book.project.docs)  # what `mkdocs serve` will watch
        site, search = Path(config.site_dir), SearchIndex(self.tooltips.terms)
        translations = next(p for lang, p in self.book.pages.items() if lang != self.lang)
        for name, page in self.rendered.items():
            search.add(page.passages, self.pages[name], translations[name])
            self.slips += page.slips
        self.slips += dead_anchors(self.pages, self.rendered)
        contents = Contents(config.site_url, list(reading_order(config.nav or [])))
        with as_plugin_error():
            write_file(site / INDEX_PATH, search.to_json())
            write_file(site / CONTENTS_PATH, contents.to_json())
            if self.summary:  # MkDocs's own command is running, so nobody else will go on
                self._finish_site(config, site)

    def _finish_site(self, config: MkDocsConfig, site: Path) -> None:
        for lang in LANGUAGES[1:]:
            self.slips += build_translation(self.book, config, lang, site / lang)
        write_shared_files(self.book, site)
        if self.slips:
            raise slips_error(self.slips)
        print_message(f"{self.summary}\nsite: {site}")

    def on_build_error(self, **_: Any) -> None:
        if staged := getattr(self, "staged", None):
            staged.cleanup()

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> None:
        server.watch(str(self.book.project.snippets))
