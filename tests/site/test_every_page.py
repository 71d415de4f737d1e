"""Each page in a browser. It is loaded once, then resized and given the other theme."""

import os
from importlib.resources import files

import pytest

from book.pages.source.page import edition_url, page_names, page_url
from book.project import LANGUAGES, Project
from support import ROOT

PATHS = [
    edition_url(lang) + page_url(name)
    for name in page_names(Project(ROOT))
    for lang in LANGUAGES
]
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 700}
SETTLE = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
# Coloured tokens are most of a page's elements, so only one of each kind stays.
PREPARE = """async () => {
    const style = document.head.appendChild(document.createElement("style"));
    style.textContent = "* { transition: none !important; animation: none !important }";
    for (const details of document.querySelectorAll("article details")) details.open = true;
    const kinds = new Set();
    for (const token of document.querySelectorAll("pre span[class]")) {
        if (kinds.has(token.className)) token.replaceWith(token.textContent);
        kinds.add(token.className);
    }
    document.querySelector("article").normalize();
    await document.fonts.ready;
    await Promise.all([...document.images].map((image) => {
        image.loading = "eager";
        return image.decode();
    }));
}"""
AXE = """async ([include, options]) => {
    const { violations } = await axe.run({ include, exclude: ["math"] }, options);
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => ({ id, ...node })))
        .map(({ id, html, failureSummary }) => `${id}: ${html.slice(0, 99)} ${failureSummary}`);
}"""
# Contrast is most of axe's time. It follows from the tags and classes of an element and its
# ancestors, so it is checked for one element of each such kind, on the first page that has one.
MARK_NEW_KINDS = """() => {
    const kind = (e) => e === document.body ? "" : kind(e.parentElement) +
        [e.tagName, e.getAttribute("class"), e.dataset.kind, e.dataset.claim];
    const hasText = (e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
    let count = 0;
    for (const element of document.querySelectorAll("body :not(math *)")) {
        if (hasText(element) && element.checkVisibility() && !sessionStorage[kind(element)]) {
            sessionStorage[kind(element)] = element.dataset.newKind = ++count;
        }
    }
    return count;
}"""
WITHOUT_COPY_BUTTON = """document.querySelectorAll("pre > code").length -
    document.querySelectorAll("pre [data-clipboard-target]").length"""
CODE_THAT_SCROLLS = """[...document.querySelectorAll("pre > code")]
    .filter((code) => code.scrollWidth > code.clientWidth)
    .filter((code) => code.textContent.split("\\n").every((line) => line.length <= 96))
    .map((code) => code.textContent.slice(0, 60))"""
# Material hides what overflows the page. Code and tables may use an article's 16 px margin.
PAST_THE_EDGE = """[...document.querySelectorAll("html, body, article")]
    .filter((box) => box.scrollWidth > box.clientWidth + 16 * (box.tagName === "ARTICLE"))
    .map((box) => `${box.tagName} is ${box.scrollWidth} px wide`)"""


@pytest.fixture(scope="module")
def tab(browser, address):
    """One for all pages, with the list of what has gone wrong in it."""
    axe = pytest.importorskip("axe_playwright_python", reason="axe-core is not installed")
    faults = []
    with browser.new_page() as page:
        page.add_init_script(files(axe).joinpath("axe.min.js").read_text("utf-8"))
        page.on("pageerror", lambda error: faults.append(f"script: {error}"))
        page.on("console", lambda m: m.type == "error" and faults.append(f"console: {m.text}"))
        page.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
        yield page, faults


def axe(page, selector="html", **options):
    return page.evaluate(AXE, [[selector], {"resultTypes": ["violations"], **options}])


@pytest.mark.parametrize("path", PATHS, ids=lambda path: f"/{path}")
def test_page(tab, address, html_of, path):
    if "BOOK_TEST_SITE" in os.environ and path not in html_of:
        pytest.skip("not in this preview")
    page, faults = tab
    faults.clear()
    page.set_viewport_size(DESKTOP)
    page.goto(address + path)
    page.evaluate(PREPARE)
    page.evaluate(SETTLE)
    assert page.evaluate(WITHOUT_COPY_BUTTON) == 0
    faults += [f"scrolls on a desktop: {code}" for code in page.evaluate(CODE_THAT_SCROLLS)]
    faults += axe(page, rules={"color-contrast": {"enabled": False}})
    if page.evaluate(MARK_NEW_KINDS):
        for theme in ("default", "slate"):
            page.evaluate("(theme) => document.body.dataset.mdColorScheme = theme", theme)
            found = axe(page, "[data-new-kind]", runOnly=["color-contrast"])
            faults += [f"{theme} theme, {fault}" for fault in found]
    page.set_viewport_size(PHONE)
    page.evaluate(SETTLE)
    faults += page.evaluate(PAST_THE_EDGE)
    faults += axe(page, runOnly=["scrollable-region-focusable"])
    assert not faults, "\n".join(faults)


def test_the_checks_notice_a_bad_page(tab, address):
    page, _ = tab
    page.set_viewport_size(PHONE)
    page.goto(address)
    bad = (
        '<p class="bad" style="width: 500px; color: #8888">Faint and wide <button></button></p>'
    )
    page.locator("h1").first.evaluate("(h, bad) => h.insertAdjacentHTML('afterend', bad)", bad)
    assert page.evaluate(PAST_THE_EDGE) and page.evaluate(MARK_NEW_KINDS)
    rules = {fault.partition(":")[0] for fault in axe(page, "[data-new-kind]")}
    assert {"color-contrast", "button-name"} <= rules


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_404_page(tab, address, theme):
    page, faults = tab
    faults.clear()
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme=theme)
    page.goto(f"{address}404.html")
    assert not axe(page) + page.evaluate(PAST_THE_EDGE) + faults


@pytest.mark.parametrize("theme", ["default", "slate"])
def test_what_appears_only_in_use(tab, address, page_with, theme):
    page, _ = tab
    page.set_viewport_size(DESKTOP)

    def load(text):
        page.goto(address + page_with(text))
        page.evaluate(PREPARE)
        page.evaluate("(theme) => document.body.dataset.mdColorScheme = theme", theme)

    load('class="quiz"')
    page.locator(".quiz input").first.check()
    page.locator(".quiz button").first.click()
    faults = axe(page, ".quiz")
    load("data-calculator")
    page.locator(".calculator input").first.fill("x")
    faults += axe(page, ".calculator")
    page.locator("a.term").first.focus()
    faults += axe(page, ".definition")
    page.fill(".md-search__input", "tensor")
    page.wait_for_selector(".md-search-result__item")
    assert not faults + axe(page, ".md-search")
