import re

import pytest

from book.errors import BookError
from book.pages.source.page import Fence, Page, page_names
from book.pages.views.quiz import read_quiz
from book.project import LANGUAGES, Project
from support import ROOT

PARTS = ["primer/", *(f"chapter/{number:02}-" for number in range(1, 14))]
LEEWAY = 0.12  # about two standard deviations of guessing 60 questions


def questions(lang, part=""):
    project = Project(ROOT)
    pages = [Page.read(project, lang, n) for n in page_names(project) if n.startswith(part)]
    fences = [p for page in pages for p in page.parts if isinstance(p, Fence)]
    return [q for fence in fences if fence.info == "quiz" for q in read_quiz(fence.body)]


@pytest.mark.parametrize("part", PARTS)
def test_each_part_has_three_to_five_questions_alike_in_both_languages(part):
    vi, en = ([(len(q.options), q.right) for q in questions(lang, part)] for lang in LANGUAGES)
    assert 3 <= len(vi) <= 5
    assert vi == en


def by_length(choose):
    def guess(options):
        lengths = [len(re.sub(r"\{\{.*?\}\}", "00 ms", o).replace("`", "")) for o in options]
        return [index for index, length in enumerate(lengths) if length == choose(lengths)]

    return guess


STRATEGIES = {
    "longest": by_length(max),
    "shortest": by_length(min),
    "last": lambda options: [len(options) - 1],
    **{f"always {letter}": lambda _, n=n: [n] for n, letter in enumerate("ABCD")},
}


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("lang", LANGUAGES)
def test_guessing_scores_little_above_chance(lang, strategy):
    asked = questions(lang)
    guesses = [(q.right[0], STRATEGIES[strategy](q.options)) for q in asked]
    score = sum(guess.count(right) / len(guess) for right, guess in guesses) / len(asked)
    chance = sum(1 / len(q.options) for q in asked) / len(asked)
    assert score <= chance + LEEWAY


@pytest.mark.parametrize(
    "body", ["- a", "? q\n- a\n- b\n= why", "? q\n+ a\n+ b\n= why", "? q\n+ a\n- b"]
)
def test_a_malformed_question_is_refused(body):
    with pytest.raises(BookError):
        read_quiz(body)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_answering_by_keyboard(visit, page_with, lang):
    page = visit(page_with('class="quiz"', lang))
    quiz = page.locator(".quiz").first
    right, options = int(quiz.get_attribute("data-answer")), quiz.get_by_role("radio")
    quiz.get_by_role("button").click()
    assert quiz.get_by_role("status").inner_text() == quiz.get_attribute("data-unanswered")
    for choice, state in [((right + 1) % options.count(), "wrong"), (right, "right")]:
        assert not quiz.locator("details > p").is_visible()
        options.nth(choice).focus()
        for key in ("Space", "Tab", "Enter"):
            page.keyboard.press(key)
        assert quiz.get_by_role("status").inner_text() == quiz.get_attribute(f"data-{state}")
    assert quiz.locator("details > p").inner_text().startswith("ABCDEF"[right])


def test_without_scripts_the_answer_unfolds(visit, page_with):
    quiz = visit(page_with('class="quiz"'), java_script_enabled=False).locator(".quiz").first
    assert quiz.locator("li").count() >= 3
    quiz.locator("summary").press("Enter")
    assert quiz.locator("details > p").is_visible()
