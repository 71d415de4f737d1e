import errno
import socket
import time
import unicodedata
import urllib.request
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from small_book import EXPERIMENT, PAGE, contents
from support import book, python, start


def soup(html):
    return BeautifulSoup(html, "html.parser")


def texts(html, selector):
    return [element.text for element in soup(html).select(selector)]


def test_a_build_shows_results_in_both_languages_and_changes_no_source(small, run):
    before = contents(small.root)
    assert f"2 measured, 0 reused, 0 skipped; 0 claims failed\nsite: {small.site}" in run(
        "build"
    )
    for url, alt in [("", "Một đường thẳng"), ("en/", "A line")]:
        html = small.html(url)
        assert texts(html, ".value[data-kind=measured]") == ["3\u00a0B", "plain"]
        assert texts(html, "[data-claim=holds]") == ["✓"]
        assert texts(html, "samp") == ["xin chào 42"]
        images = soup(html).select("[data-snippet='demo/first'][data-kind=measured] img")
        assert [image["alt"] for image in images] == [alt, alt]
        light, dark = (
            (small.site / url / i["src"].partition("#")[0]).read_text("utf-8") for i in images
        )
        assert "#1f2430" in light and "#1f2430" not in dark
    assert {
        p: c for p, c in contents(small.root).items() if small.site not in p.parents
    } == before


def test_plain_mkdocs_gives_the_same_site_and_an_idle_rebuild_needs_no_torch(small, run):
    run("build")
    first = contents(small.site)
    small.write("absent/torch.py", "raise SystemExit('torch was imported')")
    done = python(
        "-m", "mkdocs", "build", "--strict", cwd=small.root, PYTHONPATH=small.root / "absent"
    )
    assert done.returncode == 0, done.stdout
    assert "0 measured, 2 reused" in done.stdout
    assert contents(small.site) == first


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{ result demo/frist }}", "nearest is 'demo/first'"),
        ("{{ value demo/first cuont }}", "nearest is 'count'"),
        ("It is. {{ claim demo/first fwe }}", "nearest is 'few'"),
        ("{{ code demo/first ideas }}", "nearest is 'idea'"),
        ("{{ reslut demo/first }}", "nearest is 'result'"),
        ("{{ value demo/first count nowhere }}", "unknown machine 'nowhere'"),
        ("{{ value demo/first }}", "write it as"),
        ("{{ result demo/hello }}", "'listing'"),
        ("See {{ result demo/first }}", "alone on its line"),
        ("```python", "never closed"),
    ],
)
def test_a_bad_directive_is_reported_with_its_page_and_line(small, run, line, message):
    small.write("docs/en/index.md", f"# T\n\n{line}\n")
    printed = run("build", "--only", "index", status=1)
    assert "docs/en/index.md, line 3: " in printed
    assert message in printed


def test_code_and_maths_are_not_expanded(small, run):
    small.write_page(
        "index.md",
        '# T\n\n`{{ value x y }}` $x^{{2}}$ 134 000\n\n```python\nf"{{ result x }}"\n```\n',
    )
    run("build", "--only", "index")
    assert [text.strip() for text in texts(small.html(), "article code")] == [
        "{{ value x y }}",
        'f"{{ result x }}"',
    ]
    assert texts(small.html(), "math msup") == ["x2"]
    assert "134\u00a0000" in small.html()


def test_every_machine_is_offered_and_a_stale_record_is_not_shown(small, run):
    run("measure", "--save", "old")
    small.edit_snippet("demo/first", "COUNT = 3", "COUNT = 7\nVERSION = 2")
    run("measure", "--save", "new")
    run("build")
    offered = [
        option["data-name"] for option in soup(small.html()).select("#machine-choice option")
    ]
    assert offered == ["Build machine", "new", "old"]  # the listing of "old" is still current
    of_old = (small.site / "by-machine/old/en/index.js").read_text("utf-8")
    assert "7\u00a0B" in of_old and "3\u00a0B" not in of_old and "(Build machine)" in of_old
    assert texts(small.html(), "[data-claim=fails]")[0].startswith(
        "✗ did not hold on this machine (count = 7"
    )
    assert "1 stale or missing" in run("build", "--machine", "old")
    assert texts(small.html(), ".value")[0] == "7\u00a0B"
    assert "(new)" in texts(small.html(), ".borrowed")[0]
    assert "nearest is 'new'" in run("build", "--machine", "nwe", status=1)


def test_a_skipped_snippet_gives_its_reason_and_no_number(small, run):
    small.edit_snippet("demo/first", "COUNT = 3", 'DEVICES = ("tpu",)')
    assert "1 skipped" in run("build")
    assert "needs a TPU device" in small.html()
    assert "cần có thiết bị TPU" in small.html("")
    assert texts(small.html(), ".value") == ["not measured"] * 2
    assert texts(small.html(), "[data-claim=skipped]")


def test_a_missing_translation_or_a_dead_anchor_fails(small, run):
    small.write("docs/vi/more.md", "# T\n")
    assert "docs/en/more.md is missing" in run("build", status=1)
    small.write("docs/en/more.md", "# T\n\n[x](index.md#nowhere)\n")
    assert "#nowhere" in run("build", status=1)
    assert not small.site.exists()


def test_out_never_takes_a_folder_that_it_did_not_make(small, run):
    mine = small.write("notes/thesis.txt", "mine")
    for out in (mine.parent, mine, small.root):
        assert "no build made" in run("build", "--out", out, status=1)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("full", ["bộ nhớ đệm", ".site-"])
def test_a_full_disk_loses_nothing(small, run, monkeypatch, full):
    run("build")
    before, write = contents(small.site), Path.write_bytes
    small.edit_snippet("demo/first", '"Caption "', '"Another "')
    small.write_page("index.md", PAGE + "\nMore.\n")

    def write_half(path, content):
        if full not in str(path):
            return write(path, content)
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_half)
        assert "No space left" in run("build", status=1)
    assert contents(small.site) == before
    assert "0 measured, 2 reused" in run("measure")


def test_two_builds_at_once_measure_once_and_leave_a_whole_site(small):
    builds = [start("-m", "book", "build", cwd=small.root) for _ in range(2)]
    printed = [build.communicate(timeout=300)[0] for build in builds]
    assert [build.returncode for build in builds] == [0, 0], printed
    assert "".join(printed).count("demo/first: measured") == 1
    assert "xin chào 42" in small.html()


@pytest.mark.parametrize("console", ["cp1252", "cp1258"])
def test_a_windows_like_machine(small, console):
    def as_saved(text):
        return "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n")

    small.write_page("index.md", as_saved(PAGE))
    small.write_snippet("demo/first", as_saved(EXPERIMENT))
    locale = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": console,
    }
    done = book("build", cwd=small.root, **locale)
    assert done.returncode == 0, done.stdout
    for text in ("Điều phối", "Một đường thẳng", "xin chào 42"):
        assert text in small.html("")
    done = python(
        small.site / "snippets/demo/first.py", cwd=small.root, MPLBACKEND="agg", **locale
    )
    assert "claim few: holds" in done.stdout


def test_serve_reloads_after_an_edit_to_a_snippet_or_a_page(small):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def wait_for(text):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(360):
            assert server.poll() is None, server.stdout.read()
            try:
                if (
                    text
                    in opener.open(f"http://127.0.0.1:{port}/en/", timeout=120).read().decode()
                ):
                    return
            except OSError:
                pass
            time.sleep(0.5)
        pytest.fail(f"the page never showed {text}")

    with start("-m", "book", "serve", "--port", port, cwd=small.root) as server:
        try:
            wait_for("xin chào 42")
            small.edit_snippet("demo/hello", "6 * 7", "6 * 8")
            wait_for("xin chào 48")
            small.write("docs/en/index.md", "# Rewritten\n")
            wait_for("Rewritten")
        finally:
            server.terminate()
