"""Every experiment has a short program, on its page, that runs alone and says what it found."""

import ast
import re
import statistics
import sys
from functools import partial

import pytest

from book.measure.machine import OPTIONAL_PACKAGES
from book.pages.expansion import quoted_code
from book.pages.source.page import Directive, Fence, Page, page_names
from book.snippets.programs import short_code, short_entries, short_program, whole_program
from book.snippets.statements import bound_names
from support import INDEX, PROJECT, expectations, run_program

PAGES = [p for name in page_names(PROJECT) if not (p := Page.read(PROJECT, "en", name)).is_lab]
EXPERIMENTS = [name for name in INDEX.ids if INDEX[name].kind == "experiment"]
# A second program of a snippet goes by "ID main_name".
PROGRAMS = {
    f"{name} {entry}".removesuffix(" main"): short_program(INDEX[name], entry)
    for name in INDEX.ids
    for entry in short_entries(INDEX[name])
}
PRINTS = expectations("PRINTS")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_shows_a_short_program_that_shares_its_idea(name):
    shown = {d.arguments for page in PAGES for d in page.directives() if d.verb == "short"}
    assert (name,) in shown
    ours, theirs = short_code(INDEX[name]), INDEX[name].measuring_code()
    inline = expectations("IDEA_INSIDE_MEASURE")
    assert any(s.is_block for s in set(ours.statements) & set(theirs.statements)) != (
        name in inline
    )


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_constants_at_the_top_govern_the_result(name):
    """One that only `main` uses stands inside it."""
    snippet = INDEX[name]
    used = snippet.excerpt([*snippet.report_arguments, "VERSION", "TIME_LIMIT"]).statements
    ignored = [n for s in snippet.statements if s not in used for n in s.binds if n.isupper()]
    assert ignored == []


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_short_program_prints_its_finding(name, tmp_path):
    source = PROGRAMS[name]
    allowed = {*sys.stdlib_module_names, "torch", "numpy", "book", *OPTIONAL_PACKAGES}
    assert set(re.findall(r"^ *(?:from|import) (\w+)", source, re.MULTILINE)) <= allowed
    printed = run_program(source, tmp_path)
    assert re.search(PRINTS[name], printed), printed


def test_seven_bit_weights_are_accurate_with_or_without_vnni(tmp_path):
    source = PROGRAMS["deployment/quantise"].replace(
        ", reader)", ", reader, reduce_range=True)"
    )
    assert "reduce_range" in source
    assert re.search(r"int8 .* off by [01]\.\d%", run_program(source, tmp_path))


@pytest.mark.parametrize("name", ["scaling/sharded_step", "tensors/all_reduce"])
@pytest.mark.parametrize(
    "program", [short_program, whole_program, partial(whole_program, lang="vi")]
)
def test_pasted_into_a_notebook_a_program_of_several_processes_says_why_not(
    program, name, capsys
):
    exec(program(INDEX[name]), {"__name__": "__main__"})
    assert capsys.readouterr().out.startswith("This needs a file")


def test_short_programs_are_short():
    lengths = [PROGRAMS[name].count("\n") for name in EXPERIMENTS]
    assert statistics.median(lengths) <= 50
    assert sum(length <= 100 for length in lengths) >= 0.9 * len(lengths)


def blocks_of(page):
    for part in page.parts:
        if isinstance(part, Fence) and part.info == "python":
            yield part.body
        elif isinstance(part, Directive) and part.verb in ("code", "short", "listing"):
            snippet, *names = INDEX[part.arguments[0]], *part.arguments[1:]
            if part.verb == "code":
                yield quoted_code(snippet, names).code()
            else:
                yield short_program(snippet, *names) if part.verb == "short" else snippet.source


def shows_nothing(code):
    statements = ast.parse(code).body
    running = [s for s in statements if not isinstance(s, ast.FunctionDef | ast.ClassDef)]
    functions = [s for s in statements if s not in running]
    printing = [
        "print",
        "show",
        "main",
        *(f.name for f in functions if "print(" in ast.unparse(f)),
    ]
    return not any(re.search(rf"\b({'|'.join(printing)})\(", ast.unparse(s)) for s in running)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if not p.name.startswith("manual/") and not p.notebook],
    ids=lambda p: p.name,
)
def test_a_block_shows_something_or_the_next_block_uses_it(page):
    blocks = list(blocks_of(page))
    for code, following in zip(blocks, [*blocks[1:], ""], strict=False):
        if shows_nothing(code):
            *_, defined = bound_names(ast.parse(code))
            assert re.search(rf"(?<!def )(?<!class )\b{defined}\b", following), code


def test_blocks_that_only_define_are_rare():
    blocks = [code for page in PAGES for code in blocks_of(page)]
    assert sum(map(shows_nothing, blocks)) <= len(blocks) / 20
