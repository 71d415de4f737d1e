"""Section 11: the paper model, and what PyTorch really does."""

import runpy

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from helpers.device import Skip
from shared import step_costs, training_step
from step import floor, matmul_precision, operations, paper_model

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def counted():
    return operations.measure(CPU)


def test_paper_table():
    assert step_costs.paper_costs() == {
        "matmul1": (12_845_056, 935_936),
        "relu": (8_192, 65_536),
        "matmul2": (163_840, 44_288),
        "loss": (960, 2_560),
        "forward": (13_018_048, 1_048_320),
        "backward": (26_036_096, 3_144_960),
        "total": (39_054_144, 4_193_280),
    }


def test_parameter_count_is_the_real_networks():
    real = sum(p.numel() for p in training_step.TrainingStep(CPU).model.parameters())
    assert paper_model.summary({})["parameters"].number == real == 203_530


def test_backward_pass_skips_the_input_gradient(counted):
    assert operations.tally(counted, "forward")["flops"] == 12_845_056 + 163_840
    assert operations.tally(counted, "backward")["flops"] == 12_845_056 + 2 * 163_840
    values = operations.summary(counted)
    assert str(values["backward_ratio"]) == "1.01×"
    assert round(values["flops"].number, 1) == 26.2


def test_flops_agree_with_torchs_own_counter(counted):
    with FlopCounterMode(display=False) as counter:
        training_step.TrainingStep(CPU)()
    assert operations.tally(counted, *operations.PHASES)["flops"] == counter.get_total_flops()


def test_counts_of_calls_and_bytes(counted):
    values = operations.summary(counted)
    assert values["working"].number == 18
    assert 30 <= values["pass_calls"].number <= 40  # the views vary between releases
    assert operations.tally(counted, "update")["bytes"] == 12 * 203_530
    assert all(operations.claims(counted).values())


def test_width_and_batch_do_not_change_the_number_of_calls():
    def calls(**sizes):
        step = training_step.TrainingStep(CPU, **sizes)
        with operations.CallLog() as log:
            step()
        return [call["name"] for call in log.calls]

    assert calls(hidden=2) == calls(hidden=512) == calls(batch=128)


def test_problem_on_the_primers_network():
    step = training_step.TrainingStep(CPU, batch=64)
    step.model[2] = torch.nn.Sequential(torch.nn.Linear(256, 128), torch.nn.Linear(128, 10))
    with operations.CallLog() as forward:
        loss = step.loss()
    with operations.CallLog() as backward:
        loss.backward()
    flops = [sum(call["flops"] for call in log.calls) for log in (forward, backward)]
    assert flops == [30_048_256, 34_406_400]


def test_cross_entropy_is_two_nodes_on_the_tape(capsys):
    runpy.run_module("step.tape")
    output = capsys.readouterr().out
    assert output.split()[:2] == ["NllLossBackward0", "LogSoftmaxBackward0"]
    assert output.count("AccumulateGrad") == 4
    assert output.count("needs no gradient") == 1


def test_backward_by_hand_agrees_with_autograd():
    listing = runpy.run_module("step.backward_by_hand")
    torch.testing.assert_close(tuple(listing["by_hand"].values()), listing["automatic"])


@pytest.mark.parametrize("way", ["by_hand", "autograd"])
def test_every_way_to_step_makes_the_same_update(way, monkeypatch):
    monkeypatch.setattr(floor, "RATE", 1.0)  # the real one would hide a wrong gradient
    weights = []
    for name in (way, "whole"):
        torch.manual_seed(0)
        step = training_step.TrainingStep(CPU, hidden=8)
        step.optimiser.param_groups[0]["lr"] = floor.RATE
        floor.ways_to_step(step)[name]()
        weights.append(list(step.model.parameters()))
    torch.testing.assert_close(*weights)


def test_the_floor_is_compared_with_as_many_bare_calls_as_the_step_has_operations(counted):
    assert operations.summary(counted)["working"].number == floor.WORKING_OPERATIONS
    by_hand = floor.ways_to_step(training_step.TrainingStep(CPU))["by_hand"]
    with operations.CallLog() as log:
        by_hand()
    assert sum(not call["view"] for call in log.calls) == 17
    assert sum(call["flops"] > 0 for call in log.calls) == 5


def test_precision_is_restored_after_an_error():
    before = torch.get_float32_matmul_precision()
    with pytest.raises(RuntimeError):
        matmul_precision.product_with("high", torch.ones(2, 3), torch.ones(2, 3))
    assert torch.get_float32_matmul_precision() == before


def test_precision_experiment_skips_without_the_formats():
    with pytest.raises(Skip, match="8.0"):
        matmul_precision.measure(CPU)


def test_precision_experiment_runs_through_on_a_cpu(monkeypatch):
    monkeypatch.setattr(matmul_precision, "has_native_bf16", lambda device: True)
    monkeypatch.setattr(matmul_precision, "PRODUCT_SIDES", [8, 16])
    monkeypatch.setattr(matmul_precision, "ERROR_SIDE", 64)
    data = matmul_precision.measure(CPU)
    assert data["errors"]["fp32"] < 1e-6
    assert 2**-10 < data["errors"]["bf16"] < 2**-7
    assert matmul_precision.claims(data)["fewer_bits_more_error"] is False  # no TF32 here
    assert len(matmul_precision.show(data, "vi").parts[1].rows) == 3
