"""Find every snippet, helper and shared file, and parse each when it is first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from book.errors import unknown
from book.files import read_text
from book.project import Project
from book.snippets.snippet import LIBRARIES, Snippet, parse_snippet

NOT_TOPICS = (*LIBRARIES, "records", "sample")


@dataclass(frozen=True, eq=False)
class SnippetIndex:
    project: Project
    sources: Mapping[str, Path]  # by id
    _parsed: dict[str, Snippet] = field(default_factory=dict)

    @cached_property
    def topics(self) -> set[str]:
        return {name.partition("/")[0] for name in self.sources}

    @cached_property
    def ids(self) -> list[str]:
        """Of the lessons."""
        return [name for name in self.sources if name.partition("/")[0] not in NOT_TOPICS]

    def __getitem__(self, name: str) -> Snippet:
        if name not in self.sources:
            raise unknown("snippet", name, self.ids)
        if name not in self._parsed:
            self._parsed[name] = parse_snippet(self, name, read_text(self.sources[name]))
        return self._parsed[name]


def index_snippets(project: Project) -> SnippetIndex:
    paths = sorted(project.snippets.glob("*/[!_.]*.py"))
    return SnippetIndex(project, {f"{path.parent.name}/{path.stem}": path for path in paths})
