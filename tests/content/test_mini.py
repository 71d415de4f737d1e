"""The mini framework against torch, in double precision."""

import random
import re
import runpy

import pytest
import torch
from torch import nn

from mini import framework as mini
from mini.port import torch_network, torch_step
from mini.speed import copy_weights, multiply_adds
from support import ROOT


def assert_same(numbers, tensor, tolerance=1e-10):
    ours = torch.tensor(numbers, dtype=torch.float64)
    torch.testing.assert_close(ours, tensor.detach(), rtol=0, atol=tolerance)


def flat(parameters, field):
    return [v for p in parameters for v in getattr(p, field)]


LAYERS = {
    "linear": lambda: (mini.Linear(2, 5), nn.Linear(2, 5)),
    "relu": lambda: (mini.ReLU(), nn.ReLU()),
    "batch_norm": lambda: (mini.BatchNorm(2), nn.BatchNorm1d(2)),
    "network": lambda: (mini.mini_network(8, 0.0), torch_network(8, 0.0)),
}


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("name", LAYERS)
def test_outputs_and_accumulated_gradients_match_torch(name, training):
    ours, theirs = LAYERS[name]()
    theirs.double()
    for p in ours.parameters():  # away from 1 and 0, where a forgotten scale would not show
        p.value = [random.uniform(-1, 1) for _ in p.value]
    if ours.parameters():
        copy_weights(ours, theirs)
    for mode in (True, training):  # the first pass moves the running statistics
        ours.training = mode
        theirs.train(mode)
        x = torch.randn(7, 2, dtype=torch.float64, requires_grad=True)
        y = theirs(x)
        dy = torch.randn_like(y)
        y.backward(dy)
        assert_same(ours.forward(x.tolist()), y)
        assert_same(ours.backward(dy.tolist()), x.grad)
    if ours.parameters():
        gradients = torch.cat([p.grad.flatten() for p in theirs.parameters()])
        assert_same(flat(ours.parameters(), "grad"), gradients)


@pytest.mark.parametrize("scale", [1, 1000])
def test_cross_entropy_matches_torch_even_on_huge_logits(scale):
    logits = (scale * torch.randn(6, 4, dtype=torch.float64)).requires_grad_()
    labels = torch.randint(4, (6,))
    expected = nn.functional.cross_entropy(logits, labels)
    expected.backward()
    loss, gradient = mini.cross_entropy(logits.tolist(), labels.tolist())
    assert_same(loss, expected)
    assert_same(gradient, logits.grad)


def test_adam_steps_match_torch():
    ours, theirs = mini.mini_network(8, 0.0), torch_network(8, 0.0).double()
    copy_weights(ours, theirs)
    our_adam = mini.Adam(ours.parameters(), 0.01)
    their_adam = torch.optim.Adam(theirs.parameters(), 0.01)
    for _ in range(20):
        x, y = mini.circle_points(16)
        tensors = torch.tensor(x, dtype=torch.float64), torch.tensor(y)
        loss = torch_step(theirs, their_adam, *tensors)
        assert_same(mini.mini_step(ours, our_adam, x, y), loss)
    # The bias before batch normalisation has only rounding for a gradient, which Adam enlarges.
    weights = nn.utils.parameters_to_vector(theirs.parameters())
    assert_same(flat(ours.parameters(), "value"), weights, 1e-8)


def test_dropout_keeps_the_mean_and_masks_the_gradient_alike():
    layer, ones = mini.Dropout(0.2), [[1.0] * 100] * 100
    y = layer.forward(ones)
    assert {v for row in y for v in row} == {0.0, 1.25}
    assert torch.tensor(y).mean().item() == pytest.approx(1, abs=0.03)
    assert layer.backward(ones) == y
    layer.training = False
    assert layer.forward(ones) == ones


def test_impossible_settings_are_refused():
    with pytest.raises(ValueError, match="less than 1"):
        mini.Dropout(1.0)
    with pytest.raises(ValueError, match="no variance"):
        mini.BatchNorm(2).forward([[1.0, 2.0]])


def test_the_loader_deals_every_example_once_with_its_label():
    x, y = [[float(i)] for i in range(10)], list(range(10))
    first, second = list(mini.batches(x, y, 4)), list(mini.batches(x, y, 4))
    assert [len(labels) for _, labels in first] == [4, 4, 2]
    assert sorted(label for _, labels in first for label in labels) == y
    assert all(points == [[label] for label in labels] for points, labels in first)
    assert first != second


def test_one_weight_takes_the_steps_worked_by_hand(capsys):
    runpy.run_path(str(ROOT / "snippets/mini/one_weight.py"))
    rows = re.findall(r"w +(\S+) +loss +(\S+) +gradient +(\S+)", capsys.readouterr().out)
    weights, losses, gradients = torch.tensor([list(map(float, row)) for row in rows]).T
    assert weights[:4].tolist() == pytest.approx([1, 2.6, 2.92, 2.984])
    assert (losses[0], gradients[0]) == (16, -16)
    assert (losses[4:].diff() > 0).all()


def test_multiply_adds_count_each_weight_three_times():
    weights = sum(m.weight.numel() for m in torch_network(16) if isinstance(m, nn.Linear))
    assert multiply_adds({"width": 16, "batch": 64}) == 3 * 64 * weights


@pytest.mark.parametrize("lang", ["vi", "en"])
def test_the_lines_shown_side_by_side_are_the_real_ones(lang):
    page = (ROOT / "docs" / lang / "primer/from-mini-to-pytorch.md").read_text("utf-8")
    pairs = re.findall(r"^\| `(.+?)` \| `(.+?)` \|", page, re.MULTILINE)
    assert len(pairs) >= 10
    for column, name in enumerate(["framework.py", "port.py"]):
        source = (ROOT / "snippets/mini" / name).read_text("utf-8")
        assert [pair[column] for pair in pairs if pair[column] not in source] == []
