"""The primer's tables against their formulas, and its listings against the prose."""

import math
import runpy
from pathlib import Path

import pytest
import torch
from torch import nn

from primer import autocast_memory, blocks, dtypes, losses, optimizers, schedulers
from primer.autograd_graph import recorded_edges

FOLDER = Path(__file__).parents[2] / "snippets/primer"

PRINTED = {
    "eager": ["result: tensor([1., 2.])", "x is Proxy(x)", "control flow"],
    "rounding": ["1.000977 inf 0", "3.140625 1 70144"],
    "reshaping": ["error: view size", "change: [99, 1,", "not: [0, 3, 1, 4, 2, 5]"],
    "broadcasting": ["(3, 3): loss 1.33", "(3,): loss 0.00"],
    "autograd_leaves": ["after backward: tensor([5., 7., 9.])"],
    "autograd_adds_up": ["tensor([10., 14., 18.])", "clearing: tensor([5., 7., 9.])", "error"],
    "autograd_no_grad": ["error: a leaf", "tensor([-1.5000, -1.5000, -1.5000])"],
    "module_registration": ["gain (1,) hidden.weight (16, 2) hidden.bias (16,) output.weight"],
    "device_moves": ["x: cpu error:"],
    "mixed_precision": ["524288: skipped scale 262144", "updated logits: torch.float16"],
    "save_load": ["1.running_mean", "training mode: True", "same outputs: True"],
    "load_errors": ["Weights only load failed", "size mismatch"],
    "resume": ["optimizer: different", "random: different", "nothing: identical"],
}


@pytest.mark.parametrize("name", PRINTED)
def test_a_listing_prints_what_its_page_discusses(name, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(FOLDER / f"{name}.py"))
    output = " ".join(capsys.readouterr().out.split())
    assert [text for text in PRINTED[name] if text not in output] == []


def test_digits_follow_from_the_bits_of_precision():
    for dtype, bits in [(torch.float32, 24), (torch.float16, 11), (torch.bfloat16, 8)]:
        assert dtypes.decimal_digits(dtype) == pytest.approx(bits * math.log10(2))


def test_parameter_counts_follow_the_formulas():
    assert {name: value.number for name, value in blocks.summary({}).items()} == {
        "linear": 784 * 256 + 256,
        "conv2d": 1 * 32 * 3**2 + 32,
        "batchnorm1d": 2 * 256,
        "layernorm": 2 * 256,
        "embedding": 1000 * 64,
        "dropout": 0,
        "relu": 0,
        "gelu": 0,
    }


def test_losses_of_a_model_that_knows_nothing():
    assert losses.losses_of_zeros() == pytest.approx(
        {
            "MSELoss": 103 / 4,
            "L1Loss": 13 / 4,
            "CrossEntropyLoss": math.log(10),
            "BCEWithLogitsLoss": math.log(2),
            "CTCLoss": -math.log(6 / 8),  # six of the eight paths spell the one symbol
        }
    )


def test_optimiser_state():
    states = [optimizers.stepped(label).state for label in optimizers.OPTIMIZERS]
    # LBFGS: ten pairs of history, a direction and the last gradient.
    assert list(map(optimizers.vectors_in, states)) == [0, 1, 2, 2, 22]


def test_schedules_follow_their_formulas():
    expected = {
        "StepLR": [0.1 * 0.5 ** (epoch // 3) for epoch in range(10)],
        "ExponentialLR": [0.1 * 0.8**epoch for epoch in range(10)],
        "CosineAnnealingLR": [0.05 * (1 + math.cos(math.pi * e / 10)) for e in range(10)],
        "ReduceLROnPlateau": [0.1] * 6 + [0.05] * 2 + [0.025] * 2,
    }
    for name, rates in expected.items():
        assert schedulers.learning_rates(name)[:: schedulers.BATCHES] == pytest.approx(rates)
    cycle = schedulers.learning_rates("OneCycleLR")
    assert cycle[-1] < cycle[0] < max(cycle) == pytest.approx(0.1)


def test_both_branches_of_the_graph_meet_at_the_leaf():
    sources = {start for start, end in recorded_edges() if end == "AccumulateGrad"}
    assert sources == {"PowBackward0", "MulBackward0"}


def test_saved_bytes_are_the_input_and_the_log_probabilities():
    x, y = torch.rand(8, 20), torch.zeros(8, dtype=torch.int64)
    saved = autocast_memory.saved_in_step(nn.Linear(20, 5), x, y, mixed=False)
    assert saved == x.nbytes + 8 * 5 * 4 + y.nbytes + 4  # and the count that the mean uses
