"""One machine at a time: in the real book, and in a small one that has fifty machines."""

import re

import pytest
from bs4 import BeautifulSoup

from book.cli import main
from small_book import SmallBook

ROOFLINE = "chapter/04-execution/"
GPU = {"device": "cuda", "device_name": 'NVIDIA <b>X9</b> "$1$"'}
PAGE = """# Title

First sentence. It is {{ value demo/first count }}. {{ claim demo/first few }} Last sentence.

Fixed: {{ value demo/first count m01 }}, and another: {{ value demo/second count }}.

Unchecked **so far**.{{ claim demo/first elsewhere }} Also few. {{ claim demo/second few }}

{{ result demo/first }}

{{ result demo/second }}
"""
FAILED_SENTENCES = (
    "[...CSS.highlights.get('failed-claim')].map((range) => String(range).trim())"
)


def choose(page, machine):
    page.select_option("#machine-choice", machine)
    shows(page, machine)


def shows(page, machine):
    page.wait_for_selector(f"html[data-machine='{machine}']:not(.awaits-machine)")


def texts(page, selector):
    return [text.replace("\u00a0", " ") for text in page.locator(selector).all_text_contents()]


@pytest.fixture(scope="module")
def fifty(tmp_path_factory):
    """m00 to m48 have counts of 3 or 7. x9 has a GPU, which only demo/first used."""
    small = SmallBook(tmp_path_factory.mktemp("fifty") / "sách của tôi")
    small.write_snippet("demo/second", small.snippet("demo/first").source)
    small.write_page("index.md", PAGE)
    small.write_page("machines.md", "# Machines\n\n{{ machines claims }}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(small.root)
        assert main(["measure", "--save", "m00"]) == 0

        def copy(name, machine, count, **facts):
            record = small.record("m00", name)
            data, facts = record.data | {"count": count}, record.machine | facts
            small.republish("m00", name, to=machine, data=data, machine=facts)

        for number in range(1, 49):
            copy("demo/first", f"m{number:02}", 7 if number == 48 else 3)
        copy("demo/first", "x9", 3, **GPU)
        copy("demo/second", "x9", 7)
        assert main(["build", "--machine", "m00"]) == 0
    return small.site


@pytest.fixture
def small_site(fifty, serve):
    with serve(fifty) as root:
        yield root


def test_the_last_of_fifty_machines_is_shown_whole(visit, small_site, phone):
    page = visit(f"{small_site}en/", **phone)
    assert page.locator("#machine-choice option").count() == 50
    before = page.inner_html("article")
    assert page.evaluate(FAILED_SENTENCES) == []
    choose(page, "m48")
    assert texts(page, ".value") == ["7 B", "3 B", "3 B"]
    assert texts(page, "[data-claim=fails]")[0].startswith("✗ did not hold on m48 (count = 7 B")
    assert page.evaluate(FAILED_SENTENCES) == ["It is 7\u00a0B."]
    assert texts(page, ".provenance b + b") == ["m48", "m00"]
    assert texts(page, ".borrowed") == [" (m00)"] * 2
    assert texts(page, ".skipped") == [
        "m48 has not measured this. What follows was measured on m00."
    ]
    assert ": m48 · " in page.inner_text(".machine-note")
    assert page.locator(".md-typeset__scrollwrap table").count() == 2
    page.locator(".figure img:visible").first.evaluate("image => image.decode()")
    choose(page, "m00")
    assert re.sub(r' tabindex="0"', "", page.inner_html("article")) == before


def test_a_cpu_result_never_goes_under_the_gpus_name(visit, small_site):
    page = visit(f"{small_site}en/?machine=x9")
    shows(page, "x9")
    assert texts(page, ".provenance b + b") == ["x9", "CPU of the X9 machine"]
    assert texts(page, ".borrowed") == [" (CPU of the X9 machine)"]
    assert "did not hold on the CPU of the X9 machine" in page.inner_text("[data-claim=fails]")
    for place in (".provenance", "#machine-choice [value=x9]"):
        assert GPU["device_name"] in texts(page, place)[0]


def test_claims_are_listed_as_sentences_with_differences_first(visit, small_site):
    page = visit(f"{small_site}en/machines/")
    assert texts(page, ".claim-list summary") == [
        "False on at least one machine: 2",
        "Not yet checked on any machine: 1",
    ]
    assert texts(page, ".claim-list a") == ["It is 3 B.", "Also few.", "Unchecked so far."]
    fails, holds = texts(page, ".claim-list li:first-child small")[:2]
    assert fails.startswith("✗ did not hold on m48 (count = 7 B")
    assert holds == "✓ holds on m00, m01, m02, m03 and 45 more"
    page.click(".claim-list a")
    page.wait_for_selector(":target > [data-claim=holds]")


def test_a_sentence_with_two_claims_is_listed_once(site):
    listed = BeautifulSoup((site / "en/machines/index.html").read_text("utf-8"), "html.parser")
    for section in listed.select(".claim-list ul"):
        sentences = [link.text for link in section.select("a")]
        assert len(sentences) == len(set(sentences))
    assert len(listed.select(".claim-list a")) > 100


def test_a_machine_that_cannot_be_loaded_is_not_claimed(visit, small_site):
    page = visit(f"{small_site}en/")
    page.route("**/by-machine/**", lambda route: route.abort())
    page.select_option("#machine-choice", "m48")
    assert "m48 could not be loaded" in page.wait_for_selector("#switch-failed").inner_text()
    assert (page.input_value("#machine-choice"), texts(page, ".value")[0]) == ("m00", "3 B")
    page.unroute("**/by-machine/**")
    choose(page, "m48")
    assert page.is_hidden("#switch-failed") and texts(page, ".value")[0] == "7 B"


def test_print_no_scripts_and_an_unknown_name_give_the_builds_machine(visit, small_site):
    page = visit(f"{small_site}?machine=m48")
    shows(page, "m48")
    for event, count in [("beforeprint", "3 B"), ("afterprint", "7 B")]:
        page.evaluate("(name) => dispatchEvent(new Event(name))", event)
        assert texts(page, ".value")[0] == count
    page = visit(f"{small_site}?machine=m48", java_script_enabled=False)
    assert page.locator(".value").first.inner_text() == "3\u00a0B"
    assert page.is_hidden(".machine-switch")
    page = visit(f"{small_site}?machine=no-such")
    assert (page.input_value("#machine-choice"), texts(page, ".value")[0]) == ("m00", "3 B")


def test_a_site_opened_from_disk(visit, fifty):
    page = visit((fifty / "index.html").as_uri())
    assert "python -m http.server" in page.inner_text("#from-disk")
    choose(page, "m48")
    page.click(".language-switch")
    page.wait_for_url("**/en/index.html?machine=m48")
    page.click(".md-footer__link--next")
    shows(page, "m48")
    page.click(".claim-list a")
    assert page.wait_for_selector(":target > [data-claim=fails]").is_visible()


def test_a_sitemap_is_whole_or_absent(fifty, site, html_of):
    assert not list(fifty.rglob("sitemap.*"))
    listed = "".join(path.read_text("utf-8") for path in site.rglob("sitemap.xml"))
    assert listed.count("<loc>https://") == len(html_of)


@pytest.mark.parametrize("path", [ROOFLINE, "labs/1-dispatch-tax/"])
def test_sentences_and_figures_follow_and_the_choice_is_remembered(
    visit, address, results, path
):
    snippet, name = ("roofline", "bandwidth") if path == ROOFLINE else ("call_cost", "per_call")
    snippet = f"execution/{snippet}"
    other = results.available(snippet)[-1]
    page = visit("en/")
    choose(page, other.machine)
    assert page.evaluate("location.href") == f"{address}en/?machine={other.machine}"
    page.goto(f"{address}en/{path}")
    shows(page, other.machine)
    value = page.locator(f"[data-follows='{snippet}:{name}']").first
    assert value.text_content() == other.values[name].text
    result = page.locator(f"[data-snippet='{snippet}']").first
    assert other.record.machine["device_name"] in result.text_content()
    assert page.inner_text(".machine-switch span") == other.machine


def test_the_text_in_sight_stays_put(visit, phone):
    page = visit(f"en/{ROOFLINE}", **phone)
    heading = page.locator("article h2").last
    heading.evaluate("h => h.scrollIntoView()")
    before = heading.bounding_box()["y"]
    choose(page, "h100")
    assert heading.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_vietnamese_says_a_ratio_in_words(html_of):
    ratio = r'class="value"[^>]*>[\d.\s]+{}<'
    assert re.search(ratio.format("×"), html_of[f"en/{ROOFLINE}eager/"])
    assert re.search(ratio.format("lần"), html_of[f"{ROOFLINE}eager/"])
    assert not re.search(ratio.format("×"), html_of[f"{ROOFLINE}eager/"])
