"""Each measured claim fails once the published data is bent against its sentence."""

import copy
import importlib

import pytest

from support import INDEX, expectations

DISTORTIONS = expectations("DISTORTIONS")


@pytest.mark.parametrize("name", [n for n in INDEX.ids if INDEX[n].kind == "experiment"])
def test_every_claim_that_holds_can_be_made_to_fail(results_of, name):
    claims = importlib.import_module(name.replace("/", ".")).claims
    if not (outcomes := results_of(name).available(name)):
        pytest.skip("no machine has measured it")
    for outcome in outcomes:
        for claim in [claim for claim, held in outcome.claims.items() if held]:
            DISTORTIONS[name][claim](data := copy.deepcopy(outcome.record.data))
            verdict = claims(data)[claim]
            assert verdict is not None and not verdict, (claim, outcome.machine)
