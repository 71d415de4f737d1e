"""Bad input gets one clear message, and unusual input the right answer."""

import pytest
import torch
from torch import nn
from torch.nn.attention.flex_attention import flex_attention
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from book import explain
from book.errors import BookError
from small_models import Net


def branch(y):
    return y if y.sum() > 0 else -y


X = torch.randn(4, 8)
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
    ({"model": torch.jit.script(nn.Linear(8, 8))}, "TorchScript"),
    ({"model": Net(lambda y: flex_attention(*[y.view(1, 1, 4, 8)] * 3))}, "flex_attention"),
    ({"model": torch.ao.nn.quantized.dynamic.Linear(8, 8)}, "quantize_dynamic"),
    ({"model": nn.Sequential(*(nn.Identity() for _ in range(50_001)))}, "50,000 modules"),
    ({"batch_dim": 2}, "`batch_dim` must be a dimension"),
    ({"accumulate": 0}, "`accumulate` must be a whole number"),
    ({"accumulate": 2}, "needs a `loss`"),
    ({"model": Net(branch)}, r"(?s)test_refusals.py, line \d+: return y if y.sum.*torch.where"),
    ({"model": Net(lambda y: y[y > 0])}, "needs the values"),
    ({"model": Net(lambda y: y[: int(y.sum())] + 1)}, "needs the values"),
    ({"model": Net(lambda y: [y @ y.T for n in y[0].tolist() if n > 0])}, "needs the values"),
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


class Mapped(nn.Sequential):
    def forward(self, x):
        return torch.vmap(self[0])(x)


class Inferring(nn.Linear):
    forward = torch.inference_mode()(nn.Linear.forward)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "wrap",
    [torch.compile, Mapped, nn.utils.weight_norm, lambda _: Inferring(8, 8)],
)
def test_wrapped_models_are_seen_through(wrap):
    assert explain(wrap(nn.Linear(8, 8)), X, machine="t4").product_flops == 2 * 4 * 8 * 8
