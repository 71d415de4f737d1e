"""On a reader's own model, the small instrument agrees with `explain` or says why it cannot."""

from unittest.mock import patch

import pytest
import torch
from torch import nn

from book import explain
from shared.gpu_rehearsal import rehearse_for_gpu
from shared.instrument import peak_bytes, training
from your_model import own_network, second_step


def cnn():
    layers = [nn.Conv2d(3, 64, 3), nn.BatchNorm2d(64), nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.Conv2d(64, 64, 3)), torch.randn(64, 3, 224, 224)


def transformer_layer(width=512, length=2048):
    layer = nn.TransformerEncoderLayer(width, 8, batch_first=True)
    return layer, torch.randn(16, length, width)


def in_bfloat16():
    model, x = transformer_layer()
    return model.to(torch.bfloat16), x.bfloat16()


def mostly_weights():
    return nn.Sequential(*(nn.Linear(4096, 4096) for _ in range(16))), torch.randn(2, 4096)


def encoder_of_copies():
    layer, x = transformer_layer(length=512)
    nn.init.trunc_normal_(layer.linear1.weight)
    return nn.TransformerEncoder(layer, 3), x


def rms_norms():
    layers = (nn.Sequential(nn.Linear(512, 512), nn.RMSNorm(512)) for _ in range(6))
    return nn.Sequential(*layers), torch.randn(16, 1024, 512)


def lstm():
    return nn.LSTM(512, 512, 3, batch_first=True, bidirectional=True), torch.randn(64, 128, 512)


def gru():
    return nn.GRU(512, 512), torch.randn(128, 16, 512)


def loss(y):
    return (y[0] if isinstance(y, tuple) else y).square().mean()


def step_of(make):
    def build():
        model, x = make()
        return training(model, lambda: loss(model(x)))

    return build


def explained(make, machine):
    with torch.device("meta"):
        model, x = make()
    return explain(model, x, loss, torch.optim.AdamW, machine=machine)


@pytest.mark.parametrize(
    "make",
    [
        cnn,
        transformer_layer,
        in_bfloat16,
        mostly_weights,
        encoder_of_copies,
        rms_norms,
        lstm,
        gru,
    ],
)
def test_the_peak_is_within_15_percent_of_explains(make):
    logs, not_priced = rehearse_for_gpu(step_of(make))
    assert not_priced == []
    assert peak_bytes(logs[-1]) == pytest.approx(explained(make, "h100").peak_bytes, rel=0.15)


def labs_own():
    made = []
    with patch.object(own_network, "training", lambda model, loss: made.append(model)):
        own_network.my_step()
    return made[0], torch.empty(own_network.BATCH, 3, own_network.SIDE, own_network.SIDE)


@pytest.mark.parametrize("make", [labs_own, transformer_layer, mostly_weights, lstm, gru])
def test_the_labs_time_is_within_a_quarter_of_explains(make):
    logs, _ = rehearse_for_gpu(step_of(make))
    expected = 1e3 * explained(make, "t4").seconds
    assert own_network.milliseconds(logs[-1]) == pytest.approx(expected, rel=0.25)


class Spectrum(nn.Linear):
    def forward(self, x):
        return torch.fft.rfft(super().forward(x)).abs()


class Mixed(nn.Linear):
    def forward(self, x):
        with torch.autocast("cuda", torch.float16):
            return super().forward(x)


@pytest.mark.parametrize(("layer", "name"), [(Spectrum, "_fft_r2c"), (Mixed, "autocast")])
def test_what_it_cannot_price_is_named_in_the_output(layer, name, monkeypatch, capsys):
    monkeypatch.setattr(
        second_step, "my_step", step_of(lambda: (layer(8, 8), torch.randn(2, 8)))
    )
    second_step.main()
    assert name in capsys.readouterr().out.partition("could not price:")[2]


def test_any_optimiser_updates_all_its_weights_at_once():
    def build():
        model = nn.Linear(8, 8)
        model(torch.randn(8)).sum().backward()
        return torch.optim.RMSprop(model.parameters()).step

    logs, _ = rehearse_for_gpu(build)
    assert "_foreach_addcdiv_" in [op.name for op in logs[-1]]


def test_a_rehearsal_leaves_torch_as_it_was():
    def patched():
        return nn.functional.dropout, torch.autocast.__init__, torch.utils.swap_tensors

    before = patched()
    with pytest.raises(ZeroDivisionError):
        rehearse_for_gpu(lambda: 1 / 0)
    assert patched() == before
