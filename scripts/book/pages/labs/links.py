"""Where a lab's notebook is, and how to open it."""

import os
import re
from pathlib import PurePosixPath

from book.errors import BookError
from book.pages.source.page import Page, edition_url
from book.pages.views.machine_view import MachineView
from book.pages.views.markup import escape, tag
from book.pages.views.page_view import PageView

COLAB = "https://colab.research.google.com"


def repository() -> str | None:
    name = os.environ.get("BOOK_REPO")
    if name and not re.fullmatch(r"[\w-]+/[\w.-]+", name, re.ASCII):
        raise BookError(f"BOOK_REPO must be owner/name on GitHub, not '{name}'")
    return name or None


def published_url() -> str | None:
    """Where GitHub Pages serves the site."""
    if (repo := repository()) is None:
        return None
    owner, name = repo.split("/")
    host = f"{owner.lower()}.github.io"
    return f"https://{host}/" + ("" if name.lower() == host else f"{name}/")


def notebook_path(lab: Page) -> str:
    return f"{edition_url(lab.lang)}{lab.url}{PurePosixPath(lab.name).stem}.ipynb"


def download_button(href: str, label: str) -> str:
    return tag("a", escape(label), class_="md-button", href=href, download="")


def notebook_buttons(view: PageView, path: str) -> str:
    colab, label = f"{COLAB}/#upload=true", "colab upload"
    if repo := repository():
        colab, label = f"{COLAB}/github/{repo}/blob/gh-pages/{path}", "colab"
    download = download_button(view.page.to_site + path, view.word("notebook"))
    return download + tag("a", view.word(label), class_="md-button", href=colab)


def lab_links(view: PageView, lab: Page) -> str:
    content = notebook_buttons(view, notebook_path(lab))
    run = [d.arguments[0] for d in lab.directives() if d.verb in ("listing", "result")]

    def run_time(shown: MachineView) -> str:
        outcomes = (view.results.on(snippet_id, shown.machine) for snippet_id in run)
        if not (seconds := sum(o.record.seconds for o in outcomes if o and o.record)):
            return ""
        text = f"{max(1, round(seconds))}\u00a0s"
        return view.word("lab time", tag("span", text, class_="value", data_kind="measured"))

    content += view.following("span", lab.name, run_time)
    return tag("div", content, class_="lab-links")
