"""Where the book's files are."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from book.errors import BookError

LANGUAGES = ("vi", "en")
REFERENCE_MACHINE = "cpu-2core"
PACKAGE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Words:
    """Looks up a table that has, for each key, a text in each of the LANGUAGES."""

    table: dict[str, tuple[str, str]]

    def __call__(self, lang: str, key: str, *arguments: object) -> str:
        """Without arguments, each {} is left for a script to fill."""
        text = self.table[key][LANGUAGES.index(lang)]
        return text.format(*arguments) if arguments else text

    def every(self, lang: str) -> dict[str, str]:
        return {key: self(lang, key) for key in self.table}


@dataclass(frozen=True)
class Project:
    root: Path

    @classmethod
    def find(cls) -> "Project":
        """The checkout around the working folder, else the book that came with the package."""
        for root in [
            Path.cwd(),
            *Path.cwd().parents,
            PACKAGE / "content",
            PACKAGE.parent.parent,
        ]:
            if (root / "mkdocs.yml").is_file() and (root / "snippets" / "helpers").is_dir():
                return cls(root)
        raise BookError("the book's pages are missing: run this in a checkout, or reinstall")

    @property
    def is_installed_copy(self) -> bool:
        return self.root == PACKAGE / "content"

    @property
    def docs(self) -> Path:
        return self.root / "docs"

    @property
    def snippets(self) -> Path:
        return self.root / "snippets"

    @property
    def records(self) -> Path:
        return self.snippets / "records"

    @property
    def cache(self) -> Path:
        return Path(folders_helper(self.snippets)["user_folder"]("cache")).resolve()


@functools.cache
def folders_helper(snippets: Path) -> dict[str, Any]:
    """A program that a reader copies finds the same folders, so the rule lives with those."""
    names: dict[str, Any] = {}
    exec((snippets / "helpers" / "folders.py").read_bytes(), names)
    return names
