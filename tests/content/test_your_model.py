"""The book's GPT, the small instrument, and the remedies for a step that does not fit."""

from dataclasses import replace

import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from book import explain
from shared.gpt import GPT, Config, load_gpt2, next_token_loss
from shared.instrument import Log, Operation, peak_bytes, price, rehearse, training
from shared.memory_remedies import RECIPES, Recipe, Trainee
from your_model import at_the_peak, remedies

TINY = Config(vocabulary=96, context=16, width=32, layers=2, heads=4)


@pytest.mark.parametrize("fused", [True, False])
def test_the_gpt_gives_the_logits_of_gpt2(fused):
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        vocab_size=96, n_positions=16, n_embd=32, n_layer=2, n_head=4
    )
    theirs = transformers.GPT2LMHeadModel(config).eval()
    for parameter in theirs.parameters():  # or biases and norms would be all zeros and ones
        torch.nn.init.normal_(parameter, std=0.3)
    ours = GPT(replace(TINY, fused=fused))
    load_gpt2(ours, theirs.state_dict())
    tokens = torch.randint(96, (3, 16))
    torch.testing.assert_close(ours(tokens), theirs(tokens).logits, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("fused", [True, False])
def test_the_last_token_alone_attends_as_it_does_in_its_sequence(fused):
    attend = GPT(replace(TINY, fused=fused)).h[0].attn.attend
    q, k, v = torch.randn(3, 2, 4, 9, 8)
    torch.testing.assert_close(attend(q[..., -1:, :], k, v), attend(q, k, v)[..., -1:, :])


@pytest.mark.parametrize("fused", [True, False])
def test_the_instrument_counts_as_explain_does(fused):
    config = Config(vocabulary=2048, context=256, width=128, layers=2, heads=4, fused=fused)

    def build():
        model, tokens = GPT(config), torch.zeros(32, 256, dtype=torch.long)
        return training(model, lambda: next_token_loss(model(tokens), tokens))

    log, tokens = rehearse(build)[-1], torch.zeros(32, 256, dtype=torch.long)
    full = explain(
        GPT(config),
        tokens,
        lambda y: next_token_loss(y, tokens),
        torch.optim.AdamW,
        None,
        "v100",
    )
    assert sum(op.flops for op in log) == full.product_flops
    assert sum(op.moved for op in log) == pytest.approx(full.bytes, rel=0.1)
    assert peak_bytes(log) == pytest.approx(full.peak_bytes, rel=0.01)


def test_the_instrument_counts_convolutions_as_torch_does():
    model = nn.Sequential(nn.Conv2d(3, 8, 3, stride=2), nn.ConvTranspose2d(8, 4, (1, 3), 2))
    x = torch.randn(2, 3, 16, 16)
    with FlopCounterMode(display=False) as counter:
        model(x).sum().backward()
    with Log() as log:
        model(x).sum().backward()
    assert sum(op.flops for op in log.operations) == counter.get_total_flops()


def test_each_operation_is_priced_under_its_own_roof():
    log = [Operation("mm", 20 * 10**9, 10**8, 0), Operation("add", 0, 9 * 10**8, 0)]
    assert price(log, 10e12, 500e9, call=1e-4) == pytest.approx(3.8e-3 + 2e-4)


def test_the_peak_on_paper_is_the_traced_one():
    with torch.device("meta"):
        model = Trainee(remedies.GPT2, Recipe())
        text = torch.zeros(8, 1025, dtype=torch.long)
    traced = explain(model, text, lambda loss: loss, torch.optim.AdamW, machine="t4").peak_bytes
    assert sum(at_the_peak.alive_at_the_peak().values()) == pytest.approx(traced, rel=0.01)


def gradients_of_a_step(recipe, monkeypatch):
    seen = []

    def note(optimizer):
        seen.extend(p.grad.clone() for p in optimizer.param_groups[0]["params"])

    monkeypatch.setattr(torch.optim.AdamW, "step", note)
    torch.manual_seed(0)
    remedies.make_step(TINY, recipe, torch.device("cpu"), torch.bfloat16)()
    return seen


@pytest.mark.parametrize(
    "recipe",
    [RECIPES["fused"], RECIPES["accumulated"], RECIPES["checkpointed"], Recipe(chunks=7)],
)
def test_an_exact_remedy_keeps_every_gradient(recipe, monkeypatch):
    plain = gradients_of_a_step(Recipe(), monkeypatch)
    assert len(plain) == 4 + 12 * TINY.layers
    torch.testing.assert_close(gradients_of_a_step(recipe, monkeypatch), plain)


def test_adapters_start_as_the_frozen_network_and_alone_get_gradients():
    text, losses = torch.randint(96, (2, 17)), []
    for recipe in (Recipe(), RECIPES["adapters"]):
        torch.manual_seed(0)
        model = Trainee(TINY, recipe)
        losses.append(model(text))
    assert losses[0] == losses[1]
    losses[1].backward()
    trained = [name for name, p in model.named_parameters() if p.grad is not None]
    assert [name.split(".")[-2] for name in trained] == ["down", "up"] * TINY.layers
