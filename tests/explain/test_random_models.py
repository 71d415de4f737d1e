"""Random small models, each set beside a real run on this CPU."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from book import explain
from book.predictor.hardware.machine import Machine

HERE = Machine("cpu", 1e11, 1e10, 8e9, device="cpu")


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


class Gated(nn.Sequential):
    def forward(self, x):
        return x * super().forward(x).sigmoid()


class Mixing(nn.Sequential):
    def forward(self, x):
        return (super().forward(x) @ x.mT).softmax(-1) @ x


def wide(width, hidden):
    return nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width, False))


LAYERS = [
    lambda n: nn.Linear(n, n),
    lambda n: nn.Linear(n, n).requires_grad_(False),
    lambda n: wide(n, 3 * n),
    nn.LayerNorm,
    *(lambda _, kind=kind: kind() for kind in (nn.ReLU, nn.Tanh, nn.SiLU, nn.Dropout)),
]
PLANS = st.recursive(
    st.sampled_from(LAYERS),
    lambda inner: st.tuples(
        st.sampled_from([nn.Sequential, Residual, Gated, Mixing]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=8,
)


def built(plan, width):
    return plan(width) if callable(plan) else plan[0](*(built(each, width) for each in plan[1]))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    plan=PLANS,
    shape=st.tuples(st.integers(1, 6), st.integers(16, 64), st.sampled_from([32, 48, 128])),
    is_training=st.booleans(),
    optimizer=st.sampled_from([None, torch.optim.SGD, torch.optim.AdamW]),
)
def test_flops_and_the_peak_are_those_of_a_real_run(plan, shape, is_training, optimizer):
    model = nn.Sequential(nn.Linear(shape[-1], shape[-1]), built(plan, shape[-1]))
    x, loss = torch.randn(shape), (lambda y: y.square().mean()) if is_training else None
    report = explain(model, x, loss, loss and optimizer, machine=HERE, measure=True)
    with FlopCounterMode(display=False) as counter:
        loss(model(x)).backward() if loss else model(x)
    assert report.product_flops == counter.get_total_flops()
    assert report.peak_bytes == pytest.approx(report.measured.peak_bytes, rel=0.03)
