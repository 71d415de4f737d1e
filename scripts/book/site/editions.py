"""The site is the first language's edition, with each other one in a folder inside it."""

from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException

from book.files import write_file
from book.pages.book import ExpandedBook
from book.pages.labs.links import published_url
from book.pages.source.page import edition_url
from book.site.stylesheets import trim_stylesheets

SITE_MARKER = ".built-by-book"


def build_edition(book: ExpandedBook, config: MkDocsConfig) -> list[str]:
    """Gives its slips. It builds even a book that has some, to find the others."""
    config.extra.update(book=book, slips=[])
    try:
        build(config)
    except MkDocsException as error:
        config.extra["slips"].append(f"MkDocs stopped. {str(error).strip()}")
    return list(config.extra["slips"])


def build_translation(
    book: ExpandedBook, first: MkDocsConfig, lang: str, folder: Path
) -> list[str]:
    site_url = first.site_url or published_url()
    config = load_config(
        first.config_file_path,
        site_dir=str(folder),
        site_url=site_url and site_url + edition_url(lang),
        strict=first.strict,
    )
    config.extra["lang"] = lang
    return build_edition(book, config)


def write_shared_files(book: ExpandedBook, site: Path) -> None:
    """What both editions link to, and the stylesheets, which depend on all of the site."""
    for path, content in {**book.files, SITE_MARKER: "", ".nojekyll": ""}.items():
        write_file(site / path, content)
    trim_stylesheets(site)
