"""Which files in docs/ are pages, which are published as they are, and which are neither."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from book.project import LANGUAGES, Project

# What editors, git and Jupyter leave beside a page.
LEFT_BEHIND = re.compile(r"(^|/)[.#]|~$|\.(orig|rej|bak|swp|tmp|ipynb)$")
MARKDOWN = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")


def files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    names = (path.relative_to(folder).as_posix() for path in paths)
    return sorted(name for name in names if not LEFT_BEHIND.search(name))


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN)


def naming_fault(name: str) -> str | None:
    """Why MkDocs would not build this Markdown file at the address that its name suggests."""
    path = PurePosixPath(name)
    if path.suffix != ".md":
        return f"name it {path.stem}.md"
    if path.stem == "README":
        return "name it index.md"
    if path.parts[0] == "templates":
        return "MkDocs leaves out a folder named templates: rename it"
    return None


def pages_in(project: Project, lang: str) -> set[str]:
    return {n for n in files_in(project.docs / lang) if is_markdown(n) and not naming_fault(n)}


def file_slips(project: Project, only: tuple[str, ...]) -> Iterator[str]:
    found = {lang: files_in(project.docs / lang) for lang in LANGUAGES}
    for name in sorted(set().union(*found.values())):
        if is_markdown(name) and name.startswith(only or ""):
            fault = naming_fault(name)
            for lang in LANGUAGES:
                if fault and name in found[lang]:
                    yield f"docs/{lang}/{name}: {fault}"
                elif not fault and name not in found[lang]:
                    yield f"docs/{lang}/{name} is missing: a page exists in both languages"
