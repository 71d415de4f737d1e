"""`explain` changes nothing of the reader's, whatever the step can reach."""

import copy
import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import Lock

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from book import explain
from book.predictor.capture import settings
from book.predictor.hardware.machine import Machine
from small_models import Net

HERE = Machine("cpu", 1e11, 1e10, 8e9, device="cpu")
X = torch.randn(8, 8)


@pytest.fixture(params=[{"machine": "t4"}, {"machine": HERE, "measure": True}])
def run(request):
    def run(*args):
        report = explain(*args, **request.param)
        assert not any(remedy.failure for remedy in report.remedies) and report.largest_batch
        return report

    return run


def assert_same(model, before):
    torch.testing.assert_close(model.state_dict(), before.state_dict(), rtol=0, atol=0)


def test_weights_gradients_inputs_and_seeds(run):
    model, head, x = Net(), nn.Linear(8, 3), X.clone()
    labels = torch.arange(8, device="meta")
    model.body[0].weight.grad = torch.ones(8, 8)
    before, states = copy.deepcopy(model), (torch.get_rng_state(), random.getstate())
    model.lock = Lock()  # which cannot be copied

    def loss(y):  # reaches the original parameters, and some from outside the model
        return F.cross_entropy(head(y), labels) + sum(p.norm() for p in model.parameters())

    run(model, x, loss, torch.optim.AdamW, torch.bfloat16)
    assert_same(model, before)
    assert model.body[0].weight.grad.eq(1).all()
    assert model.body[0].bias.grad is None and head.weight.grad is None
    assert model.training and not model.seen and x.equal(X)
    assert not any(m._forward_hooks or m._forward_pre_hooks for m in model.modules())
    assert torch.get_rng_state().equal(states[0]) and random.getstate() == states[1]


class RunningLoss(nn.Module):
    calls = 0

    def __init__(self):
        super().__init__()
        self.register_buffer("mean", torch.ones(()))

    def forward(self, y):
        RunningLoss.calls += 1
        self.mean = 0.9 * self.mean + 0.1 * y.detach().mean()
        return y.square().mean() / self.mean


@cache
def mask_for(width):
    return torch.ones(width).cumsum(0)


def test_losses_hooks_closures_and_caches(run):
    model, loss, features, total = Net(lambda y: y * mask_for(8)), RunningLoss(), {}, X[0] * 0
    model.body.register_forward_hook(lambda _, __, y: features.update(last=y))
    model.body[0].register_forward_hook(lambda _, __, y: (total.add_(y.detach()[0]), y)[1])
    calls = RunningLoss.calls
    run(model, X, loss, torch.optim.SGD)
    assert (features, loss.mean.item(), RunningLoss.calls) == ({}, 1, calls) and not total.any()
    loss(model(X.clone())).backward()
    assert model.body[0].weight.grad.isfinite().all()


def test_an_optimizer_that_the_reader_already_has(run):
    model = Net()
    optimizer = torch.optim.Adam(model.parameters())
    before, settings_before = copy.deepcopy(model), copy.deepcopy(optimizer.state_dict())
    report = run(model, X, torch.sum, lambda _: optimizer)
    assert "optimizer" in {part.role for part in report.alive_at_peak}
    assert optimizer.state_dict() == settings_before
    assert optimizer.param_groups[0]["params"][0] is model.body[0].weight
    assert_same(model, before)


def test_a_forward_that_is_wrapped_in_a_function(run):
    model = Net()
    before, forward = copy.deepcopy(model), model.forward
    model.forward = lambda x: forward(x)
    run(model, X, torch.sum, torch.optim.SGD)
    assert_same(model, before)


def test_files_and_the_terminal(run, tmp_path, capfd):
    best, log = tmp_path / "best.pt", tmp_path / "log.txt"
    best.write_text("real")

    def loss(y):
        print("loss", y.mean())
        torch.save(y, best)
        with open(log, "a") as lines:
            lines.write("a step")
        Path(tmp_path, "runs").mkdir(exist_ok=True)
        return y.mean()

    run(Net(), X, loss)
    assert list(tmp_path.iterdir()) == [best] and best.read_text() == "real"
    assert "loss" not in capfd.readouterr().out


def test_switches_that_the_step_sets(run):
    def careless(y):
        torch.set_float32_matmul_precision("medium")
        torch.backends.cuda.enable_flash_sdp(False)
        return y

    before = settings.switches()
    run(Net(careless), X, torch.sum)
    assert settings.switches() == before


def test_two_threads_on_one_model():
    model, before = Net(), (settings.switches(), torch.initial_seed())
    expected = explain(model, X, torch.sum, machine="t4").to_json()
    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(
            lambda _: explain(model, X, torch.sum, machine="t4").to_json(), "abcd"
        )
        assert set(reports) == {expected}
    assert (settings.switches(), torch.initial_seed()) == before
    assert not torch.zeros(1).is_cuda and model(X.clone()).isfinite().all()


def test_a_report_is_of_the_model_and_the_settings_at_the_call():
    model, x = nn.Linear(4096, 4096, device="meta"), torch.empty(4096, 4096, device="meta")
    early, late = (explain(model, x, torch.sum, machine="h100") for _ in "ab")
    expected = early.to_json()
    model.eval().requires_grad_(False).half()
    with settings.own_settings("cpu"):
        torch.set_float32_matmul_precision("high")
        assert late.to_json() == expected
