"""What the built files show without a browser."""

import html
import json
import re
from collections import Counter
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import BeautifulSoup

PUBLISHED = "https://owner.github.io/book/"
COLAB = "https://colab.research.google.com/github/owner/book/blob/gh-pages/"


def attributes(page, *names):
    markup = re.sub(r"<pre\b.*?</pre>|<code\b.*?</code>", "", page, flags=re.DOTALL)
    found = re.findall(rf"""\s(?:{"|".join(names)})=(["'])(.*?)\1""", markup)
    return [html.unescape(value) for _, value in found]


def test_no_link_or_anchor_is_dead(site, html_of):
    ids = {path: set(attributes(page, "id")) for path, page in html_of.items()}
    links = [
        (path, a) for path, page in html_of.items() for a in attributes(page, "href", "src")
    ]
    for edition in ("", "en/"):
        index = json.loads((site / edition / "search/search_index.json").read_text("utf-8"))
        links += [(edition, f"./{entry['location']}") for entry in index["docs"]]
    dead = set()
    for path, link in links:
        url = urljoin(PUBLISHED + path, link)
        if urlsplit(url).netloc == urlsplit(PUBLISHED).netloc:
            target, _, anchor = unquote(url.removeprefix(PUBLISHED)).partition("#")
            if target in ids:
                is_alive = not anchor or anchor in ids[target]
            else:
                is_alive = (site / target).is_file()
            if not is_alive:
                dead.add(f"/{path} -> {link}")
    assert len(links) > 20 * len(html_of)
    assert not sorted(dead)


def test_ids_are_unique(html_of):
    for path, page in html_of.items():
        assert not [name for name, n in Counter(attributes(page, "id")).items() if n > 1], path


def test_pages_name_their_language_and_their_translation(html_of):
    for path, page in html_of.items():
        assert f'<html lang="{"en" if path.startswith("en/") else "vi"}"' in page, path
        name = path.removeprefix("en/")
        alternates = re.findall(r'<link rel="alternate" hreflang="(\w+)" href="(.*?)"', page)
        assert alternates == [("vi", PUBLISHED + name), ("en", f"{PUBLISHED}en/{name}")]


def test_pages_are_light(html_of):
    sizes = {path: len(page.encode()) for path, page in html_of.items()}
    assert not {path: size for path, size in sizes.items() if size > 300_000}


def test_each_lab_opens_its_own_notebook_in_colab(site, html_of):
    labs = [path for path in html_of if re.search(r"labs/\d", path)]
    assert labs
    for path, page in html_of.items():
        notebooks = [a.removeprefix(COLAB) for a in attributes(page, "href") if COLAB in a]
        for notebook in notebooks:
            assert json.loads((site / notebook).read_text("utf-8"))["cells"]
            assert notebook.startswith("en/") == path.startswith("en/")
        if path in labs:
            assert notebooks[0].startswith(path)


def test_no_latex_or_markdown_is_left_unrendered(html_of):
    left = {}
    for path, page in html_of.items():
        article = page.partition("<article")[2].partition("</article>")[0]
        text = re.sub(r"<(pre|code)\b.*?</\1>|<[^>]+>", " ", article, flags=re.DOTALL)
        if found := re.findall(
            r".{0,20}(?:\\[a-z(\[]|\$|\*\*|\[\^|\{#|!!! |\?\?\? |\]\().{0,20}", text
        ):
            left[path] = found
    assert not left


def test_the_maths_font_is_published_with_its_licence(site):
    assert "SIL OPEN FONT LICENSE" in (site / "assets/fonts/OFL.txt").read_text("utf-8")


def test_a_download_is_plain_markdown(site):
    files = list(site.glob("downloads/*/*.md"))
    assert len(files) == 4
    for text in (file.read_text("utf-8") for file in files):
        assert text.startswith("# ") and "{#" not in text


def test_a_part_of_a_plain_python_program_shows_what_it_prints(html_of):
    for path, count in [("en/primer/mini-framework/", 2), ("en/primer/mini-parts/", 3)]:
        assert html_of[path].count('<div class="output"><div class="output-label">') == count


def test_a_prediction_is_marked_as_modelled(results, html_of):
    for snippet, name in [
        ("scaling/decode", "predicted"),
        ("your_model/second_step", "second"),
    ]:
        assert results.quoted(snippet).values[name].modelled
    page = BeautifulSoup(html_of["en/your-model/3-out-of-memory/"], "html.parser")
    result = page.select_one("[data-snippet='your_model/second_step']")
    assert result["data-kind"] == "modelled" and "measured" not in result.text.lower()


def test_every_listed_claim_accounts_for_each_machine(results, html_of):
    claims = BeautifulSoup(html_of["en/machines/"], "html.parser").select(".claim-list li")
    assert len(claims) > 100
    for text in (claim.text.lower() for claim in claims):
        unnamed = [machine for machine in results.machines if machine.lower() not in text]
        assert len(unnamed) <= sum(map(int, re.findall(r"and (\d+) more", text))), text
    assert any(re.search(r"size \d+ × \d+", claim.text) for claim in claims)
