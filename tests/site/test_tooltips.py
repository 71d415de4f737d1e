import pytest

from book.errors import BookError
from book.pages.source.glossary import read_glossary
from book.pages.source.page import Page
from book.site.article import Article
from book.site.tooltips import Tooltips

HEADER = "# Glossary\n\n| a | b | c | d |\n|---|---|---|---|\n"
TERMS = {
    "vi": {"băng": "tape", "băng thông": "bandwidth", "điều phối": "dispatch"},
    "en": {"tensor": "tensor", "view": "view", "multilayer perceptron (MLP)": "MLP"},
}


def annotate(lang, html, terms=None):
    rows = "".join(
        f"| {name} | {other} | Of `a | b` <i>. | [4](chapter/04.md#x) |\n"
        for name, other in (TERMS[lang] if terms is None else terms).items()
    )
    glossary = read_glossary({"glossary.md": Page(lang, "glossary.md", HEADER + rows)})
    article = Article(html)
    Tooltips(glossary, lang).add_to(article.soup, Page(lang, "primer/a.md", ""))
    return article.soup


@pytest.mark.parametrize(
    "lang, html, linked",
    [
        ("en", "<p>Tensors, a tensor and an MLP.</p>", ["Tensors", "MLP"]),
        ("en", "<h2>tensor</h2><code>tensor</code><a>tensor</a><math>tensor</math>", []),
        ("en", "<pre>tensor</pre><p>TensorFlow, in my view</p>", []),
        ("en", "<p>a <strong>view</strong></p>", ["view"]),
        (
            "vi",
            "<p>Điều phối, băng thông, băng thông, đóng băng</p>",
            ["Điều phối", "băng thông"],
        ),
        ("vi", "<p>cuộn băng (tape)</p>", ["băng"]),
    ],
)
def test_only_the_first_use_in_prose_is_linked(lang, html, linked):
    assert [link.text for link in annotate(lang, html).select("a.term")] == linked


def test_definition_holds_code_the_translation_and_the_section():
    soup = annotate("vi", "<p>điều phối &lt;b&gt;</p>")
    assert soup.p.text == "điều phối <b>"
    assert soup.a["href"] == "../../glossary/#term-dispatch"
    definition = soup.find(id=soup.a["aria-describedby"])
    assert (definition.i.text, definition.p.text) == ("dispatch", "Of a | b <i>.")
    assert (definition.code.text, definition.a["href"]) == ("a | b", "../../chapter/04/#x")


def test_no_glossary_means_no_tooltips():
    assert read_glossary({}) == []
    assert str(annotate("en", "<p>tensor</p>", terms={})) == "<p>tensor</p>"


def test_a_malformed_row_is_blamed():
    with pytest.raises(BookError, match=r"docs/en/glossary.md, line 5"):
        read_glossary({"glossary.md": Page("en", "glossary.md", HEADER + "| a | b | c |\n")})


def term_and_definition(page):
    term = page.locator("a.term").first
    return term, page.locator(f"[id='{term.get_attribute('aria-describedby')}']")


def test_pointer_and_keyboard(visit):
    page = visit("chapter/02-three-problems/")
    term, definition = term_and_definition(page)
    assert definition.is_hidden()
    term.hover()
    assert definition.is_visible()
    page.mouse.move(0, 0)
    definition.wait_for(state="hidden")
    term.focus()
    assert definition.is_visible()
    page.keyboard.press("Escape")
    assert definition.is_hidden()
    page.keyboard.press("Enter")
    page.wait_for_selector("tr:target")


def test_touch(visit, phone):
    page = visit("en/chapter/02-three-problems/", **phone)
    term, definition = term_and_definition(page)
    term.tap()
    box = definition.bounding_box()
    assert 0 <= box["x"] <= 375 - box["width"] and 0 <= box["y"] <= 700 - box["height"]
    page.tap(".md-header__title")
    assert definition.is_hidden()
    term.tap()
    target = definition.locator("a").evaluate("link => link.href")
    definition.locator("a").tap()
    page.wait_for_url(target)
