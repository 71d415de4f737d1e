"""`book pdf` on a few pages of the real site: the whole book would take minutes."""

import json
import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

from book.pdf.print_edition import drop_introduction
from support import book

KEPT = ("chapter/08-platforms/", "chapter/04-execution/eager/", "manual/write-a-page/")


def poppler(*command):
    if not shutil.which(command[0]):
        pytest.skip("poppler-utils is not installed")
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.fixture
def short_site(site, tmp_path):
    copy = shutil.copytree(site, tmp_path / "a site")
    for path in (copy / "contents.json", copy / "en/contents.json"):
        contents = json.loads(path.read_text("utf-8"))
        contents["items"] = [item for item in contents["items"] if item["url"] in KEPT]
        path.write_text(json.dumps(contents), "utf-8")
    return copy


def test_printing(browser, short_site, serve, visit):
    done = book("pdf", "--out", short_site)
    assert done.returncode == 0, done.stdout
    for lang, edition in [("vi", short_site), ("en", short_site / "en")]:
        pdf = short_site / f"framework-{lang}.pdf"
        pages = [squeezed(page) for page in poppler("pdftotext", "-raw", pdf, "-").split("\f")]
        text = "".join(pages)
        source = BeautifulSoup((edition / KEPT[0] / "index.html").read_bytes(), "html.parser")
        title = squeezed(source.h1.text.rstrip("¶"))
        assert squeezed(source.select(".md-header__topic")[0].text) in pages[0]
        contents = poppler("pdftotext", "-layout", "-f", "2", "-l", "2", pdf, "-")
        number = re.search(r"^ *8\. .* (\d+)$", contents, re.MULTILINE)[1]
        assert pages[int(number) - 1].removeprefix(number).startswith(title)
        for code in source.select("article > .highlight code"):
            assert all(squeezed(line) in text for line in code.text.splitlines())
        for answer in source.select(".quiz details > p:not(:has(math))"):
            assert squeezed(answer.text)[:25] in text
        assert squeezed(source.select(".short-link")[0].text) not in text
        for screen_only in ("Try your own", "Hãy thử với số liệu", "raw data", "http.server"):
            assert squeezed(screen_only) not in text
        assert "cpu-2core·" in text and "cpu-torch2.11" not in text
        assert "{{listing" not in text  # from the manual
        assert "STIXTwoMath" in poppler("pdffonts", pdf)
        raw = pdf.read_bytes()
        targets = set(re.findall(rb"/Dest /(\S+?)[\s>]", raw))
        assert len(targets) > 10 and all(b"/%s [" % name in raw for name in targets)
        assert b"/Outlines" in raw and b"book.invalid" not in raw

    with serve(short_site) as root:
        page = visit(f"{root}en/{KEPT[0]}")
        links = page.locator(".pdf-link:visible").evaluate_all("all => all.map(a => a.href)")
    assert links == [f"{root}framework-{lang}.pdf" for lang in ("en", "vi", "en")]


@pytest.mark.parametrize(
    ("before", "left"),
    [
        ("It is <b>1.5</b>. So it is. Try <i>your</i> own:", "It is 1.5. So it is."),
        ('It fits. <span><span class="claim">✓</span></span> Try it:', "It fits. ✓"),
        ("Try your own figures:", ""),
        ("It is repaid. It is quick.", "It is repaid. It is quick."),
    ],
)
def test_a_sentence_that_leads_to_a_calculator_goes_with_it(before, left):
    soup = BeautifulSoup(f"<p>{before}</p><form></form>", "html.parser")
    drop_introduction(soup.form)
    assert soup.text == left


def test_a_site_without_pdfs_offers_none(visit):
    assert visit("").locator(".pdf-link:visible, .pdf-link[href]").count() == 0


def test_no_built_site(tmp_path):
    pytest.importorskip("playwright")
    done = book("pdf", "--out", tmp_path)
    assert done.returncode == 1 and "run `book build`" in done.stdout


def test_no_browser(short_site, tmp_path):
    pytest.importorskip("playwright")
    nowhere = {"PATH": tmp_path, "PLAYWRIGHT_BROWSERS_PATH": tmp_path}
    for setting, advice in [("", "no Chromium found"), ("no-such", "is not a program")]:
        done = book("pdf", "--out", short_site, BOOK_CHROMIUM=setting, **nowhere)
        assert done.returncode == 1 and advice in done.stdout and "Traceback" not in done.stdout
    assert not list(short_site.glob("*.pdf"))
