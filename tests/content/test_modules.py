"""Section 7: what its prose says about modules, against torch."""

import runpy

import pytest
import torch
from torch import nn

from helpers.images import Split
from modules import checkpoint_size, forgotten_eval, freezing, tree


@pytest.fixture
def output_of(capsys):
    def run(name):
        runpy.run_module(f"modules.{name}")
        return capsys.readouterr().out.splitlines()

    return run


def test_a_plain_list_hides_its_layers_while_the_loss_falls(output_of):
    found, trained, all_found, all_trained = output_of("plain_list")
    assert found == "list: 17 parameters found"
    assert all_found == "ModuleList: 337 parameters found"
    assert trained.endswith("False") and all_trained.endswith("True")
    _, first, _, last, *_ = trained.replace(",", "").split()
    assert float(last) < float(first)


def test_mode_and_recording_are_independent(output_of):
    rows = [[cell == "True" for cell in line.split()] for line in output_of("modes")[1:]]
    assert len(rows) == 4
    for training, recording, repeatable, buffers_change, graph in rows:
        assert (repeatable, buffers_change, graph) == (not training, training, recording)


def test_only_renaming_the_keys_restores_the_model(output_of):
    lines = output_of("renamed_key")
    assert lines[1].startswith("strict: Error")
    assert [line.split()[-1] for line in lines[-2:]] == ["False", "True"]


def test_hooks_fire_once_each_and_backward_in_reverse(output_of):
    fired = [line.split(":")[0] for line in output_of("hooks") if not line.endswith("done")]
    assert fired == ["forward  0", "forward  2", "backward 2", "backward 0"]


def test_the_tower_has_98_parameters_and_eight_keys():
    model = tree.Tower()
    assert sum(p.numel() for p in model.parameters()) == 98
    assert (len(model.state_dict()), len(list(model.buffers()))) == (8, 3)
    assert model(torch.randn(4, 8)).shape == (4, 2)


def test_a_checkpoint_is_its_numbers():
    data = checkpoint_size.measure(torch.device("cpu"))
    assert checkpoint_size.claims(data) == {"numbers_dominate": True}
    assert str(checkpoint_size.summary(data)["seven_billion"]) == "14\u00a0GB"


@pytest.mark.parametrize(
    ("trained", "products"), [(range(8), 15), (range(7, 8), 1), (range(1), 8), (range(4, 5), 4)]
)
def test_backward_work_depends_on_the_earliest_trained_layer(trained, products):
    expected = {"flops": products * 2 * 64 * 256**2, "bytes": len(trained) * 4 * 256**2}
    assert freezing.backward_cost(trained) == expected


def test_a_frozen_batch_norm_still_updates_its_buffers():
    norm = nn.BatchNorm1d(2).requires_grad_(False)
    norm(torch.rand(4, 2) + 1)
    assert norm.running_mean.all()


def test_testing_in_the_wrong_mode_does_not_spoil_the_next_test():
    norm = nn.BatchNorm1d(2)
    test = Split(torch.rand(100, 2) + 1, torch.zeros(100, dtype=torch.long))
    forgotten_eval.accuracy(norm, test, torch.arange(100), training=True)
    assert not norm.running_mean.any()


@pytest.mark.parametrize("seed", range(3))
def test_the_claims_about_eval_hold_on_the_noisier_sample(seed):
    torch.manual_seed(seed)
    assert all(forgotten_eval.claims(forgotten_eval.measure(torch.device("cpu"))).values())
