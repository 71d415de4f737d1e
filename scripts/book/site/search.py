"""One language's search index: an entry for each page and each heading.

docs/assets/scripts/search-worker.js reads it, and Material shows the hits.
"""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypedDict

from bs4 import NavigableString, Tag

from book.pages.source.glossary import Term, spellings
from book.pages.source.page import HEADING, Page, Text
from book.site.article import Article
from book.site.search_errors import ERRORS
from book.site.search_synonyms import SYNONYMS

INDEX_PATH = "search/search_index.json"  # where Material asks for it
HEADINGS = {"h1", "h2", "h3"}
INLINE = {"a", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup"}
LEFT_OUT = {
    *("borrowed", "calculator", "claim", "claim-list", "footnote", "footnote-ref", "formula"),
    *("headerlink", "lab-links", "machine-note", "output-label", "provenance", "quiz"),
    *("short-link", "skipped", "standalone", "given-code", "runnable", "workshop-buttons"),
}
# Pages that list, recall or practise a subject rank below the one that teaches it.
WEIGHTS = {
    re.compile(r"^(manual/|glossary|machines|index)|key-terms|/(prompt|skill)-"): 0.4,
    re.compile(r"^labs/|/problems\.md$|exercises|fallacies|summary"): 0.6,
}
BOLD = re.compile(r"\*\*([^*]+)\*\*")
NOT_WORDS = re.compile(r"\{\{.*?\}\}|\$[^$]+\$|\]\([^)]*\)|\[\^.*?\]|[*`|\[]")


class Passage(TypedDict):
    """What stands under one heading of a rendered page."""

    anchor: str
    title: str
    text: str
    code: str


@dataclass
class Entry:
    location: str
    title: str
    text: str
    code: str
    aliases: list[str]  # its heading in the other language
    terms: list[str]  # those that the glossary sends here
    defines: list[str]  # what it sets in bold, in either language
    english: str  # in the Vietnamese edition, whose readers know many terms only so
    weight: float


def passages_of(article: Article, page: Page) -> list[Passage]:
    passages = [Passage(anchor="", title=page.title, text="", code="")]
    for part in readable(article.soup):
        if isinstance(part, str):
            passages[-1]["text"] += part
        elif part.name == "pre":
            passages[-1]["code"] += html.unescape(re.sub(r"<[^>]+>", "", article.code_of(part)))
            passages[-1]["code"] += " "
        elif part.name != "h1":
            title = "".join(map(str, readable(part))).strip()
            passages.append(
                Passage(anchor=str(part.get("id", "")), title=title, text="", code="")
            )
    for passage in passages:
        passage["text"], passage["code"] = one_line(passage["text"]), one_line(passage["code"])
    return passages


class SearchIndex:
    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self.entries: dict[str, Entry] = {}

    def add(self, passages: Sequence[Passage], page: Page, translation: Page) -> None:
        weight = weight_of(page)
        with_english = translation.lang == "en" and weight == 1
        for passage in passages:
            anchor = passage["anchor"]
            own, translated = sections_of(page)[anchor], sections_of(translation)[anchor]
            location = f"{page.url}#{anchor}" if anchor else page.url
            self.entries[location] = Entry(
                location,
                passage["title"],
                passage["text"],
                passage["code"],
                aliases=[translated.heading] if translated.heading else [],
                terms=[],
                defines=[*own.in_bold, *translated.in_bold],
                english=translated.words if with_english else "",
                weight=weight,
            )

    def to_json(self) -> str:
        synonyms = [row.split("; ") for row in SYNONYMS]
        for term in self.terms:
            names = list(dict.fromkeys(spellings(term.name) + spellings(term.translation)))
            synonyms.append(names)
            entry = self.entries.get(term.url) or self.entries.get(term.url.partition("#")[0])
            if entry:
                entry.terms += names
        docs = [vars(entry) for entry in self.entries.values()]
        config = {"synonyms": synonyms, "errors": ERRORS}
        return json.dumps({"config": config, "docs": docs}, ensure_ascii=False)


def one_line(text: str) -> str:
    return " ".join(text.split())


def weight_of(page: Page) -> float:
    return next((weight for kind, weight in WEIGHTS.items() if kind.search(page.name)), 1.0)


@dataclass
class Section:
    """What stands under one heading of a page's source."""

    heading: str = ""
    markdown: str = ""

    @cached_property
    def in_bold(self) -> list[str]:
        return [t for t in BOLD.findall(self.markdown) if not t.endswith((".", ":", "?"))]

    @cached_property
    def words(self) -> str:
        return one_line(NOT_WORDS.sub(" ", self.markdown))


@lru_cache(maxsize=4096)
def sections_of(page: Page) -> defaultdict[str, Section]:
    """By the heading's id. What stands under the title has none."""
    sections, anchor = defaultdict(Section, {"": Section(page.title)}), ""
    for part in page.parts:
        if isinstance(part, Text) and not part.text.startswith("[^"):
            if not (heading := HEADING.fullmatch(part.text)):
                sections[anchor].markdown += f"{part.text} "
            elif heading[3]:
                anchor = heading[3]
                sections[anchor].heading = heading[2]
    return sections


def readable(element: Tag) -> Iterator[str | Tag]:
    """Text in reading order; headings and code blocks come whole."""
    for child in element.children:
        if type(child) is NavigableString:
            yield str(child)
        elif not isinstance(child, Tag) or is_left_out(child):
            continue
        elif child.name in HEADINGS or child.name == "pre":
            yield child
        elif child.name == "math":
            yield child.get_text()
        else:
            yield from readable(child)
            yield "" if child.name in INLINE else " "


def is_left_out(element: Tag) -> bool:
    return not LEFT_OUT.isdisjoint(element.get_attribute_list("class"))
