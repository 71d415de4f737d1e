"""Read a lab's page into prose and cells, from which its notebook and its page are made."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import TypeGuard

from book.errors import BookError
from book.pages.expansion import quoted_code
from book.pages.labs.code import common_helpers, set_up_code, split_result
from book.pages.labs.predictions import GUESS_LINE, PREDICT, Prediction, read_prediction
from book.pages.labs.words import lab_word
from book.pages.source.claim_sentences import sentences_of
from book.pages.source.page import (
    CODE_SPAN,
    HEADING,
    Directive,
    Fence,
    Page,
    Text,
    replace_directives,
)
from book.pages.views.words import word
from book.snippets.excerpts import Excerpt
from book.snippets.index import SnippetIndex
from book.snippets.programs import short_code
from book.snippets.snippet import Snippet
from book.snippets.statements import Statement

Part = Text | Fence | Directive
SOLVED = re.compile(r"\bsolved_")  # tells a solution from its starter in one file
UNDERLINE = re.compile(r"(=+|-+) *")
NOT_IN_A_NOTEBOOK = {
    "footnotes: link to the source in the sentence": re.compile(r"\[\^[^\]\s]+\]"),
    "tabs: give each its own paragraph": re.compile(r'^ *===[+!]* +"'),
}


@dataclass(frozen=True)
class Cell:
    line: int
    code: str
    folded_as: str | None = None
    output_of: Snippet | None = None


LabPart = Text | Fence | Cell | Prediction


def lab_parts(page: Page, index: SnippetIndex) -> list[LabPart]:
    """The first is the title. A fence that is left is prose."""
    check_lab(page)
    results = [index[d.arguments[0]] for d in page.directives() if d.verb == "result"]
    maker = CellMaker(page, index, common_helpers(index, results))
    solutions = {part: solution(part, page, index) for part in page.parts if is_solution(part)}
    maker.seen.update(s for code in solutions.values() for s in code.statements if s.is_block)
    parts: list[LabPart] = []
    for part in with_predictions(page):
        if isinstance(part, Directive) and part in solutions:
            code = SOLVED.sub("", solutions[part].code())
            parts.append(Fence(part.line, part.indent, "python", code))
        elif isinstance(part, Directive) or (isinstance(part, Fence) and is_cell(part)):
            with page.blame(part.line):
                parts += maker.cells(part)
        elif parts or not is_blank(part):
            parts.append(part)
    if first := next((part for part in parts if isinstance(part, Cell)), None):
        code = set_up_code(maker.common, page.lang)
        # At the end of the introduction, where it parts no question from its cell.
        headings = (n for n, part in enumerate(parts) if n and is_heading(part))
        place = min(next(headings, len(parts)), parts.index(first))
        parts.insert(place, Cell(first.line, code, word(page.lang, "set-up")))
    return parts


def with_predictions(page: Page) -> Iterator[Part | Prediction]:
    """The lines under a "Predict" say what there is to guess, and become one part."""
    rest = list(page.parts)
    while rest:
        yield (part := rest.pop(0))
        if isinstance(part, Text) and PREDICT.match(part.text):
            texts = (line for line in rest if isinstance(line, Text))
            lines = list(takewhile(lambda line: GUESS_LINE.match(line.text), texts))
            rest = [later for later in rest if later not in lines]
            with page.blame(part.line):
                prediction = read_prediction(part.line, lines)
            yield prediction


def is_solution(part: Part) -> TypeGuard[Directive]:
    """Code inside a box is there to be read, and no cell gives it away."""
    return isinstance(part, Directive) and part.verb == "code" and bool(part.indent)


def solution(part: Directive, page: Page, index: SnippetIndex) -> Excerpt:
    with page.blame(part.line):
        return quoted_code(index[part.arguments[0]], list(part.arguments[1:]))


@dataclass
class CellMaker:
    page: Page
    index: SnippetIndex
    common: Excerpt
    seen: set[Statement] = field(default_factory=set)
    asked: list[str] = field(default_factory=list)  # by `code`, for the result that follows
    results: Counter[Snippet] = field(default_factory=Counter)

    def cells(self, part: Fence | Directive) -> Iterator[Cell]:
        if isinstance(part, Fence):
            yield Cell(part.line, checked_python(part.body))
            return
        if part.indent or part.verb not in ("listing", "code", "short", "result"):
            raise BookError(
                "a lab takes only listing, code, short and result blocks; indent only code"
            )
        snippet, names = self.index[part.arguments[0]], list(part.arguments[1:])
        if part.verb == "listing":
            yield Cell(part.line, snippet.source.strip(), output_of=snippet)
        elif part.verb == "result":
            yield from self._result(part.line, snippet)
        elif part.verb == "short":
            entry = names[0] if names else "main"
            code = self._shown(short_code(snippet, entry))
            yield Cell(part.line, f"{code}\n\n\n{entry}()")
        elif self._leads_to_its_result(part):
            self.asked += names
        else:
            yield Cell(part.line, self._shown(quoted_code(snippet, names)))

    def _shown(self, excerpt: Excerpt) -> str:
        self.seen.update(excerpt.statements)
        return excerpt.code()

    def _leads_to_its_result(self, code: Directive) -> bool:
        for part in self.page.parts[self.page.parts.index(code) + 1 :]:
            if is_heading(part) or (isinstance(part, Fence) and is_cell(part)):
                return False
            if isinstance(part, Directive):
                if part.arguments[0] != code.arguments[0]:
                    return False
                if part.verb != "code":
                    return part.verb == "result"
        return False

    def _result(self, line: int, snippet: Snippet) -> Iterator[Cell]:
        name = "run_" + re.sub("[/-]", "_", snippet.id) + "_again" * self.results[snippet]
        quoted = quoted_code(snippet, self.asked)
        sentences = claim_templates(self.page, snippet)
        code = split_result(
            snippet, name, quoted, set(self.asked), self.seen, self.common, sentences
        )
        self.results[snippet] += 1
        self.seen |= code.shown
        self.asked = []
        title = lab_word(self.page.lang, "drawing").format(snippet.id)
        yield Cell(line, code.folded, folded_as=title)
        yield Cell(line, code.visible, output_of=snippet)


def claim_templates(page: Page, snippet: Snippet) -> dict[str, str]:
    """The lab's sentence for each claim, with `<name>` where one of its values goes."""

    def slot(value: Directive) -> str:
        return f"<{value.arguments[1]}>" if value.arguments[0] == snippet.id else "…"

    return {
        claim.name: re.sub("[`$*]", "", replace_directives(claim.markdown, claim.line, slot))
        for claim in sentences_of(page)
        if claim.snippet_id == snippet.id
    }


def is_cell(part: Fence) -> bool:
    return part.info == "python" and not part.indent


def is_blank(part: Part | Prediction) -> bool:
    return isinstance(part, Text) and not part.text.strip()


def is_heading(part: Part | Cell | Prediction) -> bool:
    return isinstance(part, Text) and HEADING.fullmatch(part.text) is not None


def checked_python(code: str) -> str:
    try:
        ast.parse(code)
    except SyntaxError as error:
        raise BookError(f"this block is not Python: {error.msg}") from None
    return code


def check_lab(page: Page) -> None:
    kind = "notebook" if page.notebook else "lab"
    first = next((part for part in page.parts if not is_blank(part)), page.parts[0])
    if not (isinstance(first, Text) and first.text.startswith("# ")):
        with page.blame(first.line):
            raise BookError(f"a {kind} starts with its title: put '# Title' first")
    for before, part in pairwise(page.parts):
        with page.blame(part.line):
            if isinstance(part, Fence) and part.info == "quiz":
                raise BookError(f"a {kind} takes no self-checks: use a `question` block")
            if not isinstance(part, Text):
                continue
            under_text = isinstance(before, Text) and not (
                is_blank(before) or is_heading(before)
            )
            if under_text and UNDERLINE.fullmatch(part.text):
                raise BookError(f"start a {kind}'s heading with ##, and do not underline it")
            for what, pattern in NOT_IN_A_NOTEBOOK.items():
                if pattern.search(re.sub(CODE_SPAN, "", part.text)):
                    raise BookError(f"a {kind} takes no {what}")
