"""`book serve`: MkDocs's live server, around a build that redoes only what an edit changed."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from mkdocs.livereload import LiveReloadServer

from book.console import print_message
from book.errors import BookError
from book.pages.book import ExpandedBook
from book.pages.source.page import edition_url
from book.project import Project
from book.site.building import load_settings, run_mkdocs
from book.site.plugin import started

POLLING_SECONDS = 0.2


def serve_site(project: Project, prepare: Callable[[], ExpandedBook], port: int) -> None:
    with (
        tempfile.TemporaryDirectory(prefix="book-site-") as folder,
        started(load_settings(project, Path(folder)), "serve") as config,
    ):

        def build() -> ExpandedBook:
            run_mkdocs(book := prepare(), load_settings(project, Path(folder), server.url))
            return book

        def rebuild() -> None:
            try:
                build()
            except (BookError, OSError) as error:
                print_message(f"error: {error}", to_stderr=True)

        mount = urlsplit(config.site_url or "/").path
        server = LiveReloadServer(rebuild, "127.0.0.1", port, folder, mount, POLLING_SECONDS)
        missing = Path(folder, "404.html")
        server.error_handler = lambda code: missing.read_bytes() if code == 404 else None
        for lang, pages in build().pages.items():
            first = pages.get("index.md") or next(iter(pages.values()))
            print_message(f"{lang}: {server.url}{edition_url(lang)}{first.url}")
        for path in (project.docs, project.snippets, config.config_file_path, *config.watch):
            server.watch(str(path))
        try:
            server.serve()
        except KeyboardInterrupt:
            print_message("stopped")
        finally:
            server.shutdown()
