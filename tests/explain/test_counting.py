"""FLOP, bytes and memory, against sums by hand, torch's own counter and real allocations."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint
from torch.utils.flop_counter import FlopCounterMode

from book import explain

CPU = {"device": "cpu", "flops": 1e11, "bandwidth": 1e10}


class Calls(nn.Module):
    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, *args):
        return self.function(self, *args)


def meta(*shape, dtype=None):
    return torch.empty(shape, dtype=dtype, device="meta")


def square(y):
    return y.square().mean()


def tied():
    model = nn.Sequential(nn.Embedding(4000, 64), nn.LayerNorm(64), nn.Linear(64, 4000))
    model[2].weight = model[0].weight
    return model, torch.randint(4000, (2, 8))


def convolutional():
    layers = [nn.Conv2d(16, 32, 3), nn.BatchNorm2d(32), nn.ReLU(inplace=True), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.Conv2d(32, 32, 3, 2)), torch.randn(4, 16, 40, 40)


def encoder():
    return nn.TransformerEncoderLayer(64, 4, 256), torch.randn(64, 8, 64)


def fast_encoder(length=200):
    layer = nn.TransformerEncoderLayer(64, 4, 256, batch_first=True).eval()
    return layer, torch.randn(1600 // length, length, 64)


def channels_last():
    model, x = convolutional()
    return model.to(memory_format=torch.channels_last), x.to(memory_format=torch.channels_last)


def recurrent():
    return Calls(lambda m, x: m.lstm(x)[0], lstm=nn.LSTM(64, 128)), torch.randn(30, 16, 64)


def checkpointed(reentrant=False):
    def forward(self, x):
        for block in self.blocks:
            x = checkpoint(block, x, use_reentrant=reentrant)
        return x

    blocks = [nn.Sequential(nn.Linear(64, 256), nn.GELU(), nn.Linear(256, 64)) for _ in "abc"]
    return Calls(forward, blocks=nn.ModuleList(blocks)), torch.randn(512, 64).requires_grad_()


@pytest.mark.filterwarnings("ignore:None of the inputs")
@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        tied,
        convolutional,
        channels_last,
        encoder,
        fast_encoder,
        recurrent,
        checkpointed,
        lambda: fast_encoder(10),
        lambda: checkpointed(True),
    ],
)
def test_the_peak_is_the_profilers(make, training):
    step = (*make(), *((square, torch.optim.AdamW) if training else (None, None)))
    report = explain(*step, machine=CPU | {"name": "cpu"}, measure=True)
    real = report.measured.peak_bytes
    assert report.peak_bytes == pytest.approx(real, rel=0.05)
    assert sum(held.bytes for held in report.alive_at_peak) == report.peak_bytes
    assert not report.uncounted


@pytest.mark.parametrize("make", [tied, convolutional, encoder, checkpointed])
def test_products_are_counted_as_torch_counts_them(make):
    model, x = make()
    report = explain(model, x, square, machine=CPU)
    with FlopCounterMode(display=False) as counter:
        square(model(x)).backward()
    assert report.product_flops == counter.get_total_flops() < report.flops


def test_a_transposed_convolution_unfolds_its_input():
    model, x = nn.ConvTranspose3d(16, 16, 4, 2, 1, groups=2), torch.ones(2, 16, 16, 16, 16)
    report = explain(model, x, square, machine=CPU, measure=True)
    assert report.peak_bytes == pytest.approx(report.measured.peak_bytes, rel=0.05)


def test_a_triangular_solve_costs_a_row_for_each_unknown():
    solve = Calls(lambda _, x: torch.linalg.solve_triangular(x[:, :64], x, upper=False))
    report = explain(solve, meta(64, 256), machine="t4")
    assert report.flops == 64 * 64 * 256 and not report.uncounted


def test_a_linear_layer_by_hand():
    report = explain(nn.Linear(300, 200, bias=False), torch.randn(10, 300), machine=CPU)
    assert report.flops == 2 * 10 * 300 * 200
    assert report.bytes == report.peak_bytes == 4 * (10 * 300 + 300 * 200 + 10 * 200)


def test_a_depthwise_gradient_costs_what_its_forward_pass_does():
    layer = nn.Conv2d(32, 32, 3, padding=1, groups=32)
    operations = explain(layer, meta(2, 32, 8, 8), torch.sum, machine=CPU).by_operation
    assert operations["convolution"].flops == 2 * 2 * 32 * 8 * 8 * 9
    assert operations["convolution_backward"].flops == operations["convolution"].flops


@pytest.mark.parametrize("machine", [CPU, "t4", "h100"])
def test_fused_attention_is_counted(machine):
    model = Calls(lambda _, q: F.scaled_dot_product_attention(q, q, q))
    report = explain(model, meta(2, 4, 128, 64, dtype=torch.half), machine=machine)
    assert report.flops == 4 * 2 * 4 * 128 * 128 * 64


def test_only_the_bytes_that_move_are_counted():
    def moved(model, *inputs):
        return explain(model, inputs, machine=CPU).bytes

    assert moved(nn.Embedding(10**6, 64, device="meta"), torch.arange(10)) == 80 + 2 * 2560
    assert moved(Calls(lambda _, x: x.view(10, 100).t()[1:]), meta(1000)) == 0
    assert moved(Calls(lambda _, x: x.expand(50, 100).exp()), meta(100)) == 400 + 20_000


def test_a_reused_layer_counts_once_in_memory_and_each_time_in_work():
    layer, x = nn.Linear(256, 256, bias=False), meta(1, 256)
    once, thrice = (explain(nn.Sequential(*[layer] * n), x, machine=CPU) for n in (1, 3))
    assert thrice.flops == 3 * once.flops
    assert thrice.peak_bytes == once.peak_bytes + 1024


def test_packed_sequences_cost_only_their_real_steps():
    def forward(self, x, lengths):
        return self.rnn(nn.utils.rnn.pack_padded_sequence(x, lengths, True, False))[0].data

    inputs = meta(3, 5, 8), torch.tensor([2, 5, 3])
    report = explain(Calls(forward, rnn=nn.GRU(8, 8)), inputs, machine=CPU)
    assert report.product_flops == (2 + 5 + 3) * 2 * (2 * 3 * 8 * 8)


def test_checks_and_optimizers_that_read_values_are_traced():
    sample = lambda m, x: torch.distributions.Normal(m.mean(x), 1.0).rsample()  # noqa: E731
    model = Calls(sample, mean=nn.Linear(8, 8))
    report = explain(model, meta(4, 8), square, torch.optim.Adafactor, machine="t4")
    assert report.by_phase["update"].flops > 0 and not report.uncounted


def test_each_breakdown_adds_up_and_gradients_go_to_their_module():
    model = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 8))
    report = explain(model, meta(32, 64), square, torch.optim.AdamW, machine="t4")
    for shares in (report.by_phase, report.by_module, report.by_operation):
        assert sum(share.flops for share in shares.values()) == report.flops
        assert sum(share.bytes for share in shares.values()) == report.bytes
        assert sum(share.seconds for share in shares.values()) == pytest.approx(report.seconds)
    assert list(report.by_phase) == ["forward", "backward", "update"]
    assert report.by_module["0"].flops == 2 * (2 * 32 * 64 * 128) + 32 * 128
    assert report.by_module["2"].flops == 3 * (2 * 32 * 128 * 8) + 32 * 8


@pytest.mark.parametrize(
    ("options", "copies", "passes"),
    [({}, 5, 20), ({"fused": True}, 4, 7), ({"foreach": False}, 4.4, 20)],
)
def test_adam_on_a_gpu_holds_and_moves_what_its_variant_does(options, copies, passes):
    model = nn.Sequential(*(nn.Linear(1024, 1024, False, "meta") for _ in range(8)))
    weights = 8 * 4 * 1024**2
    optimizer = lambda parameters: torch.optim.AdamW(parameters, **options)  # noqa: E731
    report = explain(model, meta(1, 1024), square, optimizer, machine="h100")
    assert report.peak_bytes == pytest.approx(copies * weights, rel=0.01)
    assert report.by_phase["update"].bytes == pytest.approx(passes * weights, rel=0.01)


def test_an_operation_without_a_formula_is_named():
    @torch.library.custom_op("mine::double", mutates_args=())
    def double(x: torch.Tensor) -> torch.Tensor:
        return 2 * x

    double.register_fake(torch.empty_like)
    model = Calls(lambda _, x: torch.linalg.svdvals(double(double(x))))
    report = explain(model, meta(8, 8), machine="t4")
    assert report.uncounted == {"mine::double": 2, "linalg_svd": 1}
    assert report.bytes > 0 and "mine::double (2×)" in str(report)


def test_a_gpu_keeps_no_scores_and_a_mask_of_one_byte():
    layer, x = nn.TransformerEncoderLayer(64, 4, 64, batch_first=True), meta(1, 2048, 64)
    scores = 4 * 4 * 2048**2
    assert explain(layer, x, square, machine=CPU).peak_bytes > 2 * scores
    assert explain(layer, x, square, machine="t4").peak_bytes < scores / 4
    dropout = explain(nn.Dropout(), meta(2**20), machine="t4")
    assert dropout.peak_bytes == (4 + 4 + 1) * 2**20


@pytest.mark.parametrize(("machine", "kernel"), [("t4", "efficient"), ("a100-40", "flash")])
def test_flash_attention_begins_with_ampere_and_survives_checkpointing(machine, kernel):
    layer = nn.TransformerEncoderLayer(64, 4, 64)
    model = Calls(lambda m, x: checkpoint(m.layer, x, use_reentrant=False), layer=layer)
    report = explain(model, meta(32, 2, 64), square, autocast=torch.half, machine=machine)
    assert report.by_operation[f"scaled_dot_product_{kernel}_attention"].calls == 2


def test_cuda_autocast_has_its_own_lists_and_frees_its_copies():
    model, x = nn.Sequential(nn.Linear(512, 512), nn.Softmax(-1)), meta(8, 512)
    for machine, size in ((CPU, 2), ("h100", 4)):
        report = explain(model, x, square, torch.optim.SGD, torch.bfloat16, machine)
        assert report.by_operation["softmax"].bytes == 2 * size * 8 * 512
        assert report.by_phase["update"].peak_bytes < 2.1 * model[0].weight.nbytes


def test_each_limit_binds_where_it_should():
    def bound(model, *shape):
        return explain(model, meta(*shape), machine="h100").bound

    layer = nn.Linear(8192, 8192, device="meta")
    assert bound(nn.Linear(8, 8), 1, 8) == "overhead"
    assert bound(layer, 1, 8192) == "memory"
    assert bound(layer, 4096, 8192) == "arithmetic"
