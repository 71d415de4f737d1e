"""Split a result's code between the cell that a reader edits and the folded cells.

One kernel runs a whole lab, and every snippet uses the same few names. So folded code
defines nothing but one function with a name of its own, and a visible cell relies on no
other global: it defines its lesson and calls that function, which supplies the rest. Where
both define a name, the visible cell's version wins.
"""

import ast
import json
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from book.snippets.excerpts import Excerpt
from book.snippets.index import SnippetIndex
from book.snippets.programs import LATE_ANNOTATIONS, runnable_order
from book.snippets.snippet import Snippet
from book.snippets.statements import Import, Statement, is_docstring, names_needed_at_once

PRESENTATION = {"summary", "claims", "TEXT", "show", "DEVICES"}
VERSIONS = 'print("Python", platform.python_version(), "| torch", torch.__version__)'


@dataclass(frozen=True)
class ResultCode:
    folded: str
    visible: str
    shown: frozenset[Statement]


def code_of_result(snippet: Snippet) -> Excerpt:
    return snippet.excerpt(snippet.report_arguments, side_effects=True)


def common_helpers(index: SnippetIndex, snippets: Iterable[Snippet]) -> Excerpt:
    """Those that several results use. One that only a single result uses stays with it."""
    codes = [code_of_result(snippet) for snippet in dict.fromkeys(snippets)]
    if not codes:
        return Excerpt(frozenset(), ())
    users = Counter(s for code in codes for s in code.statements if s.is_helper)
    parts = [index["helpers/cells"].excerpt(["defined_in_cell", "report_in_cell"])]
    parts += [index[s.module].excerpt(s.binds) for s, count in users.items() if count > 1]
    return Excerpt(
        frozenset(item for part in parts for item in part.imports),
        tuple(dict.fromkeys(s for part in parts for s in part.statements)),
    )


def set_up_code(common: Excerpt, lang: str) -> str:
    imports = {Import("platform", None, None), Import("torch", None, None)}
    if not common.statements:
        return f"{Excerpt(frozenset(imports), ()).code()}\n\n{VERSIONS}"
    # A visible cell's annotations name helpers that arrive only with its last line.
    imports.add(LATE_ANNOTATIONS)
    inner = common.imports | {Import("types", "SimpleNamespace", None)}
    body = [
        code_in_function(inner, common.statements),
        f'return SimpleNamespace(**locals(), lang="{lang}")',
    ]
    head = Excerpt(frozenset(imports), ()).code()
    return f"{head}\n\n\n{function('lab_helpers', body)}\n\n\n{VERSIONS}"


def split_result(
    snippet: Snippet,
    name: str,
    quoted: Excerpt,
    asked: set[str],
    seen: set[Statement],
    common: Excerpt,
    sentences: dict[str, str],
) -> ResultCode:
    """`quoted` holds the `asked` names, which are shown even if the reader has `seen` them."""
    own = code_of_result(snippet)
    imports, wanted = own.imports | quoted.imports, {*own.statements, *quoted.statements}
    statements = [s for file in snippet.files for s in file.statements if s in wanted]
    shown = statements_to_show(snippet, statements, asked, seen)
    folded = [s for s in statements if s not in shown and s not in common.statements]

    borrowed = bound_by(s for s in statements if s not in shown and s not in folded)
    borrowed &= used_by([*shown, *folded])
    lent = used_by(shown) & (borrowed | bound_by(folded))
    lent |= bound_by(s for s in folded if s in seen and s.is_block)  # for a reader's own lines
    lent |= {
        name
        for statement in folded
        for node in ast.walk(statement.node)
        if isinstance(node, ast.Global)
        for name in node.names
    }
    opening = [f"global {', '.join(sorted(lent))}  # for the cell below"] if lent else []
    opening += ["helpers = lab_helpers()", *(f"{n} = helpers.{n}" for n in sorted(borrowed))]
    replaceable = sorted(bound_by(s for s in folded if s.is_block and not s.is_helper))
    opening += ["in_cell = helpers.defined_in_cell()"]
    arguments = ", ".join(f"{n.lower()}={n}" for n in snippet.report_arguments)
    arguments += f", said={json.dumps(sentences, ensure_ascii=False, indent=4)}"
    body = [
        "\n".join(opening),
        code_in_function(imports_for(folded, imports), folded),
        "\n".join(
            f'{n} = in_cell.get("{n}", {n})' for n in replaceable if n not in PRESENTATION
        ),
        f"helpers.report_in_cell(helpers.lang, {arguments})",
    ]
    lesson = Excerpt(imports_for(shown, imports), tuple(shown)).code()
    return ResultCode(
        function(name, body), f"{lesson}\n\n\n{name}()".lstrip(), frozenset(shown)
    )


def statements_to_show(
    snippet: Snippet, statements: list[Statement], asked: set[str], seen: set[Statement]
) -> tuple[Statement, ...]:
    """The constants first. Then what is measured or computed, less what the reader has seen."""
    roots = asked | {"measure"}
    if "measure" not in snippet.names and not asked:
        for statement in statements:
            reached = reach(statements, statement.binds)
            if not any(s.is_helper or s.binds & PRESENTATION for s in reached):
                roots |= statement.binds
    names = asked | {"measure"}
    for statement in reach(statements, roots):
        is_constant = not statement.is_block and any(n.isupper() for n in statement.binds)
        if not statement.is_helper and (is_constant or statement not in seen):
            names |= statement.binds
    # What a statement reads as it runs cannot wait for the cell's last line.
    for statement in [s for s in statements if s.binds & names]:
        at_once = names_needed_at_once(statement.node, annotations_run=False)
        names |= bound_by(reach(statements, at_once))
    shown = sorted((s for s in statements if s.binds & names), key=lambda s: s.is_block)
    return runnable_order(shown, annotations_run=False)


def reach(statements: Sequence[Statement], names: Iterable[str]) -> list[Statement]:
    wanted = set(names)
    while True:
        found = [s for s in statements if s.binds & wanted]
        if used_by(found) <= wanted:
            return found
        wanted |= used_by(found)


def bound_by(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.binds}


def used_by(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.uses}


def imports_for(
    statements: Iterable[Statement], imports: Iterable[Import]
) -> frozenset[Import]:
    used = used_by(statements)
    return frozenset(item for item in imports if item.binds in used)


def code_in_function(imports: Iterable[Import], statements: Iterable[Statement]) -> str:
    allowed = frozenset(item for item in imports if item.module != "__future__")
    return Excerpt(allowed, tuple(statements)).code()


def function(name: str, paragraphs: list[str]) -> str:
    body = "\n\n".join(filter(None, paragraphs))
    nodes = list(ast.walk(ast.parse(body)))
    docstrings = [
        node.value for node in nodes if isinstance(node, ast.Expr) and is_docstring(node)
    ]
    lines = body.split("\n")
    in_a_string = {  # indenting these lines would change the string
        number
        for node in nodes
        if isinstance(node, ast.Constant | ast.JoinedStr) and node not in docstrings
        if lines[(node.end_lineno or 1) - 1].count('"""') or "'''" in lines[node.lineno - 1]
        for number in range(node.lineno, node.end_lineno or 0)
    }
    indented = (
        line if number in in_a_string else textwrap.indent(line, "    ")
        for number, line in enumerate(lines)
        if line or lines[number - 1] or number in in_a_string  # one blank line is enough
    )
    return f"def {name}():\n" + "\n".join(indented)
