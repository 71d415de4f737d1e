"""Number footnotes as a reader meets them. Markdown reaches tables and callouts out of turn."""

from bs4 import BeautifulSoup

from book.pages.views.words import word


def renumber_footnotes(soup: BeautifulSoup, lang: str) -> None:
    numbers: dict[str, int] = {}
    for reference in soup.find_all("a", class_="footnote-ref"):
        target = str(reference["href"]).removeprefix("#")
        reference.string = str(numbers.setdefault(target, len(numbers) + 1))
    if not numbers:
        return
    notes = soup.select(".footnote > ol")[0]
    for note in sorted(
        notes.find_all("li", recursive=False),
        key=lambda note: numbers.get(str(note["id"]), len(numbers) + 1),
    ):
        notes.append(note)
    for link in notes.find_all("a", class_="footnote-backref"):
        link["title"] = word(lang, "back to text")
