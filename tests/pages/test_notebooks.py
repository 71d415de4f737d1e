"""A notebook in docs/ is a page."""

import base64
import json
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat import v4

from book.pages.notebooks import running
from book.project import LANGUAGES

PIXEL = base64.b64encode(b"an image").decode()
TEXT = """# Sổ tay

## Phần đầu {#first}

!!! tip "Rule"
    It is $x^2$, {{ value demo/first count }}, and [home](index.md)."""
SHOWING = """import sys
from IPython.display import HTML, Math
import matplotlib.pyplot as plt
print("<b>{{ printed }}</b> $5", 6 * 7)
print("a warning", file=sys.stderr)
display(HTML("<table class='frame'><tr><td>tabled</td></tr></table>"), Math("a < b"))
plt.plot([1, 2]);"""


def write_notebook(small, *cells, name="note.ipynb", languages=LANGUAGES):
    """A string is a code cell."""
    for lang in languages:
        made = [v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        small.write(f"docs/{lang}/{name}", v4.writes(v4.new_notebook(cells=made)))


def title(text="# T"):
    return v4.new_markdown_cell(text)


def test_a_notebook_runs_once_and_becomes_a_page_like_any_other(small, run, monkeypatch):
    monkeypatch.setenv("BOOK_REPO", "owner/book")
    stale = v4.new_code_cell(
        "import book\nfence = '''\n```\n'''", metadata={"jupyter": {"source_hidden": True}}
    )
    stale.outputs = [v4.new_output("stream", text="from long ago")]
    pasted = v4.new_markdown_cell(
        "![dot](attachment:a.png)", attachments={"a.png": {"image/png": PIXEL}}
    )
    expected = v4.new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]})
    write_notebook(small, title(TEXT), stale, "", SHOWING, pasted, expected, "len(fence)")
    small.write_page("index.md", "# Home\n\n[There](note.ipynb#first)\n")
    assert run("build").count("note.ipynb: ran in") == 1

    assert 'href="note/#first"' in small.html()
    page = BeautifulSoup(small.html("en/note/"), "html.parser").article
    assert page.select("h2#first") and page.select(".admonition.tip .value")
    assert len(page.select("math")) == 2 and len(page.select(".language-python")) == 4
    assert "import book" in page.select_one("details").text
    shown, raised, last = page.select(".output")
    assert shown.samp.text == "<b>{{ printed }}</b> $5 42" and shown.table.text == "tabled"
    assert (small.site / "en/note" / shown.img["src"]).read_bytes()[1:4] == b"PNG"
    assert "division by zero" in raised.text and last.samp.text == "5"
    assert (
        base64.b64decode(page.select_one("img[alt=dot]")["src"].partition(",")[2])
        == b"an image"
    )
    assert "long ago" not in page.text and "a warning" not in shown.text
    assert not page.select("script, style") and len(str(page)) < 15_000
    assert "tabled" in (small.site / "search/search_index.json").read_text("utf-8")

    assert page.select("a[href$='/gh-pages/en/note/note.ipynb']")
    nbformat.validate(download := nbformat.read(small.site / "en/note/note.ipynb", 4))
    text = "".join(cell.source for cell in download.cells if cell.cell_type == "markdown")
    assert "(https://owner.github.io/book/en/)" in text and not re.search(r"!!!|\{[{#]", text)
    install, *_, final = (cell for cell in download.cells if cell.cell_type == "code")
    assert "github.com/owner/book/" in install.source
    assert final.outputs[0].data["text/plain"] == "5"


def test_it_runs_again_only_for_new_code_or_when_asked(small, run):
    write_notebook(small, title(), "print(1)")
    run("build", "--only", "note.ipynb")
    write_notebook(small, title("# Another title"), "print(1)")
    for path in small.root.glob("docs/*/note.ipynb"):  # as Notepad saves it
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert "ran in" not in run("build", "--only", "note")
    assert "Another title" in small.html("note/")
    assert run("build", "--only", "note", "--fresh").count("ran in") == 1
    write_notebook(small, title(), "print(1)", "", "{}['key']", languages=["en"])
    printed = run("build", "--only", "note", status=1)
    assert "docs/en/note.ipynb, cell 4: it raised KeyError: 'key'" in printed
    assert "Another title" in small.html("en/note/")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("import os; os._exit(1)", "cell 2: the kernel died"),
        ("while True: pass", "cell 2: it did not finish within 1 s"),
        ("%%html\n<script src='a.js'></script>", "cell 2: its output needs a script"),
    ],
)
def test_a_cell_that_cannot_be_shown_is_named(small, run, monkeypatch, cell, message):
    if "while" in cell:
        monkeypatch.setattr(running, "TIME_LIMIT", 1)
    write_notebook(small, title(), cell)
    assert f"docs/vi/note.ipynb, {message}" in run("build", "--only", "note", status=1)


def test_a_notebook_that_cannot_be_a_page_is_never_passed_over(small, run):
    write_notebook(small, title(), name="alone.ipynb", languages=["en"])
    write_notebook(small, title(), name="outside.ipynb", languages=["notebooks"])
    write_notebook(small, title(), name="index.ipynb")
    write_notebook(small, title(), title("{{ result demo/first }}"), name="block.ipynb")
    write_notebook(small, title(), title("[Go](index.md#nowhere)"), name="link.ipynb")
    small.write_page("torn.ipynb", '{"cells": [')
    printed = run("build", status=1)
    for message in [
        "docs/vi/alone.ipynb is missing",
        "docs/notebooks/outside.ipynb: a notebook is a page",
        "docs/en/index.ipynb: index.md has the same address",
        "docs/en/block.ipynb, cell 2: a notebook takes no 'result'",
        "docs/en/link.ipynb, cell 2: index.md has no heading #nowhere",
        "docs/en/torn.ipynb, cell 1: this is not a notebook",
    ]:
        assert message in printed


def test_what_the_notebook_on_explain_says_is_true_of_its_outputs(site):
    notebook = json.loads((site / "en/your-model/8-notebook/8-notebook.ipynb").read_bytes())
    weights, report, batches, cards = (
        cell["outputs"] for cell in notebook["cells"] if cell.get("outputs")
    )
    assert weights[0]["text"] == "weights: 0.48 GB\n"
    assert "<svg" in report[0]["data"]["text/html"]
    text = report[0]["data"]["text/plain"]
    peak = float(re.search(r"([\d.]+) GB at the peak", text)[1])
    of_the_loss = sum(map(float, re.findall(r"\(loss\): ([\d.]+) GB", text)))
    assert "does not fit" in text and of_the_loss > peak / 2
    assert of_the_loss == pytest.approx(3 * 4.915, rel=0.01)

    printed = "".join(output["text"] for output in batches + cards)
    rows = re.findall(r"([\d.]+) GB, +(\d+) tokens/s, (.*)", printed)
    peaks, rates = ([float(row[column]) for row in rows] for column in (0, 1))
    assert [row[2] for row in rows] == ["does not fit", *["fits"] * 4]
    assert rates[1] > 0.8 * rates[0] and rates[2] < 0.6 * rates[1] and peaks[2] < peaks[1]
    assert rates[4] > rates[3] > rates[1]
    assert peaks[3:] == pytest.approx([peaks[1]] * 2, rel=0.1)
