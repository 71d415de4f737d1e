"""`book pdf`: print a built site to one PDF a language, and link to them from its pages."""

import re
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Browser, Error, Route, sync_playwright
from pypdf import PdfReader

from book.console import print_message
from book.errors import BookError
from book.files import write_atomically
from book.pages.source.page import edition_url
from book.pdf.browser import launch
from book.pdf.print_edition import PrintEdition
from book.project import LANGUAGES
from book.site.contents import CONTENTS_PATH, Contents, pdf_name

ORIGIN = "http://book.invalid/"  # answered from the site's folder, so never looked up
TIME_LIMIT_MS = 600_000
UNLINKED_PDF = re.compile(r'(<a class="[^"]*pdf-link") data-pdf=')


def print_site(out: Path) -> None:
    site = out.resolve()
    if not all((site / edition_url(lang) / CONTENTS_PATH).is_file() for lang in LANGUAGES):
        raise BookError(f"{site} holds no built site: run `book build` with the same --out")
    with sync_playwright() as playwright, launch(playwright) as browser:
        for lang in LANGUAGES:
            try:
                pdf = print_edition(browser, site, PrintEdition(site, lang))
            except Error as error:
                reason = error.message.partition("\n")[0]
                raise BookError(
                    f"Chromium could not print {pdf_name(lang)}: {reason}"
                ) from None
            partial = site / f".{pdf_name(lang)}.partial"
            partial.write_bytes(pdf)
            path = partial.replace(site / pdf_name(lang))
            print_message(
                f"{path}: {len(PdfReader(path).pages)} pages, {len(pdf) / 1e6:.1f} MB"
            )
    link_to_pdfs(site)


def print_edition(browser: Browser, site: Path, edition: PrintEdition) -> bytes:
    """Twice, since only a printed book can tell the contents its page numbers."""
    draft = print_html(browser, site, edition.html({}), with_bookmarks=False)
    return print_html(browser, site, edition.html(page_numbers(draft)), with_bookmarks=True)


def print_html(browser: Browser, site: Path, html: str, with_bookmarks: bool) -> bytes:
    missing: list[str] = []

    def answer(route: Route) -> None:
        url = route.request.url
        path = (site / unquote(urlsplit(url).path).lstrip("/")).resolve()
        if url == ORIGIN:
            route.fulfill(body=html, content_type="text/html; charset=utf-8")
        elif url.startswith(ORIGIN) and path.is_relative_to(site) and path.is_file():
            route.fulfill(path=path)
        else:
            missing.append(url.removeprefix(ORIGIN))
            route.abort()

    with browser.new_page() as page:
        page.set_default_timeout(TIME_LIMIT_MS)
        page.emulate_media(media="print")
        page.route("**/*", answer)
        page.goto(ORIGIN)
        page.evaluate("document.fonts.ready.then(() => {})")
        if missing:
            raise BookError(f"{site} lacks {missing[0]}: run `book build` again")
        return page.pdf(
            prefer_css_page_size=True,
            print_background=True,
            outline=with_bookmarks,
            tagged=with_bookmarks,
        )


def page_numbers(pdf: bytes) -> dict[str, int]:
    """The page of each anchor."""
    reader = PdfReader(BytesIO(pdf))
    return {
        name.removeprefix("/"): (reader.get_destination_page_number(destination) or 0) + 1
        for name, destination in reader.named_destinations.items()
    }


def link_to_pdfs(site: Path) -> None:
    for lang in LANGUAGES:
        edition = site / edition_url(lang)
        for item in Contents.read(edition).items:
            page = edition / item.url / "index.html"
            write_atomically(page, UNLINKED_PDF.sub(r"\1 href=", page.read_text("utf-8")))
