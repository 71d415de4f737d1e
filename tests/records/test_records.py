import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from book.errors import BookError
from book.measure.skips import SkipReason
from book.records.published import PublishedRecords
from book.records.record import read_record
from support import FIXTURES

FORMAT_1 = FIXTURES / "record_format_1.json"


@pytest.fixture
def record():
    return read_record(FORMAT_1, "execution/call_cost")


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
    record = replace(record, hash=small.hash("demo/first"))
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
        facts = dict.fromkeys(["device_name", "torch", "os", "cpu"], attack)
        machine = small.record("stranger", name).machine | facts
        small.republish("stranger", name, machine=machine, data=data)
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


def test_a_current_record_that_cannot_be_drawn_is_named(small, run):
    run("measure", "--save", "stranger")
    small.republish("stranger", "demo/first", data={})
    assert str(small.record_path("stranger")) in run("build", status=1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("6.752", "13.504"),
        ("AMD EPYC", "Apple M4"),
        ("2026-12-25", "2026-12-26"),
        ('"version": 1', '"version": 2'),
        ('"format": 3', '"format": 1'),
        ('"checksum"', '"note"'),
    ],
)
def test_an_edited_record_is_refused(tmp_path, record, old, new):
    (path := tmp_path / "edited.json").write_text(record.to_json().replace(old, new))
    with pytest.raises(BookError, match="edited.json was changed after it was measured"):
        read_record(path, record.snippet)


def test_a_record_that_an_editor_only_saved_again_is_the_same(tmp_path, record):
    fields = json.loads(record.to_json())
    text = "\ufeff" + json.dumps(fields, indent="\t").replace("\n", "\r\n")
    (path := tmp_path / "saved.json").write_bytes(text.encode())
    assert read_record(path, record.snippet) == record
