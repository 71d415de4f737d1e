"""Self-checks: the `quiz` fence, read and turned into Markdown."""

from dataclasses import dataclass, field

from book.errors import BookError
from book.pages.views.markup import quote
from book.pages.views.words import word

LETTERS = "ABCDEF"
SCRIPT_WORDS = ("check", "right", "wrong", "unanswered")


@dataclass
class Question:
    text: str
    options: list[str] = field(default_factory=list)
    right: list[int] = field(default_factory=list)
    why: str = ""


def read_quiz(body: str) -> list[Question]:
    questions: list[Question] = []
    for line in filter(None, map(str.strip, body.split("\n"))):
        mark, _, text = line.partition(" ")
        if mark == "?" and text:
            questions.append(Question(text))
        elif questions and mark in ("-", "+") and text:
            if mark == "+":
                questions[-1].right.append(len(questions[-1].options))
            questions[-1].options.append(text)
        elif questions and mark == "=" and not questions[-1].why:
            questions[-1].why = text
        else:
            raise BookError(
                f"a question has one ? line, - and + lines with text, and one = line: {line}"
            )
    if not questions:
        raise BookError("this quiz has no question: start one with a ? line")
    for question in questions:
        if len(question.right) != 1 or not 2 <= len(question.options) <= 6 or not question.why:
            raise BookError(
                f"give 2 to 6 options, one '+' and one '=' line for: {question.text}"
            )
    return questions


def quiz_markdown(body: str, lang: str) -> str:
    """docs/assets/scripts/quiz.js makes it interactive, with the words that it finds here."""
    answer = word(lang, "answer")
    words = " ".join(f'data-{key}="{quote(word(lang, key))}"' for key in SCRIPT_WORDS)
    blocks = []
    for number, question in enumerate(read_quiz(body), 1):
        options = "\n".join(f"1. {option}" for option in question.options)
        blocks.append(
            f'<div class="quiz" data-answer="{question.right[0]}" {words} markdown>\n\n'
            f"**{number}.** {question.text}\n\n{options}\n\n"
            f'??? success "{answer}"\n'
            f"    **{LETTERS[question.right[0]]}.** {question.why}\n\n</div>"
        )
    return "\n\n".join(blocks)
