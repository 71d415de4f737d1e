"""A lab's results stay covered until the reader has guessed."""

import pytest

LAB = "labs/1-dispatch-tax/"
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def result(page, snippet):
    return page.locator(f"[data-snippet='{snippet}']")


def guess(page, number, *typed):
    form = page.locator(f"#guess-{number}")
    for index, text in enumerate(typed):
        form.locator(".number-guess input").nth(index).fill(text)
    form.locator("button").first.click()
    return form


def verdicts(form):
    return form.locator(".verdict b").all_inner_texts()


def test_a_guess_uncovers_its_own_result_and_is_told_how_far_off_it_was(visit):
    page = visit(f"en/{LAB}", **PHONE)
    text = page.inner_text("article")
    assert "def dispatch_tax" in text
    assert "94%" not in text and "The short kernel pays" not in text
    form = guess(page, 2, "9.4", "15,6")
    assert verdicts(form) == [
        "The result is 10 times your guess.",
        "Your guess was 20% too high.",
    ]
    assert "94%" in form.inner_text() and "The short kernel pays" in page.inner_text("article")
    assert result(page, "execution/dispatch_tax").is_visible()
    assert result(page, "execution/call_cost").is_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("typed", "note"),
    [("", "Make a guess"), ("<b>9", "Type a number"), ("-3", "Type a"), ("1,500", "1500 or")],
)
def test_what_is_no_guess_uncovers_nothing(visit, typed, note):
    page = visit(f"en/{LAB}", **PHONE)
    assert note in guess(page, 1, typed).locator(".note").inner_text()
    assert result(page, "ladder/matmul").is_hidden()


def test_skipping_a_question_leads_to_the_next_and_a_choice_is_marked(visit):
    page = visit("en/labs/3-autodiff/", **PHONE)
    first, second = page.locator("#l3-16 ~ form").nth(0), page.locator("#l3-16 ~ form").nth(1)
    assert second.is_hidden()
    first.locator("[name=skip]").click()
    assert verdicts(first) == ["The answer: Only with retain_graph=True"]
    assert page.locator("[data-listing='autodiff/retain_graph']").is_visible()
    assert second.is_visible()
    assert page.locator("[data-listing='autodiff/accumulation']").is_hidden()
    for item, option, verdict in [(11, 0, "Not this time"), (17, 3, "You were right")]:
        form = page.locator(f"#l3-{item} ~ form").first
        form.locator("label").nth(option).click()
        form.locator("button").first.click()
        assert verdicts(form)[0].startswith(verdict)


def test_a_guess_follows_the_machine_and_outlasts_a_change_of_language(visit, results_of):
    page = visit(f"en/{LAB}")
    values = results_of("ladder/matmul").on("ladder/matmul", "h100").values
    on_h100 = values["torch_speedup"].number
    form = guess(page, 1, f"{10 * on_h100:.0f}")
    page.select_option("#machine-choice", "h100")
    page.wait_for_selector("html[data-machine=h100]")
    assert verdicts(form) == ["Your guess was 10 times the result."]
    page.click(".language-switch")
    page.wait_for_selector("html[lang=vi][data-machine=h100]")
    assert verdicts(form) == ["Số bạn đoán lớn gấp 10 lần kết quả."]


def test_a_link_to_a_result_uncovers_it(visit):
    page = visit(f"{LAB}#result-step-width")
    assert result(page, "step/width").is_visible()


@pytest.mark.parametrize("has_scripts", [False, True], ids=["no JavaScript", "print"])
def test_results_are_simply_shown(visit, has_scripts):
    page = visit(LAB, java_script_enabled=has_scripts)
    if has_scripts:
        page.emulate_media(media="print")
    assert page.locator("[data-snippet]:visible").count() == 8
    assert page.locator("form.predict:visible, .cover-sign:visible").count() == 0
