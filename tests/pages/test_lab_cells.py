"""How a lab's page becomes cells, a notebook and a page of the site."""

import json

import pytest

from book.errors import BookError
from book.pages.expansion import DirectiveExpander
from book.pages.labs.cells import Cell, lab_parts
from book.pages.labs.notebooks import Notebook
from book.pages.labs.page import lab_markdown
from book.pages.source.page import Page
from book.pages.views.page_view import PageView
from book.results.drawn import Drawing, Exhibit, Quantity
from book.results.results import MachineResult, Results
from book.snippets.index import index_snippets
from small_book import EXPERIMENT
from support import python

MODEL = '''"""Twice what?"""

from helpers.report import Result, Table, report
from helpers.values import Value

COUNT = 21
NOTE = "flush"


def twice():
    return 2 * COUNT


def main():
    print("twice:", twice())


def summary(data):
    return {"count": Value(twice())}


def show(data, lang):
    caption = """two
lines """
    return Result(caption + NOTE, Table(["n"], [[COUNT]]))


if __name__ == "__main__":
    report(show, summary)
'''


@pytest.fixture
def index(small):
    small.write_snippet("demo/second", EXPERIMENT.replace("COUNT = 3", "COUNT = 4"))
    small.write_snippet("demo/model", MODEL)
    small.write_snippet("demo/thief", "Value = chart = measure = idea = COUNT = None\n")
    return index_snippets(small.project)


def lab(text):
    return Page("en", "labs/1-a.md", text)


def cells(index, *blocks):
    text = "\n\n".join(b if b.startswith("#") else f"{{{{ {b} }}}}" for b in ["# L", *blocks])
    return [part for part in lab_parts(lab(text), index) if isinstance(part, Cell)]


def expander(index, text):
    drawing = Drawing(
        {"count": Quantity("42 B", 42, "B", True)}, {"few": True}, {"en": Exhibit("Cap", [])}
    )
    outcome = MachineResult(index["demo/model"], None, None, drawing)
    results = Results("here", ["here"], {"demo/model": [outcome]})
    return DirectiveExpander(PageView(lab(text), index, results, {}))


def test_an_edit_reaches_its_own_result_and_no_other(small, index):
    blocks = [
        "result demo/first",
        "result demo/second",
        "result demo/model",
        "result demo/first",
    ]
    made = cells(index, "code demo/first idea", *blocks, "listing demo/thief")
    first, second, model, again, thief = (c.code for c in made if not c.folded_as)
    assert first.index("COUNT = 3") < first.index("def idea") < first.index("def measure")
    assert "def show" not in first and "def idea" not in again and "def main" not in model
    later = [first.replace("= 3", "= 99"), thief, second, again, model.replace("21", "50")]
    script = small.write("cells.py", "\n".join([*(cell.code for cell in made), *later]))
    printed = python(script, cwd=small.root, MPLBACKEND="agg").stdout
    counts = [line.split()[2] for line in printed.splitlines() if line.startswith("  count =")]
    assert counts == ["3", "4", "42", "3", "99", "4", "3", "100"]
    assert "n\n50\n\ntwo\nlines flush" in printed


def test_a_cell_falls_back_to_the_cpu_as_a_whole_program_does(small):
    refusal = """def measure(device):
    if device.type == "mps":
        raise Needs("device", "CPU", "CUDA")
"""
    small.edit_snippet("demo/first", "def measure(device):\n", refusal)
    small.edit_snippet("demo/first", "COUNT = 3", "from helpers.device import Needs\nCOUNT = 3")
    mac = (
        "import torch\ntorch.accelerator.current_accelerator = lambda **_: torch.device('mps')"
    )
    *earlier, last = (c.code for c in cells(index_snippets(small.project), "result demo/first"))
    script = small.write("cells.py", "\n".join([*earlier, mac, last]))
    printed = python(script, cwd=small.root, MPLBACKEND="agg").stdout
    assert "Measuring on mps" in printed and "count = 3" in printed


def test_a_cell_speaks_in_sentences_and_runs_the_readers_own_functions(small, index):
    text = (
        "# L\n\n{{ result demo/first }}\n\n{{ result demo/first }}\n\n"
        "Chỉ có {{ value demo/first count }} thôi. {{ claim demo/first few }}"
    )
    parts = lab_parts(Page("vi", "labs/1-a.md", text), index)
    *earlier, again = (part.code for part in parts if isinstance(part, Cell))
    later = [
        "def idea():\n    return 99\n" + again,
        again,
        "def idea():\n    return [][0]\n" + again,
        again.replace("return {", "return {} and {"),
    ]
    program = "from IPython import InteractiveShell\nshell = InteractiveShell.instance()\n"
    program += f"for cell in {[*earlier, *later]!r}:\n"
    program += "    shell.run_cell(cell, store_history=True)\n    print('---')"
    script = small.write("cells.py", program)
    done = python(script, cwd=small.root, MPLBACKEND="agg", IPYTHONDIR=small.root / "ipython")
    *_, own, untouched, broken, emptied, _ = done.stdout.replace("\u00a0", " ").split("---")
    assert own.endswith("trong bài:\n  Chỉ có 99 B thôi.\n") and "few" not in own
    assert "count = 3 B" in untouched and "trong bài" not in untouched
    assert broken.endswith("list index out of range\nHãy xem lại dòng 2: return [][0]\n")
    assert "KeyError" in emptied and "hoàn tác" in emptied and "Traceback" not in done.stdout


def test_code_under_another_heading_is_a_cell_of_its_own_and_is_not_shown_twice(index):
    made = cells(index, "code demo/first idea", "## Next {#next}", "result demo/first")
    assert ["def idea" in cell.code for cell in made if not cell.folded_as] == [True, False]


def test_a_short_program_is_a_cell_that_ends_in_a_plain_call(index, capsys):
    _, short = cells(index, "short demo/model")
    assert short.code.endswith("\nmain()")
    exec(short.code, {"__name__": "not main"})
    assert capsys.readouterr().out == "twice: 42\n"


def test_the_site_gets_plain_markdown(index):
    text = "# L\n\n## A {#a}\n\nSee [b](2-b.md#c).\n\n{{ result demo/model }}\n"
    markdown = lab_markdown(expander(index, text))
    in_order = [
        '# L\n\n```book-html\n<div class="lab-links">',
        '??? standalone "Set-up',
        "## A {#a}\n\nSee [b](2-b.md#c).",
        "    ```python\n    def run_demo_model():",
        "\nrun_demo_model()\n```\n\n```book-html\n",
        'data-snippet="demo/model"',
    ]
    places = [markdown.index(piece) for piece in in_order]
    assert places == sorted(places)


def test_a_notebook_has_plain_values_and_leaves_prices_alone(index):
    text = "# L\n\n{{ value demo/model count }} {{ claim demo/model few }} $2 or $1, `$a` $x^2$"
    (cell,) = json.loads(Notebook(expander(index, text)).to_json())["cells"]
    assert cell["source"].endswith(r"42 B ✓ <span>\$</span>2 or <span>\$</span>1, `$a` $x^2$")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: a lab starts with its title"),
        ("```python\nx = 1\n```\n\n# Lab", "line 1: a lab starts with its title"),
        ("# Lab\n\nPart one\n--------", "line 4: start a lab's heading with ##"),
        ("# Lab\n\nA fact.[^a]\n\n[^a]: A source.", "line 3: a lab takes no footnotes"),
        ('# Lab\n\n=== "One"', "line 3: a lab takes no tabs"),
        ("# Lab\n\n```quiz\n? Which?\n```", "line 3: a lab takes no self-checks"),
        ("# Lab\n\n```python\nx =\n```", "line 3: this block is not Python"),
        ("# Lab\n\n**Predict:** a?\n= So: many", "line 3: write a number to guess"),
        ("# Lab\n\n**Predict:** a?\n- Yes\n- No", "line 3: a choice needs one"),
        ("# Lab\n\n{{ calculator memory }}", "line 3: a lab takes only"),
    ],
)
def test_what_a_notebook_cannot_hold_stops_the_build(index, text, message):
    with pytest.raises(BookError, match=f"docs/en/labs/1-a.md.*{message}"):
        lab_parts(lab(text), index)


def test_a_rule_and_a_pattern_in_code_are_no_fault(index):
    assert lab_parts(lab("# Lab\n\n`[^a]`\n\n---"), index)[-1].text == "---"
