"""Find the sentence that each claim checks, in the pages of one language."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from book.pages.source.page import DIRECTIVE, HEADING, Page, Text, page_names, read_directive
from book.project import Project

CLAIM = re.compile(r"\s*\{\{\s*claim\s[^{}]*\}\}")
FOOTNOTE = re.compile(r"\[\^[^\]]+\]:?")
LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
LINE_START = re.compile(r"\s*(?:[-*+>]|\d+\.)?\s+")
# Not within code or maths, nor after a bold lead-in's number, as in **2.**
SENTENCE_END = re.compile(r"`[^`]*`|\$[^$]+\$|\*\*\d+\.|(?P<end>[.!?][*\"”)]*)(?=\s|$)")


@dataclass(frozen=True)
class ClaimSentence:
    snippet_id: str
    name: str
    markdown: str  # with its `value` directives
    lead_in: tuple[str, ...]  # the sentences before it in its paragraph, which it may lean on
    page: Page
    line: int
    heading: str


def claim_sentences(project: Project, lang: str) -> list[ClaimSentence]:
    """The first use of each claim, in reading order."""
    pages = {name: Page.read(project, lang, name) for name in page_names(project)}

    def place(page: Page) -> list[tuple[float, str]]:
        """A folder stands where its index does, and its index first within it."""
        folders = reversed(PurePosixPath(page.name).parents[:-1])
        names = [f"{folder}/index.md" for folder in folders]
        names += [] if page.name in names else [page.name]
        return [(pages[n].meta.get("order", 0) if n in pages else 0, n) for n in names]

    found: dict[tuple[str, str], ClaimSentence] = {}
    for page in sorted(pages.values(), key=place):
        for sentence in sentences_of(page):
            found.setdefault((sentence.snippet_id, sentence.name), sentence)
    return list(found.values())


@lru_cache(maxsize=4096)
def sentences_of(page: Page) -> tuple[ClaimSentence, ...]:
    heading, above, sentences = "", "", []
    for part in page.parts:
        if not isinstance(part, Text):
            continue
        if title := HEADING.fullmatch(part.text):
            heading = "" if title[1] == "#" else title[2]
        for match in DIRECTIVE.finditer(part.text):
            if match["words"] and (found := read_directive(match, part.line)).verb == "claim":
                before, after = part.text[: match.start()], part.text[match.end() :]
                is_alone = not plain(before).strip()
                *lead_in, text = (
                    sentences_to(above) if is_alone else sentences_to(before, after)
                )
                snippet_id, name = found.arguments
                sentences.append(
                    ClaimSentence(
                        snippet_id, name, text, tuple(lead_in), page, part.line, heading
                    )
                )
        above = part.text if part.text.strip() else above
    return tuple(sentences)


def plain(markdown: str) -> str:
    return LINK.sub(r"\1", FOOTNOTE.sub("", CLAIM.sub("", markdown)))


def sentences_to(before: str, after: str = "") -> list[str]:
    """Up to the one that ends at a mark, or goes on past it. In a table, the mark's row."""
    before, line = plain(before).rstrip(), plain(before.rstrip() + after)
    if line.lstrip().startswith("|"):
        cells = (cell.strip() for cell in re.split(r"(?<!\\)\|", line))
        return [" · ".join(filter(None, cells))]
    ends = [match.end() for match in SENTENCE_END.finditer(line) if match["end"]]
    indent = LINE_START.match(line)
    starts = [indent.end() if indent else 0, *(end for end in ends if end < len(before))]
    stop = min([len(line), *(end for end in ends if end >= len(before))])
    return [line[a:b].replace("**", "").strip() for a, b in pairwise([*starts, stop])]
