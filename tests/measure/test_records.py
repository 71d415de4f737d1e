import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from book.errors import BookError
from book.measure.skips import SkipReason
from book.records.published import PublishedRecords
from book.records.record import FORMAT, read_record
from support import FIXTURES

FORMAT_1 = FIXTURES / "record_format_1.json"


@pytest.fixture
def record():
    return read_record(FORMAT_1, "execution/call_cost")


def test_a_format_1_record_opens_whole(record):
    assert json.loads(record.to_json()) == json.loads(FORMAT_1.read_text("utf-8"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: "[" * 100_000, "not valid JSON"),
        (lambda text: "[]", "no format number"),
        (lambda text: text + " " * 5_000_000, "larger than 5 MB"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "newer than"),
        (lambda text: text.replace('"hash"', '"hush"'), "no valid 'hash'"),
        (lambda text: text.replace('"cores": ', '"cores": [], "x": '), "no valid 'cores'"),
        (lambda text: text.replace('"calls": [1,', '"calls": [NaN,'), "finite"),
        (lambda text: text.replace('"calls": [1,', '"calls": [1e999,'), "finite"),
        (lambda text: text.replace("call_cost", "other"), "belongs to"),
    ],
)
def test_a_bad_record_is_refused_by_name(tmp_path, change, message):
    path = tmp_path / "stranger.json"
    path.write_text(change(FORMAT_1.read_text("utf-8")), "utf-8")
    with pytest.raises(BookError, match=f"stranger.json .*{message}"):
        read_record(path, "execution/call_cost")


@pytest.mark.parametrize("name", ["..", "../out", "a/b", "a\\b", "/tmp/x", "", ".hidden", "C:"])
def test_a_machine_name_stays_inside_the_records(small, run, name):
    assert "is not a machine name" in run("measure", "--save", name, status=1)
    assert not small.project.records.exists()


def test_a_linked_machine_folder_is_refused(small, record, tmp_path):
    small.project.records.mkdir()
    (small.project.records / "link").symlink_to(tmp_path)
    with pytest.raises(BookError, match="leaves"):
        PublishedRecords(small.project).save("link", record, small.snippet("demo/first"))


def test_saving_never_replaces_a_better_record(small, record):
    published = PublishedRecords(small.project)
    snippet = small.snippet("demo/first")
    record = replace(record, format=FORMAT, hash=small.hash("demo/first"))
    good = replace(
        record, dataset={"mnist": 60_000}, machine=record.machine | {"device": "cuda"}
    )
    assert published.save("mine", good, snippet) is None
    for worse in [
        replace(good, skipped=SkipReason("needs luck"), data={}),
        replace(good, dataset={"mnist": 5000}),
        replace(good, machine=record.machine),
    ]:
        assert published.save("mine", worse, snippet)
        assert published.read("mine", good.snippet) == good


def test_text_from_a_record_is_inert(small, run):
    attack = '<b id="x">*y*</b> [z](w.md) $q$ `r` {{ value a b }}\n```\n"</pre><b id="x">'
    run("measure", "--save", "stranger")
    for name, data in [
        ("demo/first", {"count": 9, "note": attack}),
        ("demo/hello", {"output": attack}),
    ]:
        path = small.record_path("stranger", name)
        fields = json.loads(path.read_text("utf-8"))
        fields["machine"] |= dict.fromkeys(["device_name", "torch", "os", "cpu"], attack)
        path.write_text(json.dumps(fields | {"data": data}))
    small.write_page("machines.md", "# M\n\n{{ machines list }}\n\n{{ machines claims }}\n")
    small.write_page(
        "labs/1-a.md",
        "# L\n\n{{ value demo/first note }}\n\n{{ result demo/first }}\n\n"
        "{{ listing demo/hello }}\n",
    )
    run("build", "--machine", "stranger")
    for url in ("en/", "machines/", "labs/1-a/"):
        article = BeautifulSoup(small.html(url), "html.parser").article
        assert not article.select("#x, em, math, a[href*='w.md']")
        assert attack in article.text


def test_a_record_that_cannot_be_drawn_is_named(small, run):
    run("measure", "--save", "stranger")
    path = small.record_path("stranger")
    path.write_text(path.read_text("utf-8").replace('"count"', '"other"'), "utf-8")
    assert str(path) in run("build", status=1)
