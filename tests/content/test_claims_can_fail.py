"""Each measured claim fails once the published data is bent against its sentence."""

import copy
import importlib

import pytest

from book.project import Project
from book.records.published import PublishedRecords
from book.snippets.index import index_snippets
from support import ROOT, expectations

INDEX, PUBLISHED = index_snippets(Project(ROOT)), PublishedRecords(Project(ROOT))
DISTORTIONS = expectations("DISTORTIONS")


@pytest.mark.parametrize("name", [n for n in INDEX.ids if INDEX[n].kind == "experiment"])
def test_every_claim_that_holds_can_be_made_to_fail(name):
    claims = importlib.import_module(name.replace("/", ".")).claims
    records = (PUBLISHED.read(machine, name) for machine in PUBLISHED.machines())
    current = [r for r in records if r and r.is_of(INDEX[name]) and not r.skipped]
    if not current:
        pytest.skip("no machine has measured it")
    for record in current:
        for claim in [claim for claim, held in claims(record.data).items() if held]:
            DISTORTIONS[name][claim](data := copy.deepcopy(record.data))
            verdict = claims(data)[claim]
            assert verdict is not None and not verdict, (claim, record.machine["device_name"])
