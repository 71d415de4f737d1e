"""What may be kept from an earlier build: each finished page, or the whole site."""

import hashlib
import re
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig

from book.files import digest, read_cached, read_text, write_cached
from book.measure.machine import package_version
from book.pages.book import ExpandedBook
from book.pages.source.glossary import GLOSSARY
from book.pages.source.page import Page
from book.project import PACKAGE, Project
from book.site.rendering import RenderedPage

LIBRARIES = (
    *("mkdocs", "mkdocs-material", "markdown", "pymdown-extensions", "pygments", "jinja2"),
    *("beautifulsoup4", "latex2mathml", "nbformat", "matplotlib", "numpy", "torch"),
    "mkdocs-jupyter",
)


def contents_key(folder: Path, *patterns: str) -> str:
    paths = sorted(
        path for pattern in patterns for path in folder.glob(pattern) if path.is_file()
    )
    return digest(
        [(str(path), hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths]
    )


@cache
def program_key() -> str:
    """Of the code that is running, so it is read once."""
    return digest(
        contents_key(PACKAGE, "**/*.py", "**/*.json", "**/*.toml"),
        [package_version(name) for name in LIBRARIES],
    )


def settings_key(config: MkDocsConfig) -> str | None:
    """None if the settings bring in more than can be seen from here: then nothing is kept."""
    text = read_text(Path(config.config_file_path))
    if set(config.plugins) != {"book"} or re.search(r"!ENV|INHERIT|\.snippets", text):
        return None
    templates = [contents_key(Path(d), "**/*") for d in filter(None, [config.theme.custom_dir])]
    return digest(program_key(), text, templates)


@dataclass(frozen=True)
class PageCache:
    book: ExpandedBook
    edition_key: str | None  # of all that every page of one language depends on

    def _place(self, page: Page) -> tuple[Path, str]:
        project = self.book.project
        path = project.cache / "pages" / digest(str(project.root), page.lang, page.name)
        text = self.book.expansions[page].text
        return path, digest(self.edition_key, page.source, text)

    def read(self, page: Page) -> RenderedPage | None:
        path, key = self._place(page)
        found = self.edition_key and read_cached(path)
        return RenderedPage(**found["page"]) if found and found["key"] == key else None

    def write(self, page: Page, rendered: RenderedPage) -> None:
        path, key = self._place(page)
        write_cached(path, {"key": key, "page": asdict(rendered)})


def page_cache(
    book: ExpandedBook, config: MkDocsConfig, lang: str, staged: list[str]
) -> PageCache:
    glossary = book.pages[lang].get(GLOSSARY)
    extra = {name: repr(value) for name, value in config.extra.items() if name != "book"}
    shared = [config.nav, config.site_url, extra, glossary and glossary.source, staged]
    settings = settings_key(config)
    return PageCache(book, settings and digest(settings, shared, book.is_preview))


def site_note(project: Project, out: Path) -> Path:
    return project.cache / "sites" / digest(str(out))


def remember_site(project: Project, out: Path, key: str, verdicts: str) -> None:
    note = {"key": key, "contents": contents_key(out, "**/*"), "verdicts": verdicts}
    write_cached(site_note(project, out), note)


def unchanged_site(project: Project, out: Path, key: str) -> str | None:
    """What was said of its claims, if `out` is still just what these inputs gave."""
    note = read_cached(site_note(project, out))
    same = note and note["key"] == key and note["contents"] == contents_key(out, "**/*")
    return note["verdicts"] if same else None
