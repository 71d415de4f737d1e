import pytest

# How far the middle and the top of a heading's section are from the top of the window.
SECTION = """(id) => {
    const headings = [...document.querySelectorAll("article :is(h2, h3)")];
    const index = headings.findIndex((heading) => heading.id === id);
    const [top, end] = [0, 1].map((next) => headings[index + next].getBoundingClientRect().top);
    return { top, middle: (top + end) / 2 };
}"""


@pytest.mark.parametrize("start, other", [("", "en/"), ("en/", "")])
@pytest.mark.parametrize("path", ["chapter/08-platforms/", "labs/1-dispatch-tax/"])
def test_language_switch_keeps_the_place_the_theme_and_the_machine(
    visit, address, phone, path, start, other
):
    page = visit(start + path, **(phone if start else {}))
    page.click("[data-md-component=palette] label:visible")
    page.select_option("#machine-choice", "h100")
    page.wait_for_selector("html[data-machine=h100]")
    anchor = page.locator("article h2").nth(2).get_attribute("id")
    page.evaluate("(pixels) => scrollBy(0, pixels)", page.evaluate(SECTION, anchor)["middle"])
    before = page.evaluate(SECTION, anchor)
    page.click(".language-switch")
    page.wait_for_url(f"{address}{other}{path}?machine=h100#{anchor}")
    page.wait_for_selector("html[data-machine=h100] [data-md-color-scheme=slate]")
    assert page.evaluate(SECTION, anchor)["middle"] == pytest.approx(before["middle"], abs=40)
    assert page.evaluate(SECTION, anchor)["top"] < 0


@pytest.mark.parametrize("path", ["chapter/08-platforms/", "labs/1-dispatch-tax/"])
def test_copy_button_copies_the_block(visit, path):
    page = visit(path, permissions=["clipboard-read", "clipboard-write"])
    block = page.locator("article > .language-python").first
    block.locator("[data-clipboard-target]").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.strip() == block.locator("code").text_content().strip()


def test_each_theme_shows_its_own_drawing(visit, page_with):
    for theme in ("light", "dark"):
        page = visit(page_with("#only-dark"), color_scheme=theme)
        shown = page.locator(".figure img:visible").evaluate_all("all => all.map(i => i.src)")
        assert shown and all(f"-{theme}.svg" in source for source in shown)


@pytest.mark.parametrize("sub_path", ["/book/", "/", "/a/mirror/"])
@pytest.mark.parametrize("missing", ["nothing", "en/no/such/page/"])
def test_404_leads_to_both_editions_from_any_depth(visit, serve, site, sub_path, missing):
    with serve(site, sub_path) as root:
        page = visit(root + missing)
        assert page.locator("h2").all_inner_texts() == [
            "Không tìm thấy trang",
            "Page not found",
        ]
        page.wait_for_function(
            "(root) => String([...document.links]) === `${root},${root}en/`", arg=root
        )


def test_on_a_phone_the_copy_button_covers_no_code_and_a_long_line_shows_a_shadow(visit, phone):
    page = visit("en/primer/tensors/", **phone)
    block = page.locator("article > .language-python").first
    button, code = (block.locator(part).bounding_box() for part in ("button", "code"))
    assert button["y"] + button["height"] <= code["y"]
    output = page.locator(".output pre[tabindex]").first
    output.evaluate("pre => pre.style.color = 'transparent'")
    at_start = output.screenshot()
    output.evaluate("pre => pre.scrollLeft = pre.scrollWidth")
    assert output.screenshot() != at_start
    assert page.is_hidden("#from-disk")


def test_columns_of_numbers_are_aligned_right(visit):
    columns = {
        ("1", "2"): False,  # the first names the rows
        ("102.4\u00a0MB", "8 GB – 12 GB"): True,
        ("−0.4161", "–"): True,
        ("14 GB (1)", "5.7×10⁻⁷"): True,
        ("93.2% – 93.7%", "7 lần"): True,
        ("FP32", "16"): False,
        ("3 symbols in a row", "2"): False,
    }
    rows = "".join("<tr><td>" + "<td>".join(row) for row in zip(*columns, strict=True))
    table = f"<table><thead><tr>{'<th>' * len(columns)}<tbody>{rows}</table>"
    page = visit("en/chapter/01-purpose/")
    page.evaluate("(html) => document.querySelector('article').innerHTML = html", table)
    page.evaluate("dispatchEvent(new Event('results-changed'))")
    found = page.locator("th").evaluate_all(
        "all => all.map(h => getComputedStyle(h).textAlign)"
    )
    assert [side == "right" for side in found] == list(columns.values())


def test_language_switch_keeps_an_answer_unfolded_and_in_view(visit, page_with):
    page = visit(page_with('class="admonition question"', "en"))
    answer = page.locator(".question + details").last
    answer.locator("summary").click()
    page.click(".language-switch")
    page.wait_for_selector("html[lang=vi] .question + details[open]")
    assert page.locator(".question + details[open]").count() == 1
    assert 0 < answer.bounding_box()["y"] < page.viewport_size["height"]


def test_a_console_block_is_copied_without_its_prompts(visit):
    page = visit("en/manual/reading-aids/", permissions=["clipboard-read", "clipboard-write"])
    page.locator(".language-console [data-clipboard-target]").last.click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "python scripts/run.py build\npython scripts/run.py pdf"
