"""Which files in docs/ are pages, which are published as they are, and which are neither."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from book.project import LANGUAGES, Project

# What editors, git and Jupyter leave beside a page.
LEFT_BEHIND = re.compile(r"(^|/)([.#]|Untitled\d*\.ipynb$)|~$|\.(orig|rej|bak|swp|tmp)$")
PAGE_SUFFIXES = (".md", ".markdown", ".mdown", ".mkdn", ".mkd", ".ipynb")


def files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    names = (path.relative_to(folder).as_posix() for path in paths)
    return sorted(name for name in names if not LEFT_BEHIND.search(name))


def is_page(name: str) -> bool:
    return name.lower().endswith(PAGE_SUFFIXES)


def page_name(file: str) -> str:
    """A notebook goes by the name of the Markdown that it becomes."""
    return re.sub(r"\.ipynb$", ".md", file)


def naming_fault(file: str, neighbours: list[str]) -> str | None:
    """Why this file would not be built at the address that its name suggests."""
    path = PurePosixPath(file)
    suffix = ".ipynb" if path.suffix.lower() == ".ipynb" else ".md"
    if path.suffix != suffix:
        return f"name it {path.stem}{suffix}"
    if path.stem == "README":
        return f"name it index{suffix}"
    if path.parts[0] == "templates":
        return "MkDocs leaves out a folder named templates: rename it"
    if file != page_name(file) in neighbours:
        return f"{path.stem}.md has the same address: rename one, or move it out of docs/"
    return None


def pages_in(project: Project, lang: str) -> set[str]:
    files = files_in(project.docs / lang)
    return {
        page_name(file) for file in files if is_page(file) and not naming_fault(file, files)
    }


def file_slips(project: Project, only: tuple[str, ...]) -> Iterator[str]:
    found = {lang: files_in(project.docs / lang) for lang in LANGUAGES}
    for name in sorted(set().union(*found.values())):
        if is_page(name) and name.startswith(only or ""):
            fault = naming_fault(name, [file for files in found.values() for file in files])
            for lang in LANGUAGES:
                if fault and name in found[lang]:
                    yield f"docs/{lang}/{name}: {fault}"
                elif not fault and name not in found[lang]:
                    yield f"docs/{lang}/{name} is missing: a page exists in both languages"
    for name in files_in(project.docs):
        if name.endswith(".ipynb") and name.partition("/")[0] not in LANGUAGES:
            yield f"docs/{name}: a notebook is a page, so it stands in docs/vi/ and docs/en/"
