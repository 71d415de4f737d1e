"""A throwaway book with several copies of every page, snippet and published record."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

from book.files import read_text, write_file
from book.pages.source.page import Page, page_names
from book.project import LANGUAGES, Project
from book.records.published import PublishedRecords
from book.snippets.index import index_snippets
from book.snippets.snippet import LIBRARIES


def make_larger_book(project: Project, root: Path, copies: int) -> None:
    shutil.copytree(project.docs, root / "docs")
    shutil.copytree(
        project.snippets, root / "snippets", ignore=shutil.ignore_patterns("records")
    )
    shutil.copy(project.root / "mkdocs.yml", root)
    index, ours, theirs = (
        index_snippets(project),
        PublishedRecords(project),
        PublishedRecords(Project(root)),
    )
    topics = "|".join(index.topics - set(LIBRARIES))
    mention = re.compile(rf"(^from |\{{\{{ \w+ )({topics})(?=[./])", re.MULTILINE)
    for suffix in ["", *map(str, range(1, copies))]:
        renamed = rf"\1\g<2>{suffix}"
        for name in index.ids:
            copy = name.replace("/", f"{suffix}/")
            write_file(
                root / "snippets" / f"{copy}.py", mention.sub(renamed, index[name].source)
            )
            for machine in ours.machines():
                if record := ours.read(machine, name):
                    write_file(
                        theirs.path(machine, copy), replace(record, snippet=copy).to_json()
                    )
        for name in page_names(project):
            copy = name.removesuffix(".md") + suffix
            for lang in LANGUAGES:
                file = project.root / Page.read(project, lang, name).file
                text = mention.sub(renamed, read_text(file))
                write_file(root / "docs" / lang / f"{copy}{file.suffix}", text)
