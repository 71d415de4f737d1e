"""What a trace cannot see: which dimension is the batch, and the values that a step reads."""

import logging
from dataclasses import dataclass

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from book import explain
from book.errors import BookError
from book.predictor.capture import recorder, tracer


class Net(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.layer, self.function = nn.Linear(64, 64), function

    def forward(self, *inputs):
        return self.function(self.layer, *inputs)


def trained(model, inputs, **options):
    return explain(model, inputs, torch.sum, machine="t4", **options)


def test_a_sequence_that_comes_first_is_not_taken_for_the_batch():
    def report(batch_first, *shape):
        layer = nn.TransformerEncoderLayer(64, 4, batch_first=batch_first, device="meta")
        return trained(layer, torch.empty(*shape, 64, device="meta"))

    first, second = report(True, 8, 512), report(False, 512, 8)
    assert (first.assumed["batch_dim"], second.assumed["batch_dim"]) == ("0", "1")
    assert second.largest_batch == pytest.approx(first.largest_batch, rel=0.1)


@pytest.mark.parametrize("batch", [8, 128])
def test_a_causal_mask_keeps_its_size(batch):
    layer = nn.TransformerEncoderLayer(64, 4, batch_first=True, device="meta")
    mask = torch.ones(128, 128, dtype=torch.bool).triu(1)
    report = trained(layer, (torch.empty(batch, 128, 64, device="meta"), mask))
    assert report.largest_batch > 1000 and not any(r.failure for r in report.remedies)


def messages(layer, x, edges):
    return torch.zeros_like(x).index_add_(0, edges[1], layer(x)[edges[0]])


@pytest.mark.parametrize(
    ("model", "inputs"),
    [
        (Net(messages), (torch.ones(200, 64), torch.randint(200, (2, 4000)))),
        (
            nn.EmbeddingBag(99, 8),
            (torch.ones(4000, dtype=torch.long), torch.arange(0, 4000, 40)),
        ),
        (Net(lambda f, x: torch.stack([row.relu() for row in f(x)])), torch.ones(16, 64)),
    ],
    ids=["graph", "bags", "loop"],
)
def test_no_batch_is_given_where_none_is_certain(model, inputs):
    report = trained(model, inputs)
    assert report.largest_batch is None and "batch_dim" in str(report)


def test_a_named_batch_that_a_loop_goes_over_is_given_up_on():
    model = Net(lambda f, x: torch.stack([row.relu() for row in f(x)]))
    assert trained(model, torch.ones(16, 64), batch_dim=0).largest_batch is None


def test_a_batch_that_the_model_refuses_is_never_reported():
    def limited(layer, x):
        assert len(x) <= 32
        return layer(x)

    assert trained(Net(limited), torch.ones(8, 64)).largest_batch in (None, 32)


@dataclass
class Features:
    x: torch.Tensor


def test_a_batch_inside_a_dataclass_is_found():
    x = torch.ones(8, 64)
    plain = trained(Net(lambda f, x: f(x)), x).largest_batch
    assert trained(Net(lambda f, given: f(given.x)), Features(x)).largest_batch == plain > 8


def checked(y):
    assert torch.isfinite(y).all(), "not finite"
    if y.isnan().any():
        raise ValueError(f"NaN in {y}")


def bounded(y):
    if y.abs().max() > 1e4:
        raise OverflowError


@pytest.mark.parametrize(
    "read",
    [
        lambda y: [].append(y.mean().item()),
        lambda y: logging.info("%.3f", float(y.detach().mean())),
        lambda y: y.detach().cpu().numpy().mean(),
        lambda y: y[0].tolist(),
        checked,
        bounded,
    ],
)
def test_a_value_for_a_log_or_a_check_is_assumed_and_listed(read):
    def forward(layer, x):
        read(y := layer(x))
        return y

    report = trained(Net(forward), torch.ones(8, 64))
    assert report.product_flops == 2 * 2 * 8 * 64 * 64
    assert "test_guessing.py:" in report.assumed["values"]
    assert any(op.cost.waits for op in report.trace.operations)


def test_numbers_that_a_mask_picks_are_all_kept_and_listed():
    def forward(layer, x):
        losses = layer(x).sum(-1)
        return losses[losses > 0].exp()

    report = trained(Net(forward), torch.ones(8, 64))
    (exp,) = [op for op in report.trace.operations if op.name == "exp"]
    assert exp.writes[0].shape == (8,) and "test_guessing.py:" in report.assumed["selections"]


def test_integers_on_meta_never_make_a_step_lighter():
    class Packing(nn.LSTM):
        def forward(self, x, lengths):
            packed = nn.utils.rnn.pack_padded_sequence(x, lengths.cpu(), True, False)
            return super().forward(packed)[1][0]

    x, lengths = torch.ones(4, 50, 64), torch.full([4], 50)
    real, meta = (trained(Packing(64, 64), (x, n)) for n in (lengths, lengths.to("meta")))
    assert (meta.flops, meta.peak_bytes) == (real.flops, real.peak_bytes)
    assert "lengths" in meta.assumed and "lengths" not in real.assumed
    assert "ones" in trained(Net(lambda f, x, n: f(x[n > 0])), (x, lengths.to("meta"))).assumed
    with pytest.raises(BookError, match="Pass those inputs as real tensors"):
        trained(Net(lambda f, x, n: f(x[n == 50])), (x, lengths.to("meta")))


def test_the_largest_batch_is_found_where_memory_grows_with_its_square():
    model = Net(lambda f, x: (f(x) @ f(x).T).logsumexp(-1))
    largest = trained(model, torch.ones(256, 64)).largest_batch
    sizes = largest, round(1.02 * largest)
    assert [trained(model, torch.empty(n, 64, device="meta")).fits for n in sizes] == [1, 0]


def test_a_loss_whose_lengths_are_known_needs_no_values():
    def loss(y):
        lengths = torch.full([4], 50), torch.full([4], 10)
        return F.ctc_loss(y.log_softmax(-1).transpose(0, 1), torch.ones(4, 10).long(), *lengths)

    report = explain(nn.Linear(64, 30), torch.ones(4, 50, 64), loss, machine="t4")
    assert report.product_flops == 2 * 2 * 200 * 64 * 30 and "values" not in report.assumed


def endless(layer, x):
    while True:
        x = layer(x)


def logging_for_ever(layer, x):
    while True:
        print(layer(x).sum().item())


def endless_backward(layer, x):
    y = layer(x)
    y.register_hook(lambda gradient: endless(torch.neg, gradient))
    return y


class Restless(torch.optim.SGD):
    def step(self):
        endless(torch.neg, torch.ones(1))


@pytest.mark.parametrize(
    ("function", "place"),
    [
        (endless, "Linear|Net"),
        (logging_for_ever, "Linear|Net"),
        (endless_backward, "the backward pass"),
        (lambda layer, x: layer(x), "the optimizer"),
    ],
)
def test_a_step_without_end_is_refused(monkeypatch, function, place):
    monkeypatch.setattr(recorder, "MAX_FORWARD", 300)
    with pytest.raises(BookError, match=f"({place}).* 300 operations, which is the limit"):
        explain(Net(function), torch.ones(8, 64), torch.sum, Restless, machine="t4")


def test_only_so_much_is_computed_for_real(monkeypatch):
    def copies(layer, x):
        raise ValueError([type(x + n) is torch.Tensor for n in range(4)])

    monkeypatch.setattr(tracer, "MOST_COMPUTED", 2 * 64 * 64 * 4)
    with pytest.raises(BookError, match=r"\[True, True, False, False\]"):
        explain(Net(copies), torch.ones(64, 64), machine="t4")
