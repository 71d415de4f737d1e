"""Run MkDocs on an expanded book, and swap the finished site in."""

import logging
import os
import shutil
import tempfile
from functools import partial
from itertools import chain
from pathlib import Path

from filelock import FileLock
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException

from book.errors import BookError
from book.files import digest
from book.pages.book import ExpandedBook, slips_error
from book.project import LANGUAGES, Project
from book.site.editions import SITE_MARKER, build_edition, build_translation, write_shared_files
from book.site.plugin import started
from book.site.side_by_side import side_by_side


def load_settings(project: Project, out: Path, site_url: str | None = None) -> MkDocsConfig:
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "true")  # the package pins MkDocs 1
    logger = logging.getLogger("mkdocs")
    logger.setLevel(logging.WARNING)
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    try:
        return load_config(
            str(project.root / "mkdocs.yml"), site_dir=str(out), site_url=site_url, strict=True
        )
    except MkDocsException as error:
        raise BookError(f"mkdocs.yml: {str(error).strip()}") from None


def run_mkdocs(book: ExpandedBook, config: MkDocsConfig) -> None:
    """Every edition. The slips of all of them are reported at once."""
    site, others = Path(config.site_dir), LANGUAGES[1:]
    # MkDocs empties the site's folder, so the translations wait beside it.
    with tempfile.TemporaryDirectory(dir=site.parent) as aside:
        jobs = [partial(build_translation, book, config, o, Path(aside, o)) for o in others]
        found = side_by_side([partial(build_edition, book, config), *jobs])
        for folder in Path(aside).iterdir():
            shutil.rmtree(site / folder.name, ignore_errors=True)
            shutil.move(folder, site / folder.name)
    write_shared_files(book, site)
    if slips := [*book.slips, *chain(*found)]:
        raise slips_error(slips)


def build_site(book: ExpandedBook, out: Path) -> None:
    """Build beside `out` and swap, so that a failure leaves the previous site."""
    out.parent.mkdir(parents=True, exist_ok=True)
    book.project.cache.mkdir(parents=True, exist_ok=True)
    # One name a site, so that a build clears up after one that was killed.
    scratch = out.with_name(f".site-{digest(out.name)[:8]}")
    with FileLock(book.project.cache / f"site-{digest(str(out))}.lock"):
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            (scratch / "new").mkdir(parents=True)
            with started(load_settings(book.project, scratch / "new")) as config:
                run_mkdocs(book, config)
            check_replaceable(out)
            swap(scratch / "new", out, scratch / "old")
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def check_replaceable(out: Path) -> None:
    if (
        out.exists()
        and not (out / SITE_MARKER).exists()
        and (out.is_file() or any(out.iterdir()))
    ):
        raise BookError(
            f"{out} holds files that no build made: choose another --out, or empty it"
        )


def swap(new: Path, out: Path, old: Path) -> None:
    """Move the contents, not the folder: it may be a mount point, or in use."""
    out.mkdir(exist_ok=True)
    old.mkdir()
    moves = [(path, old / path.name) for path in out.iterdir() if path.name != ".git"]
    moves += [(path, out / path.name) for path in new.iterdir()]
    try:
        for source, target in moves:
            shutil.move(source, target)
    except BaseException:
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                shutil.move(target, source)
        raise
