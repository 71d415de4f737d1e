"""What a reader may guess before a result, and the form that takes the guess.

assets/scripts/predict.js shows the form and covers the result. Without it, neither happens.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from book.errors import BookError
from book.pages.labs.words import lab_word
from book.pages.source.page import Directive, Text, directives_in
from book.pages.views.machine_view import MachineView
from book.pages.views.markup import escape, tag, with_code
from book.pages.views.page_view import PageView
from book.results.drawn import SCALES, Quantity

PREDICT = re.compile(r"\*\*(Predict|Dự đoán):\*\*")
GUESS_LINE = re.compile(r"[=?+-] ")
NUMBER_LINE = re.compile(r"= (.+): (\{\{ *value [^{}]+\}\}|\d+(?:\.\d+)?)")
SCRIPT_WORDS = (
    *("covered", "unanswered", "unreadable", "ambiguous", "right", "wrong", "skipped guess"),
    *("percent high", "percent low", "times high", "times low"),
)


@dataclass(frozen=True)
class NumberGuess:
    label: str
    answer: Directive | str  # a value, or a number that a listing prints


@dataclass(frozen=True)
class Prediction:
    line: int
    numbers: tuple[NumberGuess, ...]
    question: str
    options: tuple[str, ...]
    right: int | None


def read_prediction(line: int, lines: Sequence[Text]) -> Prediction:
    numbers, question, options, right = [], "", list[str](), []
    for part in lines:
        mark, _, text = part.text.partition(" ")
        if found := NUMBER_LINE.fullmatch(part.text):
            answer: Directive | str = next(iter(directives_in(found[2], part.line)), found[2])
            numbers.append(NumberGuess(found[1], answer))
        elif mark == "=" or "{{" in text:
            raise BookError(f"write a number to guess as '= Label: VALUE', not: {part.text}")
        elif mark == "?":
            question = text
        else:
            right += [len(options)] if mark == "+" else []
            options.append(text)
    if (options or question) and (len(right) != 1 or len(options) < 2):
        raise BookError("a choice needs one '+' line and at least one '-' line")
    return Prediction(line, tuple(numbers), question, tuple(options), next(iter(right), None))


def prediction_form(prediction: Prediction, view: PageView, is_first: bool) -> str:
    """A page's first form carries the script's words for them all."""
    words = {key: lab_word(view.lang, key) for key in (*SCRIPT_WORDS, "reveal", "skip")}
    fields = "".join(number_field(guess, view) for guess in prediction.numbers)
    if prediction.options:
        fields += choice_field(prediction)
    buttons = tag("button", escape(words["reveal"]), class_="md-button")
    if fields:
        buttons += tag("button", escape(words["skip"]), class_="md-button", name="skip")
    return tag(
        "form",
        fields + tag("p", buttons, class_="buttons") + tag("p", class_="note", role="status"),
        class_="predict screen-only",
        hidden="",
        **{f"data_{key.replace(' ', '_')}": words[key] for key in SCRIPT_WORDS if is_first},
    )


def number_field(guess: NumberGuess, view: PageView) -> str:
    if isinstance(guess.answer, str):
        unit, answer = "", tag("span", guess.answer, data_number=guess.answer)
    else:
        snippet_id, name, *machine = guess.answer.arguments
        snippet = view.index[snippet_id]
        shown = view.value(snippet, name, *machine)

        def quantity(seen: MachineView) -> Quantity | None:
            outcome = view.results.quoted(snippet_id, *machine or [seen.machine])
            found = outcome.values.get(name) if outcome else None
            return found if found and isinstance(found.number, int | float) else None

        if (own := quantity(view.own)) is None:
            return ""
        unit = own.unit  # on every machine, so that a typed guess keeps its meaning

        def number(seen: MachineView) -> str:
            found = quantity(seen)
            return tag("span", data_number=found and found.in_base_units / SCALES.get(unit, 1))

        answer = shown + view.following("span", f"{snippet_id}={name}", number)
    box = tag("input", inputmode="decimal", autocomplete="off", maxlength=24)
    label = tag("span", with_code(guess.label)) + tag("span", f"{box} {escape(unit)}")
    verdict = tag("span", f"{escape(lab_word(view.lang, 'answer'))} {answer}. ")
    return tag("div", tag("label", label) + verdict_line(verdict), class_="number-guess")


def choice_field(prediction: Prediction) -> str:
    content = tag("legend", with_code(prediction.question)) if prediction.question else ""
    for number, option in enumerate(prediction.options):
        radio = tag("input", type="radio", name="choice", value=number)
        content += tag("label", radio + tag("span", with_code(option)))
    return tag(
        "fieldset", content + verdict_line(""), class_="choices", data_right=prediction.right
    )


def verdict_line(answer: str) -> str:
    return tag("p", answer + tag("b"), class_="verdict", hidden="")
