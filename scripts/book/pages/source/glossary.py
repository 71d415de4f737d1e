"""The glossary's tables, read as terms."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass

from book.errors import BookError
from book.pages.source.page import Page, Text, page_url

GLOSSARY = "glossary.md"
CELL = re.compile(r"(?:`[^`]*`|\\.|[^|])+")
RULE = re.compile(r"\|?[-:| ]+\|[-:| ]*")
LINK = re.compile(r"\[([^\]]*)\]\(([^)#\s]+\.md)(#[\w-]+)?\)")


@dataclass(frozen=True)
class Term:
    id: str  # the same in both languages
    name: str
    translation: str
    definition: str  # Markdown
    section: str
    url: str  # of the section that explains it, from the root of the edition


def spellings(cell: str) -> list[str]:
    """`multilayer perceptron (MLP)` and `eager execution; eager` each hold two."""
    parts = re.split(
        r"[;,]|\((?=[A-Z][A-Z\d]+\))", re.sub(r"\((?![A-Z][A-Z\d]+\)).*?\)", "", cell)
    )
    return [name for part in parts if (name := part.strip(" )"))]


def read_glossary(pages: Mapping[str, Page]) -> list[Term]:
    """Empty for a preview that lacks the page."""
    if (page := pages.get(GLOSSARY)) is None:
        return []
    terms: list[Term] = []
    in_table = False
    for part in page.parts:
        line = part.text.strip() if isinstance(part, Text) else ""
        if in_table and "|" in line:
            with page.blame(part.line):
                terms.append(read_row(line, page.lang, {term.id for term in terms}))
        else:
            in_table = RULE.fullmatch(line) is not None
    return terms


def read_row(line: str, lang: str, taken: set[str]) -> Term:
    cells = [cell.strip() for cell in CELL.findall(line)]
    if len(cells) != 4 or not (link := LINK.search(cells[3])):
        raise BookError("a row holds the term, its translation, a definition and a link")
    name, translation = (re.sub(r"[*`]", "", cell) for cell in cells[:2])
    words = re.findall(r"\w+", (name if lang == "en" else translation).lower())
    anchor = "-".join(["term", *words])
    if anchor in taken:
        raise BookError(f"the glossary already has '{' '.join(words)}'")
    url = page_url(posixpath.normpath(link[2])) + (link[3] or "")
    return Term(anchor, name, translation, cells[2].replace(r"\|", "|"), link[1], url)
