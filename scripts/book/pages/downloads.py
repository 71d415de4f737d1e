"""What every download shares: a lab's, a notebook's and the workshop's."""

import posixpath
import re

from nbformat import NotebookNode, v4

from book.pages.labs.links import published_url
from book.pages.source.page import PAGE_LINK, Page, edition_url, page_url
from book.results.drawn import DrawnFigure

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
# Jupyter and Colab each fold a cell in their own way.
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}


def notebook_json(cells: list[NotebookNode]) -> str:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # not a random one, so that builds are alike
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return str(v4.writes(v4.new_notebook(cells=cells, metadata=metadata), split_lines=False))


def on_paper(figure: DrawnFigure) -> str:
    """A notebook's theme may be dark."""
    return figure.svg.replace("<svg ", '<svg style="background:#fff" ', 1)


def without_the_site(page: Page, text: str) -> str:
    """In a download, a link to a page leads to the published site, or is plain text."""

    def plain(link: re.Match[str]) -> str:
        if not link["path"]:  # a span of code
            return link[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page.name), link["path"]))
        path = edition_url(page.lang) + page_url(target) + (link["anchor"] or "")
        return (
            f"[{link['label']}]({site}{path})" if (site := published_url()) else link["label"]
        )

    return PAGE_LINK.sub(plain, text)
