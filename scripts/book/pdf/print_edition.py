"""Join a built edition's pages into one HTML document, ready to print."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import NavigableString, Tag

from book.pages.source.page import edition_url
from book.pages.views.markup import escape, tag
from book.pages.views.words import word
from book.site.article import Article
from book.site.contents import Contents, Item

SCREEN_ONLY = (
    ".short-link, .calculator, .headerlink, .definition, .lab-links, "
    ".footnote-backref, .md-button, img[src$='#only-dark'], .tabbed-set > input, .screen-only"
)
SENTENCE_END = re.compile(r".*[.!?](?=\s)", re.DOTALL)


class PrintEdition:
    def __init__(self, site: Path, lang: str) -> None:
        self.lang = lang
        self.prefix = edition_url(lang)
        self.folder = site / self.prefix
        self.contents = Contents.read(self.folder)
        self.items = [i for i in self.contents.items if not i.url.startswith("manual/")]
        self.anchors = {self.prefix + i.url: f"p{n}" for n, i in enumerate(self.items)}
        self.body = "".join(self._chapter(item) for item in self.items)

    def html(self, page_numbers: Mapping[str, int]) -> str:
        """Served from the site's root. The page numbers are from an earlier printing."""
        title = escape(word(self.lang, "book"))
        sheets = [
            *sorted(self.folder.glob("assets/stylesheets/main.*.css")),
            self.folder / "assets/styles/book.css",
            self.folder / "assets/styles/print.css",
        ]
        links = "".join(
            f'<link rel="stylesheet" href="/{sheet.relative_to(self.folder).as_posix()}">'
            for sheet in sheets
        )
        return (
            f'<!doctype html><html lang="{self.lang}" dir="ltr"><head><meta charset="utf-8">'
            f'<title>{title}</title>{links}</head><body class="md-typeset" '
            f'data-md-color-scheme="default">{self._title_page(title)}'
            f"{self._contents(page_numbers)}{self.body}"
            '<script src="/assets/scripts/tables.js"></script></body></html>'
        )

    def _title_page(self, title: str) -> str:
        lines = [tag("p", title, class_="title"), tag("p", word(self.lang, "printed"))]
        if self.contents.site_url:
            url = self.contents.site_url
            lines.append(tag("p", tag("a", escape(url), href=url)))
        lines.append(tag("p", word(self.lang, "licence"), class_="licence"))
        return tag("header", "".join(lines), class_="title-page")

    def _contents(self, page_numbers: Mapping[str, int]) -> str:
        rows = ""
        for item in self.items:
            anchor = self.anchors[self.prefix + item.url]
            number = tag("span", str(page_numbers.get(anchor, "")))
            row = tag("span", escape(item.title)) + number
            rows += tag("a", row, href=f"#{anchor}", class_=f"depth-{item.depth}")
        return tag("nav", tag("h1", word(self.lang, "contents")) + rows, class_="contents")

    def _chapter(self, item: Item) -> str:
        page = (self.folder / item.url / "index.html").read_text("utf-8")
        inside = page.partition("<article")[2].partition(">")[2].rpartition("</article>")[0]
        article = Article(inside)
        soup, url = article.soup, self.prefix + item.url
        for element in soup.select(SCREEN_ONLY):
            drop_introduction(element)
            element.extract()
        for summary in soup.select("details.standalone > summary"):  # too long to print
            note = f"{summary.text} ({word(self.lang, 'on the website')})"
            if fold := summary.parent:
                fold.replace_with(soup.new_tag("p", attrs={"class": "skipped"}, string=note))
        for term in soup.select("a.term"):
            term.unwrap()
        for details in soup.select("details"):
            details["open"] = ""
        for tabs in soup.select(".tabbed-set"):
            show_every_tab(tabs)
        for image in soup.select("img"):
            image["src"] = urljoin(f"/{url}", str(image["src"])).partition("#")[0]
            image["loading"] = "eager"
        for element in soup.select("[id]"):
            element["id"] = f"{self.anchors[url]}-{element['id']}"
        for link in soup.select("a[href]"):
            if href := self._link(url, str(link["href"])):
                link["href"] = href
            else:
                link.insert_after(f" ({word(self.lang, 'on the website')})")
                link.unwrap()
        # Bookmarks nest by the headings' levels; a class keeps each heading's look.
        for heading in soup.select("h1, h2, h3, h4"):
            heading["class"] = f"level-{heading.name[1]}"
            heading.name = f"h{min(6, int(heading.name[1]) + item.depth)}"
        return tag("section", str(article), id=self.anchors[url], class_="chapter")

    def _link(self, page_url: str, href: str) -> str | None:
        """What is not printed is on the published site, if that is known."""
        if urlsplit(href).scheme:
            return href
        address = urljoin(f"/{page_url}", href).removeprefix("/")
        path, _, fragment = address.partition("#")
        if anchor := self.anchors.get(path):
            return f"#{anchor}-{unquote(fragment)}" if fragment else f"#{anchor}"
        site_url = self.contents.site_url
        return site_url and site_url.removesuffix(self.prefix) + address


def drop_introduction(block: Tag) -> None:
    """A sentence that ends in a colon leads to the block below it, and goes when that goes."""
    paragraph = block.find_previous_sibling()
    if paragraph is None or paragraph.name != "p" or not paragraph.text.rstrip().endswith(":"):
        return
    for node in reversed(list(paragraph.children)):
        if isinstance(node, NavigableString) and (earlier := SENTENCE_END.match(node)):
            node.replace_with(earlier[0])
            return
        if isinstance(node, Tag) and ends_a_sentence(node):
            return
        node.extract()
    paragraph.extract()


def ends_a_sentence(element: Tag) -> bool:
    """A claim's mark and a footnote's number stand after the full stop."""
    is_mark = element.name == "sup" or element.select_one(".claim") is not None
    return is_mark or element.text.endswith((".", "!", "?"))


def show_every_tab(tabs: Tag) -> None:
    blocks = tabs.select(":scope > .tabbed-content > .tabbed-block")
    labels = tabs.select(":scope > .tabbed-labels > label")
    for label, block in zip(labels, blocks, strict=True):
        label.name, label.attrs = "p", {}
        label["class"], block["class"] = "panel-name", "panel"
        block.insert(0, label)
    tabs.clear()
    tabs.extend(blocks)
    tabs["class"] = "panels"
