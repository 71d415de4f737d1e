"""Link the first use of each glossary term on a page, and add the definition that it shows."""

import re
from collections.abc import Sequence

from bs4 import BeautifulSoup, NavigableString, Tag

from book.pages.source.glossary import GLOSSARY, Term, spellings
from book.pages.source.page import Page, page_url
from book.pages.views.markup import escape, tag, with_code
from book.site.maths import render_dollars

NOT_PROSE = {"a", "code", "pre", "math", "summary", "th", "form", "label"} | {
    f"h{level}" for level in range(1, 7)
}
NOT_PROSE_CLASSES = {
    *("admonition-title", "claim", "exhibit", "footnote", "lab-links", "machine-note"),
    *("output", "standalone", "short-link", "value", "claim-list"),
    "quiz",  # a definition could give the answer away
}
# These often mean something else ("we call"), as does a lone syllable ("khối lượng").
EVERYDAY = {"block", "branch", "call", "class", "contract", "copy", "example", "export", "key"}
EVERYDAY |= {"label", "launch", "lever", "method", "principle", "rate", "sample", "view"}
SYLLABLE = re.compile(r"[^\W\d]*[^\x00-\x7f][^\W\d]*")


class Tooltips:
    def __init__(self, terms: Sequence[Term], lang: str) -> None:
        self.terms = terms
        self.other_lang = "en" if lang == "vi" else "vi"
        self.by_name = {name.lower(): t for t in reversed(terms) for name in spellings(t.name)}
        # The longest wins, so that "băng thông" is never read as "băng".
        names = "|".join(map(re.escape, sorted(self.by_name, key=len, reverse=True)))
        plural = "(?:e?s)?" if lang == "en" else ""
        self.pattern = re.compile(rf"(?<![\w-])({names}){plural}(?![\w-])", re.IGNORECASE)

    def add_to(self, soup: BeautifulSoup, page: Page) -> None:
        if page.name == GLOSSARY:
            for row, term in zip(soup.select("tbody > tr"), self.terms, strict=True):
                row["id"] = term.id
                row.select("td")[1]["lang"] = self.other_lang
        elif self.terms and not page.name.startswith("manual/"):
            used: list[Term] = []
            for text in prose(soup):
                self._link_terms(soup, text, page, used)
            tips = "".join(self._tip(term, page) for term in used)
            soup.append(BeautifulSoup(tips, "html.parser"))

    def _link_terms(
        self, soup: BeautifulSoup, text: NavigableString, page: Page, used: list[Term]
    ) -> None:
        pieces: list[str | Tag] = []
        end = 0
        for match in self.pattern.finditer(text):
            term = self.by_name.get(match[1].lower())
            if term is None or term in used or not means_the_term(match, text, term):
                continue
            used.append(term)
            attributes = {
                "class": "term",
                "href": f"{page.to_edition}{page_url(GLOSSARY)}#{term.id}",
                "aria-describedby": f"tip-{term.id}",
            }
            link = soup.new_tag("a", attrs=attributes, string=match[0])
            pieces += [text[end : match.start()], link]
            end = match.end()
        if pieces:
            text.replace_with(*pieces, text[end:])

    def _tip(self, term: Term, page: Page) -> str:
        translation = tag("i", escape(term.translation), lang=self.other_lang)
        section = tag(
            "a", with_code(term.section), href=page.to_edition + term.url, tabindex=-1
        )
        definition = render_dollars(term.definition, with_code)
        content = (
            f"{tag('b', escape(term.name))} · {translation}{tag('p', definition)}{section}"
        )
        return tag(
            "div", content, class_="definition", id=f"tip-{term.id}", role="tooltip", hidden=""
        )


def prose(element: Tag) -> list[NavigableString]:
    found = []
    for child in element.children:
        if type(child) is NavigableString:
            found.append(child)
        elif (
            isinstance(child, Tag)
            and child.name not in NOT_PROSE
            and NOT_PROSE_CLASSES.isdisjoint(child.get_attribute_list("class"))
        ):
            found += prose(child)
    return found


def means_the_term(match: re.Match[str], text: NavigableString, term: Term) -> bool:
    """An everyday word counts only in bold, or before its translation."""
    name = match[1].lower()
    if name not in EVERYDAY and not SYLLABLE.fullmatch(name):
        return True
    in_bold = text.parent is not None and text.parent.name == "strong" and text == match[0]
    after = text[match.end() :].lower()
    return in_bold or any(
        after.startswith(f" ({n.lower()}") for n in spellings(term.translation)
    )
