"""The text that the workshop's GPT learns from: the chapter's prose, a paragraph a line."""

import re
from collections import Counter
from functools import lru_cache

from book.pages.source.page import Page, Text
from book.project import Project

NOT_WORDS = re.compile(r"`[^`\n]*`|\$.*?\$|\{\{.*?\}\}|\]\(.*?\)|\[\^.*?\]|<.*?>|\{#.*?\}")
RAREST = 30  # a letter seen less often would widen the model, and teach it nothing


def corpus(project: Project, lang: str) -> str:
    edition = project.docs / lang
    names = sorted(
        p.relative_to(edition).as_posix() for p in edition.glob("chapter/**/[!.]*.md")
    )
    return prose_of(*(Page.read(project, lang, name) for name in names))


@lru_cache(maxsize=4)
def prose_of(*pages: Page) -> str:
    lines = [part.text for page in pages for part in page.parts if isinstance(part, Text)]
    text = NOT_WORDS.sub("", "\n".join(line for line in lines if line[:1].isalpha())).lower()
    letters = {c for c, n in Counter(text).items() if c.isalpha() and n >= RAREST}
    text = "".join(c if c in letters or c in ".,\n" else " " for c in text)
    return "\n".join(re.sub(r" (?=[.,])", "", " ".join(p.split())) for p in text.split("\n"))
