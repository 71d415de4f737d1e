"""Read a page into text, code fences and directives."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import Any

from book.errors import BookError, unknown
from book.files import read_text
from book.pages.source.files import page_name, pages_in
from book.pages.source.front_matter import FRONT_MATTER, read_front_matter
from book.pages.source.notebook_file import NotebookFile, read_notebook
from book.project import LANGUAGES, Project

USAGE = {
    "listing": "ID",
    "code": "ID NAME…",
    "short": "ID [NAME]",
    "result": "ID",
    "value": "ID NAME [MACHINE]",
    "claim": "ID NAME",
    "lab": "NAME",
    "calculator": "NAME",
    "fit": "PART",
    "machines": "PART",
    "task": "ID",
    "given": "STAGE",
    "finale": "STAGE",
    "workshop": "PART",
}
INLINE_VERBS = ("value", "claim")
CODE_SPAN = r"(?P<ticks>`+).+?(?P=ticks)"
# The lookahead leaves LaTeX such as x^{{2}} and {{a} \over b} alone.
DIRECTIVE = re.compile(
    CODE_SPAN + r"|\{\{\s*(?=[a-z]{3,}\s)(?P<words>(?:[^{}\\]|(?<=\w)\\)*?)\s*\}\}"
)
PAGE_LINK = re.compile(
    CODE_SPAN + r"|\[(?P<label>[^\[\]]*)\]\((?P<path>[^:()\s]+\.(?:md|ipynb))"
    r"(?P<anchor>#[\w-]+)?\)"
)
FENCE = re.compile(r"( *)(`{3,}|~{3,})([^`]*)")
HEADING = re.compile(r"(#{1,6}) +(.*?)(?: *\{ *#([\w-]+) *\})? *")


@dataclass(frozen=True)
class Text:
    line: int
    text: str


@dataclass(frozen=True)
class Fence:
    line: int
    indent: str
    info: str
    body: str


@dataclass(frozen=True)
class Directive:
    line: int
    indent: str
    verb: str
    arguments: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Page:
    lang: str
    name: str  # the path inside the language's folder, such as primer/mnist.md
    source: str
    notebook: NotebookFile | None = None  # that `source` was read from

    @classmethod
    def read(cls, project: Project, lang: str, name: str) -> "Page":
        path = project.docs / lang / name
        if path.exists() or not path.with_suffix(".ipynb").exists():
            return same_page(lang, name, read_text(path))
        notebook = read_notebook(read_text(path.with_suffix(".ipynb")))
        return same_page(lang, name, notebook.markdown, notebook)

    @property
    def file(self) -> str:
        name = PurePosixPath(self.name).with_suffix(".ipynb") if self.notebook else self.name
        return f"docs/{self.lang}/{name}"

    def slip(self, line: int, message: str) -> str:
        place = f"cell {self.notebook.cell_number(line)}" if self.notebook else f"line {line}"
        return f"{self.file}, {place}: {message}"

    def line_of(self, text: str) -> int:
        return self.source.count("\n", 0, max(0, self.source.find(text))) + 1

    @contextmanager
    def blame(self, line: int) -> Iterator[None]:
        try:
            yield
        except LocatedError:
            raise
        except BookError as error:
            raise LocatedError(self.slip(line, str(error))) from None

    @contextmanager
    def noting_slips(self, line: int, slips: list[str]) -> Iterator[None]:
        """Whatever goes wrong inside is added to `slips`, and the build carries on."""
        try:
            with self.blame(line):
                yield
        except BookError as error:
            slips.append(str(error))
        except OSError:
            raise
        except Exception as error:
            slips.append(self.slip(line, f"the build cannot handle this ({error!r})"))

    @property
    def front_matter(self) -> str:
        return found[0] if (found := FRONT_MATTER.match(self.source)) else ""

    @property
    def meta(self) -> dict[str, Any]:
        return self._reading[0]

    @property
    def parts(self) -> list[Text | Fence | Directive]:
        return self._reading[1]

    @property
    def slips(self) -> list[str]:
        """Of the lines that could not be read, and are left out of `parts`."""
        return self._reading[2]

    @cached_property
    def _reading(self) -> tuple[dict[str, Any], list[Text | Fence | Directive], list[str]]:
        meta, parts, slips = {}, [], list[str]()
        with self.noting_slips(1, slips):
            if self.notebook and self.notebook.fault:
                raise BookError(self.notebook.fault)
            meta = read_front_matter(self.source)
        first = self.front_matter.count("\n") + 1
        lines = enumerate(self.source.removeprefix(self.front_matter).split("\n"), first)
        for number, line in lines:
            with self.noting_slips(number, slips):
                parts.append(read_part(number, line, lines))
        return meta, parts, slips

    def directives(self) -> list[Directive]:
        return self._directives

    @cached_property
    def _directives(self) -> list[Directive]:
        return list(self._find_directives())

    def _find_directives(self) -> Iterator[Directive]:
        for part in self.parts:
            if isinstance(part, Directive):
                yield part
            elif isinstance(part, Text):
                yield from directives_in(part.text, part.line)
            elif part.info == "quiz":
                yield from directives_in(part.body, part.line)

    def headings(self) -> list[tuple[int, str, str | None]]:
        """The level, text and explicit id of each."""
        found = (HEADING.fullmatch(part.text) for part in self.parts if isinstance(part, Text))
        return [(len(match[1]), match[2], match[3]) for match in found if match]

    @property
    def title(self) -> str:
        titles = (text.replace("`", "") for level, text, _ in self.headings() if level == 1)
        return next(titles, self.name)

    @property
    def is_lab(self) -> bool:
        return is_lab(self.name) and not self.notebook

    @property
    def url(self) -> str:
        """From the root of its edition."""
        return page_url(self.name)

    @property
    def to_edition(self) -> str:
        return "../" * self.url.count("/")

    @property
    def to_site(self) -> str:
        return self.to_edition + "../" * edition_url(self.lang).count("/")


# An unchanged file gives the same object, so that what was made from it can be kept.
same_page = lru_cache(maxsize=4096)(Page)


class LocatedError(BookError):
    """Its message already names the page and the line."""


def read_part(
    number: int, line: str, rest: Iterator[tuple[int, str]]
) -> Text | Fence | Directive:
    line = re.sub(r"^[ \t]+", lambda indent: indent[0].expandtabs(4), line)
    if opening := FENCE.fullmatch(line):
        indent, marks, info = opening.groups()
        fence = Fence(number, indent, info.strip(), fence_body(rest, indent, marks))
        if fence.info == "quiz" and block_directives(fence.body, number):
            raise BookError("a quiz takes only values and claims")
        return fence
    blocks = block_directives(line, number)
    if blocks and not DIRECTIVE.fullmatch(line.strip()):
        raise BookError(f"a '{blocks[0].verb}' directive stands alone on its line")
    return blocks[0] if blocks else Text(number, line)


def block_directives(text: str, line: int) -> list[Directive]:
    return [d for d in directives_in(text, line) if d.verb not in INLINE_VERBS]


def fence_body(lines: Iterator[tuple[int, str]], indent: str, marks: str) -> str:
    body: list[str] = []
    for _, line in lines:
        if line.strip().startswith(marks) and not line.strip().strip(marks[0]):
            return "\n".join(body)
        body.append(line.removeprefix(indent))
    raise BookError("this code fence is never closed")


def read_directive(match: re.Match[str], line: int) -> Directive:
    verb, *arguments = match["words"].split()
    if verb not in USAGE:
        raise unknown("directive", verb, USAGE)
    expected = USAGE[verb].split()
    fewest = sum(not word.startswith("[") for word in expected)
    if len(arguments) < fewest or (len(arguments) > len(expected) and verb != "code"):
        raise BookError(f"write it as {{{{ {verb} {USAGE[verb]} }}}}")
    indent = " " * (len(match.string) - len(match.string.lstrip(" ")))
    return Directive(line, indent, verb, tuple(arguments))


def directives_in(text: str, line: int) -> list[Directive]:
    return [read_directive(match, line) for match in DIRECTIVE.finditer(text) if match["words"]]


def replace_directives(text: str, line: int, replace: Callable[[Directive], str]) -> str:
    return DIRECTIVE.sub(
        lambda m: replace(read_directive(m, line)) if m["words"] else m[0], text
    )


def is_lab(name: str) -> bool:
    return re.fullmatch(r"labs/\d[^/]*\.md", name) is not None


def page_url(name: str) -> str:
    path = PurePosixPath(name)
    folder = path.parent if path.stem == "index" else path.with_suffix("")
    return "" if folder.name == "" else f"{folder}/"


def edition_url(lang: str) -> str:
    return "" if lang == LANGUAGES[0] else f"{lang}/"


def page_names(project: Project, only: tuple[str, ...] = ()) -> list[str]:
    """Every page that both editions have, or those whose paths start as one of `only` does."""
    names = sorted(set.intersection(*(pages_in(project, lang) for lang in LANGUAGES)))
    only = tuple(map(page_name, only))
    for prefix in only:
        if not any(name.startswith(prefix) for name in names):
            raise unknown("page", prefix, names)
    return [name for name in names if name.startswith(only or "")]
