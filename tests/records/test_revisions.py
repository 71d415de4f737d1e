"""Current, earlier and stale."""

import pytest
from bs4 import BeautifulSoup


def marks(small, url="en/"):
    return [e.text for e in BeautifulSoup(small.html(url), "html.parser").select(".earlier")]


def test_an_earlier_revision_is_shown_with_its_date_and_its_claims_are_checked(small, run):
    run("measure", "--save", "mine")
    run("build", "--machine", "mine")
    assert "earlier revision" not in small.html()
    for name in ("demo/first", "demo/hello"):
        small.republish("mine", name, date="2020-02-03")
    small.edit_snippet("demo/first", "COUNT = 3", "COUNT = 1")
    small.edit_snippet("demo/first", "< 5", "< 2")
    small.edit_snippet("demo/hello", "6 * 7", "7 * 6")
    assert "mine: 0 current, 2 earlier, 0 stale" in run("status")
    assert "1 claims failed" in run("build", "--machine", "mine")
    assert marks(small) == ["run on 2020-02-03 by an earlier revision of the code"] * 2
    assert len(marks(small, "")) == 2
    assert "3\u00a0B" in small.html() and "in part by an earlier revision" in small.html()
    assert "2 measured, 0 reused, 0 skipped; 0 claims failed" in run("build")
    assert not marks(small)


@pytest.mark.parametrize(
    ("old", "new"), [("COUNT = 3", "COUNT = 3\nVERSION = 2"), ('"count"', '"number"')]
)
def test_another_version_or_what_cannot_be_drawn_is_stale_and_stops_nothing(
    small, run, old, new
):
    small.write_page("index.md", "# T\n\n{{ result demo/first }}\n")
    run("measure", "--save", "mine")
    small.edit_snippet("demo/first", old, new)
    assert "mine: 1 current, 0 earlier, 1 stale" in run("status")
    printed = run("build", "--machine", "mine")
    assert "1 stale or missing" in printed and "drawing" not in printed
    assert "Caption plain" not in small.html()
    assert "1 measured, 1 reused" in run("measure", "--save", "mine")
    assert "mine: 2 current" in run("status")


@pytest.mark.parametrize("version", ["0", "'2'", "True", "1 + 1"])
def test_a_version_is_a_whole_number(small, run, version):
    small.edit_snippet("demo/first", "COUNT = 3", f"COUNT = 3\nVERSION = {version}")
    assert "demo/first: VERSION must be" in run("measure", status=1)


def test_the_record_of_a_removed_snippet_is_listed_and_stops_nothing(small, run):
    small.write_page("index.md", "# T\n")
    run("measure", "--save", "mine")
    (small.project.snippets / "demo/hello.py").unlink()
    assert "  of removed snippets: demo/hello" in run("status")
    run("build", "--machine", "mine")


def test_status_counts_a_gpus_results_apart_from_its_hosts(small, run):
    run("measure", "--save", "card")
    machine = small.record("card").machine | {"device": "cuda", "device_name": "A GPU"}
    small.republish("card", "demo/first", machine=machine)
    assert run("status").count("1 ran on the GPU, and 1 on its host's CPU") == 1
