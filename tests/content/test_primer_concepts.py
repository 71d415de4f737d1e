"""The primer's tables against their formulas."""

import math

import pytest
import torch
from torch import nn

from primer import autocast_memory, blocks, dtypes, losses, optimizers, schedulers
from primer.autograd_graph import recorded_edges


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
