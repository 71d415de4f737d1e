import re

import pytest

from book.project import REFERENCE_MACHINE, Project
from book.records.published import PublishedRecords
from book.snippets.index import index_snippets
from support import ROOT

PROJECT = Project(ROOT)
INDEX = index_snippets(PROJECT)
SNIPPETS = [INDEX[name] for name in INDEX.ids]


@pytest.mark.parametrize("snippet", [s for s in SNIPPETS if s.needs_record], ids=lambda s: s.id)
def test_the_reference_record_is_current_and_on_the_full_data(snippet):
    record = PublishedRecords(PROJECT).read(REFERENCE_MACHINE, snippet.id)
    assert record and record.is_of(snippet), (
        f"book measure {snippet.id} --save {REFERENCE_MACHINE}"
    )
    assert bool(record.skipped) == ("cpu" not in snippet.constant("DEVICES", ["cpu"]))
    assert bool(record.dataset) == snippet.uses_data
    assert not record.on_sample


def test_every_claim_holds_on_the_reference_machine(results):
    assert results.failed_claims(REFERENCE_MACHINE) == []


def test_the_readme_names_every_gpu_only_experiment_that_no_gpu_has_run(results):
    needs_gpu = [s.id for s in SNIPPETS if "cpu" not in s.constant("DEVICES", ["cpu"])]
    readme = (ROOT / "README.md").read_text("utf-8")
    named = [name for name in needs_gpu if f"`{name}`" in readme]
    assert len(needs_gpu) > len(named)
    assert [name for name in needs_gpu if not results.available(name)] == named


def test_the_reference_machine_learns_mnist(results):
    values = results.on("primer/train_mnist", REFERENCE_MACHINE).values
    assert values["accuracy"].number >= 97.5
    assert values["parameters"].number == 235_146


def test_records_belong_to_snippets_and_hold_no_path():
    for path in PROJECT.records.glob("*/*/*.json"):
        assert INDEX[f"{path.parent.name}/{path.stem}"].needs_record
        assert not re.search(r"/(home|root|tmp|Users|opt)/", path.read_text("utf-8")), path
