"""Whatever is kept from an earlier build, the site equals one built from nothing."""

import shutil
from functools import partial

import pytest

from book import steps
from book.site import plugin, side_by_side
from book.site.building import build_site
from small_book import contents

GLOSSARY = "# G\n\na|b|c|d\n-|-|-|-\n| kernel | nhân | A routine. | [x](index.md) |\n"
EDITS = [
    ("docs/en/other.md", "A kernel", "One kernel"),
    ("docs/en/other.md", "# Other", "# Renamed"),
    ("docs/en/other.md", "order: 1", "order: 9"),
    ("docs/vi/other.md", "## Part", "## Phần"),
    ("docs/en/other.md", "It is few.", "It is not many."),
    ("docs/en/glossary.md", "A routine.", "A small program."),
    ("docs/en/labs/1-a.md", "{{ listing demo/hello }}", "Nothing runs."),
    (
        "docs/assets/overrides/main.html",
        "{% block scripts %}",
        "{% block scripts %}<!-- new -->",
    ),
    ("docs/assets/styles/book.css", "\n", "\n/* new */"),
    ("mkdocs.yml", "toc_depth: 3", "toc_depth: 1"),
    ("snippets/demo/first.py", '"A line"', '"A slope"'),
]


@pytest.fixture
def pages(small, run):
    other = "---\norder: 1\n---\n# Other\n\n## Part {#part}\n\nA kernel.\n\n"
    small.write_page("other.md", other + "It is few. {{ claim demo/first few }}\n")
    small.write_page(
        "index.md", "# T\n\n[x](other.md#part)\n\n{{ result demo/first }}\n\n{{ lab 1-a }}\n"
    )
    small.write_page("glossary.md", "---\norder: 2\n---\n" + GLOSSARY)
    small.write_page("machines.md", "# M\n\n{{ machines claims }}\n")
    small.write_page("labs/1-a.md", "# L\n\n{{ listing demo/hello }}\n")
    run("measure", "--save", "mine")
    run("build", "--machine", "mine")
    return small


def edit(small, name, old, new):
    text = (small.root / name).read_text("utf-8")
    assert old in text
    small.write(name, text.replace(old, new, 1))


def test_after_each_kind_of_edit(pages, run, monkeypatch, tmp_path):
    monkeypatch.setattr(steps, "serve_site", lambda _, prepare, __: served.append(prepare))
    served = []
    steps.serve(pages.project, steps.BuildOptions(machine="mine"), 0)
    served[0]()
    data = pages.record("mine").data | {"count": 4}
    changes = [partial(edit, pages, *change) for change in EDITS]
    for change in [*changes, partial(pages.republish, "mine", "demo/first", data=data)]:
        before = contents(pages.site)
        change()
        run("build", "--machine", "mine")
        kept = contents(pages.site)
        for folder in ("pages", "sites", "templates"):
            shutil.rmtree(pages.project.cache / folder)
        run("build", "--machine", "mine")
        assert kept == contents(pages.site) != before, change
        build_site(served[0](), pages.site)
        assert contents(pages.site) == kept, change


def test_only_an_edited_page_is_rendered_and_an_idle_build_renders_none(
    pages, run, monkeypatch
):
    rendered, finish = [], plugin.finish_article

    def noting(converted, source, *others):
        rendered.append((source.lang, source.name))
        return finish(converted, source, *others)

    monkeypatch.setattr(plugin, "finish_article", noting)
    monkeypatch.setattr(side_by_side, "can_fork", lambda: False)
    edit(pages, *EDITS[0])
    run("build", "--machine", "mine")
    assert rendered == [("en", "other.md")]
    monkeypatch.setattr(steps, "build_site", None)
    assert "0 claims failed" in run("build", "--machine", "mine")


def test_a_damaged_site_is_rebuilt_and_a_kept_pages_links_are_checked(pages, run):
    whole = contents(pages.site)
    (pages.site / "en/other/index.html").unlink()
    run("build", "--machine", "mine")
    assert contents(pages.site) == whole
    edit(pages, "docs/en/other.md", "{#part}", "{#moved}")
    assert "docs/en/index.md, line 3" in run("build", "--machine", "mine", status=1)


def test_other_plugins_and_fences_keep_working(small, run):
    small.write(
        "hook.py", "def on_startup(**_): print('UP')\ndef on_shutdown(): print('DOWN')\n"
    )
    fence = "  - pymdownx.superfences:\n      custom_fences: [{name: dot, class: mine}]\n"
    edit(small, "mkdocs.yml", "  - pymdownx.superfences\n", fence)
    edit(small, "mkdocs.yml", "\nplugins:", "\nhooks: [hook.py]\nplugins:")
    small.write_page("index.md", "# T\n\n```dot\na\n```\n")
    for _ in range(2):
        assert "UP\nDOWN\n" in run("build")
    assert 'class="mine"' in small.html()


def test_serve_measures_once_a_slip_is_mended(small, monkeypatch):
    served = []
    monkeypatch.setattr(steps, "serve_site", lambda _, prepare, __: served.append(prepare))
    steps.serve(small.project, steps.BuildOptions(), 0)
    small.write_page("index.md", "# T\n\n{{ result demo/frist }}\n")
    assert served[0]().slips
    small.write_page("index.md", "# T\n\n{{ result demo/first }}\n")
    assert served[0]().results.quoted("demo/first").values["count"].number == 3
