"""Records that the first release saved stay current exactly while their code does."""

import json
import shutil

import pytest

from book.project import Project
from book.records.published import PublishedRecords
from book.snippets.format1 import format1_hash, released_sources
from book.snippets.index import index_snippets
from small_book import EXPERIMENT
from support import FIXTURES, ROOT

ALREADY_STALE = {
    f"mistakes/{n}" for n in ("double_softmax", "no_eval", "no_zero_grad", "seed_noise")
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("released"))
    shutil.unpack_archive(FIXTURES / "records_format_1.zip", project.records)
    return PublishedRecords(project)


def test_every_released_record_opens_whole(released):
    paths = list(released.folder.glob("*/*/*.json"))
    assert len(paths) == 348
    for path in paths:
        record = released.read(path.parts[-3], f"{path.parent.name}/{path.stem}")
        assert json.loads(record.to_json()) == json.loads(path.read_text("utf-8"))


@pytest.mark.parametrize(
    ("machine", "count", "stale"),
    [("cpu-2core", 118, set()), ("cpu-torch2.11", 118, set()), ("h100", 112, ALREADY_STALE)],
)
def test_released_records_are_as_current_as_they_were(released, machine, count, stale):
    index = index_snippets(Project(ROOT))
    records = released.read_all([index[name] for name in index.ids])[machine]
    assert len(records) == count
    assert {name for name, r in records.items() if not r.is_of(index[name])} == stale


@pytest.fixture
def readers_record(small):
    """Of the reader's own snippet, saved while the helpers were the released ones."""
    timed = EXPERIMENT.replace(
        "import torch", "import torch\nfrom helpers.timing import time_once"
    )
    small.write_snippet(
        "demo/first", timed.replace("return COUNT", "return time_once and COUNT")
    )
    for name, source in released_sources().items():
        if name.startswith("helpers/"):
            small.write_snippet(name, source)
    fields = json.loads((FIXTURES / "record_format_1.json").read_text("utf-8"))
    fields |= {"snippet": "demo/first", "hash": format1_hash(small.snippet("demo/first"))}
    fields["data"] = {"count": 4, "note": "theirs"}
    shutil.copytree(
        ROOT / "snippets/helpers", small.root / "snippets/helpers", dirs_exist_ok=True
    )
    return small.write("snippets/records/mine/demo/first.json", json.dumps(fields))


@pytest.mark.parametrize(
    ("name", "old", "new", "current"),
    [
        (
            "helpers/timing",
            "start = time.perf_counter()",
            "start = time.perf_counter()  # now",
            True,
        ),
        ("helpers/timing", "calls: int = 1", "calls: int = 2", False),
        ("helpers/report", "manual_seed(0)", "manual_seed(1)", False),
        ("demo/first", "COUNT = 3", "COUNT = 4", False),
    ],
)
def test_a_readers_own_record_follows_the_code(small, readers_record, name, old, new, current):
    small.edit_snippet(name, old, new)
    record = PublishedRecords(small.project).read("mine", "demo/first")
    assert record.is_of(small.snippet("demo/first")) == current


def test_a_released_reason_for_skipping_is_translated(small, run, readers_record):
    fields = json.loads(readers_record.read_text("utf-8"))
    readers_record.write_text(json.dumps(fields | {"skipped": "needs a CPU or CUDA device"}))
    run("build", "--machine", "mine")
    assert "needs a CPU or CUDA device" in small.html()
    assert "cần có thiết bị CPU hoặc CUDA" in small.html("")
