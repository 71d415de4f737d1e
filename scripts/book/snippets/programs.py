"""The programs that a reader copies. They need nothing else from the book."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from types import SimpleNamespace

from book.errors import BookError, unknown
from book.snippets.excerpts import Excerpt
from book.snippets.snippet import Snippet
from book.snippets.statements import Import, Statement, names_needed_at_once

ENTRY = re.compile(r"main(_\w+)?")
# Lets a lesson's annotations name the helpers that stand below it.
LATE_ANNOTATIONS = Import("__future__", "annotations", None)


def short_entries(snippet: Snippet) -> list[str]:
    """The functions that start its short programs: `main`, and any `main_…`."""
    if snippet.kind in ("listing", "helper"):
        return []
    called = snippet.main_guard.uses if snippet.main_guard else frozenset()
    return sorted(filter(ENTRY.fullmatch, snippet.names - called))


@lru_cache(maxsize=4096)
def short_code(snippet: Snippet, entry: str = "main") -> Excerpt:
    if entry not in (entries := short_entries(snippet)):
        raise unknown(f"short program of {snippet.id}", entry, entries)
    code = snippet.excerpt([entry])
    helpers = (s for s in code.statements if s.is_helper and s.module != "helpers/folders")
    if helper := next(helpers, None):
        raise BookError(
            f"{snippet.id}: `{entry}` reaches `{min(helper.binds)}` of {helper.module}, "
            "but a short program uses no helper"
        )
    order = sorted(code.statements, key=lambda s: (entry in s.binds, s.module != snippet.id))
    return replace(code, statements=runnable_order(order, annotations_run=True))


def short_program(snippet: Snippet, entry: str = "main") -> str:
    question = f'"""{snippet.docstring}"""\n\n' if entry == "main" else ""
    code = short_code(snippet, entry).code()
    return f'{question}{code}\n\n\nif __name__ == "__main__":\n    {entry}()\n'


@lru_cache(maxsize=4096)
def whole_code(snippet: Snippet) -> Excerpt:
    """All but what only a short program needs. A file comes after those that it imports."""
    short = snippet.excerpt(short_entries(snippet)).statements
    names = snippet.names - {name for statement in short for name in statement.binds}
    used = snippet.main_guard.uses if snippet.main_guard else frozenset()
    return snippet.excerpt([*names, *used], side_effects=True)


@lru_cache(maxsize=4096)
def whole_program(snippet: Snippet, lang: str = "en") -> str:
    """The lesson's own code first, then what it shares, then the helpers."""
    if snippet.kind == "listing":
        return snippet.source
    if snippet.main_guard is None:
        raise BookError(
            f'{snippet.id}: end it with `if __name__ == "__main__":` and '
            f"`report({', '.join(snippet.report_arguments)})`"
        )
    code = whole_code(snippet)
    order = sorted(code.statements, key=lambda s: (s.is_helper, s.module != snippet.id))
    code = Excerpt(
        code.imports | {LATE_ANNOTATIONS}, runnable_order(order, annotations_run=False)
    )
    guard = snippet.main_guard.text if lang == "en" else in_language(snippet.main_guard, lang)
    return f'"""{snippet.docstring}"""\n\n{code.code(name_sources=True)}\n\n\n{guard}\n'


def in_language(guard: Statement, lang: str) -> str:
    tree = ast.parse(guard.text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "report":
            others = [keyword for keyword in node.keywords if keyword.arg != "lang"]
            node.keywords = [*others, ast.keyword("lang", ast.Constant(lang))]
    return ast.unparse(tree)


def runnable_order(wished: Iterable[Statement], annotations_run: bool) -> tuple[Statement, ...]:
    """As wished, but a statement follows whatever it needs at the moment when it runs."""
    statements = list(wished)
    placed: dict[Statement, None] = {}

    def place(*path: Statement) -> None:
        """The first is about to run. It needs each of the others, and may call them."""
        root, statement = path[0], path[-1]
        names = statement.uses if path[1:] else names_needed_at_once(root.node, annotations_run)
        for other in statements:
            ran_later = other.module == root.module and other.first_line >= root.first_line
            if other.binds & names and other not in path and not ran_later:
                place(*path, other)
        placed.setdefault(statement)

    for statement in statements:
        place(statement)
    return tuple(placed)


def load_helper(helper: Snippet) -> SimpleNamespace:
    """Its names, for the build's own process. Importing it would shadow a reader's modules."""
    namespace = {"__name__": __name__}
    exec(compile(whole_code(helper).code(), helper.id, "exec"), namespace)
    return SimpleNamespace(**namespace)
