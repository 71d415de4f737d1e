"""Bad input gets one clear message, and the reader's things are left as they were."""

import copy
import random
import re
import threading

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from book import explain
from book.errors import BookError
from book.predictor.hardware import catalogue as machines
from book.project import PACKAGE
from support import python


class Net(nn.Module):
    def __init__(self, then=lambda y: y):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8), nn.Dropout())
        self.then, self.seen = then, []

    def forward(self, x):
        self.seen.append(random.random())
        return self.then(self.body(x.mul_(2)))


def branch(y):
    return y if y.sum() > 0 else -y


X = torch.randn(4, 8)
HERE = machines.Machine("cpu", 1e11, 1e10, 8e9, device="cpu")
BAD = [
    ({"inputs": torch.randn(4, 7)}, r"module 'body.0' \(Linear\) failed: .*7.*8"),
    ({"inputs": {"y": X}}, "the model .*failed: .*unexpected keyword argument 'y'"),
    ({"inputs": X.numpy()}, "must be a tensor, a tuple or a mapping, not .* ndarray"),
    ({"inputs": X.to_sparse()}, "sparse"),
    ({"loss": lambda y: y}, r"scalar tensor.* shape \[4, 8\]"),
    ({"loss": lambda y: y.detach().sum()}, "no parameter that requires a gradient"),
    ({"loss": lambda y: y.loss}, "the loss failed: .*no attribute 'loss'"),
    ({"optimizer": torch.optim.SGD}, "needs a `loss`"),
    ({"loss": torch.sum, "optimizer": torch.optim.SGD([X])}, "function from parameters"),
    ({"loss": torch.sum, "optimizer": torch.optim.LBFGS}, "the optimizer failed: .*closure"),
    ({"autocast": "bf16"}, "torch.float16 or torch.bfloat16"),
    ({"machine": "a100"}, "unknown machine 'a100'; say which: a100-40 or a100-80"),
    ({"machine": {"flops": 1e12}}, "needs `flops` .* and `bandwidth`"),
    ({"machine": {"flops": 1, "bandwith": 1}}, "the nearest is 'bandwidth'"),
    ({"machine": {"flops": "1e12", "bandwidth": 1}}, "`flops` must be a number"),
    ({"model": torch.relu}, "must be an nn.Module"),
    ({"model": nn.LazyLinear(3)}, "call it once"),
    ({"model": Net(threading.Lock())}, "deepcopy"),
    ({"model": Net(branch)}, r"(?s)test_safety.py, line \d+: return y if y.sum.*torch.where"),
    ({"model": Net(lambda y: y[y > 0])}, "needs the values"),
    ({"model": Net(lambda y: y.tolist())}, "needs the values"),
    ({"model": Net(lambda y: torch.zeros(4, 8).copy_(y).sum().item())}, "needs the values"),
    ({"model": nn.Embedding(4, 2), "inputs": torch.arange(9)}, "index 8 .* 4 rows"),
    ({"model": nn.Conv2d(3, 4, 3), "inputs": torch.ones(1, 2, 8, 8)}, r"\(Conv2d\) failed"),
]


def assert_nothing_is_active():
    assert not _get_current_dispatch_mode_stack()
    assert not torch.overrides.has_torch_function((X,))
    assert torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")


@pytest.mark.parametrize(("change", "message"), BAD)
def test_bad_input_gets_one_message(change, message, capfd):
    with pytest.raises(BookError, match=message):
        explain(**{"model": Net(), "inputs": X, "machine": "t4"} | change)
    assert_nothing_is_active()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("options", [{"machine": "t4"}, {"machine": HERE, "measure": True}])
def test_the_readers_things_are_left_alone(options):
    model, head, x, labels = (
        Net(),
        nn.Linear(8, 3),
        X.repeat(2, 1),
        torch.arange(8, device="meta"),
    )
    model.body[0].weight.grad = torch.ones(8, 8)
    before, states = copy.deepcopy(model), (torch.get_rng_state(), random.getstate())

    def loss(y):  # reaches the original parameters, and some from outside the model
        return F.cross_entropy(head(y), labels) + sum(p.norm() for p in model.parameters())

    report = explain(model, x, loss, torch.optim.AdamW, torch.bfloat16, **options)
    assert not any(remedy.failure for remedy in report.remedies) and report.largest_batch
    torch.testing.assert_close(model.state_dict(), before.state_dict(), rtol=0, atol=0)
    assert model.body[0].weight.grad.eq(1).all()
    assert model.body[0].bias.grad is None and head.weight.grad is None
    assert model.training and not model.seen and x.equal(X.repeat(2, 1))
    assert not any(m._forward_hooks or m._forward_pre_hooks for m in model.modules())
    assert torch.get_rng_state().equal(states[0]) and random.getstate() == states[1]
    assert_nothing_is_active()


def test_a_report_is_of_the_model_as_it_was():
    model = Net()
    early, late = (explain(model, X, torch.sum, machine="t4") for _ in "ab")
    expected = early.to_json()
    model.eval().requires_grad_(False).half()
    assert late.to_json() == expected


@pytest.mark.parametrize(
    "context",
    [
        torch.no_grad,
        torch.inference_mode,
        lambda: torch.device("meta"),
        lambda: torch.autocast("cpu"),
    ],
)
def test_the_callers_context_makes_no_difference(context):
    model = Net()
    expected = explain(model, X, torch.sum, torch.optim.Adam, machine="t4")
    with context():
        report = explain(model, X, torch.sum, torch.optim.Adam, machine="t4")
    assert (report.bytes, report.peak_bytes) == (expected.bytes, expected.peak_bytes)


class Masked(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(8, 8, bias=False)

    def forward(self, x, keep):
        if keep.all() and torch.rand([]) < 2:
            return self.layer(x)
        return self.layer(self.layer(x)[keep])


def test_a_model_may_branch_on_masks_and_random_numbers():
    def rows(keep):
        return explain(Masked(), (X, keep), machine="t4").product_flops // (2 * 8 * 8)

    assert rows(torch.tensor([True, False, False, True])) == 4 + 2
    assert rows(torch.ones(4, dtype=torch.bool)) == 4
    assert rows(torch.empty(4, dtype=torch.bool, device="meta")) == 4


class Inferring(nn.Linear):
    forward = torch.inference_mode()(nn.Linear.forward)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "wrap",
    [torch.compile, torch.jit.script, nn.utils.weight_norm, lambda _: Inferring(8, 8)],
)
def test_wrapped_models_are_seen_through(wrap):
    assert explain(wrap(nn.Linear(8, 8)), X, machine="t4").product_flops == 2 * 4 * 8 * 8


def test_importing_needs_no_torch_and_always_gives_a_function():
    done = python(
        "-c",
        "import sys, book.predictor.command, book.predictor.report; from book import explain\n"
        "print(callable(explain), 'torch' in sys.modules)",
    )
    assert done.stdout == "True False\n"


def test_private_names_of_torch_are_in_one_file():
    private = re.compile(r"\._(?!_)[a-zA-Z]|import _")
    files = (PACKAGE / "predictor").rglob("*.py")
    assert [f.name for f in files if private.search(f.read_text("utf-8"))] == ["internals.py"]
