"""What the theme's templates and scripts need to know about the book."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from mkdocs.config.defaults import MkDocsConfig

from book.pages.book import ExpandedBook
from book.pages.source.page import Page, edition_url
from book.pages.views.machine_names import MachineNames, most_telling
from book.pages.views.markup import with_code
from book.pages.views.page_view import script_path
from book.pages.views.words import word
from book.project import LANGUAGES
from book.results.results import Results
from book.site.contents import pdf_name


def configure_theme(config: MkDocsConfig, book: ExpandedBook, lang: str) -> None:
    config.extra["root_path"] = urlsplit(config.site_url or "").path
    if lang != LANGUAGES[0]:
        config.theme.static_templates.discard("404.html")  # the root's is bilingual
    config.extra["machines"] = machine_options(book.results, lang)
    config.extra["words"] = {
        "switch": word(lang, "switch"),
        "switch_failed": word(lang, "switch failed", "{}", "{}"),  # the script fills these
        "from_disk": with_code(word(lang, "from disk")),
    }
    config.site_name = word(lang, "book")
    config.copyright = word(lang, "licence")
    config.theme["language"] = lang
    config.mdx_configs.setdefault("toc", {})["permalink_title"] = word(lang, "permalink")
    for palette, action in zip(config.theme["palette"], ["to dark", "to light"], strict=True):
        palette["toggle"]["name"] = word(lang, action)


def page_meta(page: Page, site_url: str | None) -> dict[str, Any]:
    return {
        "editions": editions_of(page, site_url),
        "site_root": f"./{page.to_site}",
        "machine_script": page.to_site + script_path(page, "{}"),
    }


@dataclass(frozen=True)
class MachineOption:
    id: str
    name: str
    label: str
    kind: str


def machine_options(results: Results, lang: str) -> list[MachineOption]:
    """For the switch in the header, the build's own first."""
    options = []
    for machine in results.choices:
        name = label = MachineNames(results, lang).name(machine)
        if records := results.records.get(machine):
            label += f" · {most_telling(records).machine['device_name']}"
        kind = "GPU" if machine in results.accelerators else "CPU"
        options.append(MachineOption(machine, name, label, kind))
    return options


def editions_of(page: Page, site_url: str | None) -> list[dict[str, str | None]]:
    """For the templates: this page, and the book's PDF, in each language."""
    published = site_url and site_url.removesuffix(edition_url(page.lang))
    return [
        {
            "lang": lang,
            "name": word(lang, "language"),
            "url": f"./{page.to_site}{edition_url(lang)}{page.url}",
            "published": published and f"{published}{edition_url(lang)}{page.url}",
            "pdf": page.to_site + pdf_name(lang),
            "download": word(lang, "pdf"),
        }
        for lang in LANGUAGES
    ]
