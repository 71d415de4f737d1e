"""The theme's templates, loaded with less work than MkDocs would do at every build."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    DictLoader,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
)
from mkdocs.theme import Theme

from book.files import digest

EMPTY_TEMPLATE = "kept-from-an-earlier-build.html"


class VisibleFilesLoader(FileSystemLoader):
    """Material hides 14 000 icons in a dot folder, which MkDocs lists only to discard."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Any]:
        """Without indentation, or the lines that its tags leave empty: an eighth of a page."""
        source, *rest = super().get_source(environment, template)
        source = re.sub(r"(?m)^(\{% [^%]*%\})\n", r"\1", re.sub(r"\n +", "\n", source))
        return source, *rest  # type: ignore[return-value]

    def list_templates(self) -> list[str]:
        return sorted({name for folder in self.searchpath for name in visible_files(folder)})


class CompiledTemplates(FileSystemBytecodeCache):
    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return digest(
            name, filename
        )  # Jinja's own fails on a path that the locale cannot spell


def visible_files(root: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from (Path(folder, name).relative_to(root).as_posix() for name in names)


def load_templates_quickly(theme: Theme, cache: Path) -> None:
    make_environment = theme.get_env

    def get_env() -> Environment:
        environment = make_environment()
        loaders = [DictLoader({EMPTY_TEMPLATE: ""}), VisibleFilesLoader(theme.dirs)]
        environment.loader = ChoiceLoader(loaders)
        environment.bytecode_cache = CompiledTemplates(str(cache))
        return environment

    cache.mkdir(parents=True, exist_ok=True)
    theme.get_env = get_env  # type: ignore[method-assign]
