"""A traced model believes that it is on the target, and takes the path that it would there."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch._subclasses import FakeTensorMode
from torch.nn.attention import SDPBackend, sdpa_kernel

from book import explain
from book.errors import BookError
from book.predictor.capture.cuda.autocast import POLICIES
from book.predictor.routing import idle_experts
from small_models import Calling


def meta(*shape, dtype=torch.float32):
    return torch.empty(shape, dtype=dtype, device="meta")


def result_of(function, inputs, **options):
    """What `function` returns inside a trace, where a list that it fills would be put back."""

    def fail_with_it(*inputs):
        raise BookError(function(*inputs))

    with pytest.raises(BookError) as caught:
        explain(Calling(fail_with_it), inputs, **{"machine": "t4"} | options)
    return caught.value.args[0]


def names_in(report):
    return [op.name for op in report.trace.operations if op.cost.kind != "view"]


def test_every_operation_that_cuda_autocasts_has_a_policy():
    names = torch._C._dispatch_get_registrations_for_dispatch_key("AutocastCUDA")
    assert {op.name() for op in POLICIES} == {n for n in names if n.startswith("aten::")}


def index(x):
    return x.new_zeros(len(x), dtype=torch.long)


def image(x):
    return x.view(1, 1, 4, 4)


UNARY = """acos asin cosh erfinv exp expm1 log log10 log2 log1p reciprocal rsqrt sinh tan square
    sqrt tanh sigmoid relu sin abs sum prod mean norm std var trace"""
PAIRS = "matmul mm add mul div atan2 dist cdist cosine_similarity maximum inner pow"
LOSSES = "mse_loss l1_loss smooth_l1_loss huber_loss kl_div soft_margin_loss poisson_nll_loss"
CALLS = {
    **{name: lambda x, y, name=name: getattr(torch, name)(x) for name in UNARY.split()},
    **{name: getattr(torch, name) for name in PAIRS.split()},
    **{name: getattr(F, name) for name in [*LOSSES.split(), "linear"]},
    "1 / x": lambda x, y: 1 / x,
    "2 ** x": lambda x, y: 2**x,
    "softmax": lambda x, y: x.softmax(-1),
    "softmax in half": lambda x, y: x.softmax(-1, dtype=torch.half),
    "log_softmax": lambda x, y: x.log_softmax(-1),
    "logsumexp": lambda x, y: x.logsumexp(-1),
    "cumsum": lambda x, y: x.cumsum(0),
    "normalize": lambda x, y: F.normalize(x),
    "softplus": lambda x, y: F.softplus(x),
    "gelu": lambda x, y: F.gelu(x),
    "layer_norm": lambda x, y: F.layer_norm(x, [4, 4], y),
    "rms_norm": lambda x, y: F.rms_norm(x, [4, 4], y),
    "group_norm": lambda x, y: F.group_norm(x, 2),
    "cross_entropy": lambda x, y: F.cross_entropy(x, index(x)),
    "with_logits": F.binary_cross_entropy_with_logits,
    "conv2d": lambda x, y: F.conv2d(image(x), image(y)),
    "conv_transpose1d": lambda x, y: F.conv_transpose1d(x, y.view(4, 1, 4)),
    "avg_pool3d": lambda x, y: F.avg_pool3d(image(x), 1),
    "max_pool3d": lambda x, y: F.max_pool3d(image(x), 1),
    "reflection": lambda x, y: F.pad(x, (1, 1), "reflect"),
    "nearest": lambda x, y: F.interpolate(image(x), scale_factor=2),
    "bilinear": lambda x, y: F.interpolate(image(x), scale_factor=2, mode="bilinear"),
    "einsum": lambda x, y: torch.einsum("ij,jk", x, y),
    "baddbmm": lambda x, y: torch.baddbmm(x, x.unsqueeze(0), y.unsqueeze(0)),
    "addcmul": lambda x, y: torch.addcmul(x, x, y),
    "dot": lambda x, y: torch.dot(x.view(-1), y.view(-1)),
    "tensordot": lambda x, y: torch.tensordot(x, y),
    "scatter_add": lambda x, y: x.scatter_add(0, x.long(), y),
    "cat": lambda x, y: torch.cat([x, y]),
    "prelu": lambda x, y: F.prelu(x, y.select(0, 0)),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("first", [torch.float16, torch.float32])
@pytest.mark.parametrize("second", [torch.float16, torch.float32])
def test_autocast_gives_the_dtypes_of_cudas_own_dispatch(first, second):
    def dtypes(x, y):
        return {name: call(x, y).dtype for name, call in CALLS.items()}

    with FakeTensorMode(), torch.no_grad():  # with gradients, a CPU build would abort
        x, y = (torch.empty(4, 4, dtype=dtype, device="cuda") for dtype in (first, second))
        torch.set_autocast_enabled("cuda", True)
        try:
            expected = dtypes(x, y)
        finally:
            torch.set_autocast_enabled("cuda", False)
    inputs = meta(4, 4, dtype=first), meta(4, 4, dtype=second)
    assert result_of(dtypes, inputs, autocast=torch.float16) == expected
    assert set(expected.values()) == {torch.float16, torch.float32}


def test_a_loss_that_cuda_refuses_under_autocast_is_refused():
    def loss(y):
        return F.binary_cross_entropy(y.sigmoid(), torch.ones_like(y))

    with pytest.raises(BookError, match="BCEWithLogitsLoss"):
        explain(nn.Linear(8, 8), meta(4, 8), loss, autocast=torch.half, machine="t4")


@pytest.mark.filterwarnings("ignore:CUDA is not available")
def test_the_models_own_autocast_counts_on_and_off():
    def in_block(x):
        with torch.autocast("cuda", torch.half):
            return (x @ x).dtype

    def in_off_block(x):
        with torch.autocast(x.device.type, enabled=False):
            return (x @ x).dtype

    @torch.autocast("cuda", torch.half)
    def decorated(x):
        return (x @ x).dtype

    @torch.autocast("cuda", enabled=False)
    def decorated_off(x):
        return (x @ x).dtype

    kept = torch.autocast("cuda", torch.half)

    def in_kept_block(x):
        with kept:
            return (x @ x).dtype

    for function in (in_block, decorated, in_kept_block):
        assert result_of(function, meta(4, 4)) == torch.half
    for function in (in_off_block, decorated_off):
        for outer in (None, torch.half):
            assert result_of(function, meta(4, 4), autocast=outer) == torch.float32


def test_device_checks_and_moves_answer_as_on_the_target():
    def asked(x):
        made = torch.zeros(2).cuda(), torch.ones(2, device="cuda"), torch.ones(2).to(x.device)
        made += torch.cuda.FloatTensor(2, 3), torch.ones(2).type(torch.cuda.LongTensor)
        cuda = torch.cuda
        card = cuda.is_available(), cuda.get_device_name(), cuda.get_device_capability()
        return x.is_cuda, str(x.device), x.cpu().is_cuda, [t.is_cuda for t in made], card

    expected = True, "cuda:0", False, [True] * 5, (True, "Tesla T4", (7, 5))
    assert result_of(asked, meta(4)) == expected
    assert result_of(lambda x: x.is_cuda, meta(4), machine="cpu-2core") is False


def test_what_is_moved_to_the_host_takes_no_room_on_the_card():
    model = Calling(lambda x: [x.cpu() + n for n in range(9)])
    report = explain(model, meta(2**24), machine="t4")
    assert report.peak_bytes == 2**26 and names_in(report).count("to_host") == 9


@pytest.mark.parametrize(
    ("machine", "dtype", "heads", "options", "kernel"),
    [
        ("t4", torch.float16, 8, {}, "efficient"),
        ("t4", torch.bfloat16, 8, {}, "math"),
        ("t4", torch.float16, 2, {"enable_gqa": True}, "math"),
        ("a100-80", torch.bfloat16, 2, {"enable_gqa": True}, "flash"),
        ("a100-80", torch.float32, 8, {}, "efficient"),
        ("a100-80", torch.float16, 8, {"attn_mask": torch.ones(64, 64).bool()}, "efficient"),
        ("h100", torch.bfloat16, 8, {}, "cudnn"),
    ],
)
def test_the_attention_kernel_is_the_cards(machine, dtype, heads, options, kernel):
    q, kv = torch.ones(2, 8, 64, 64, dtype=dtype), torch.ones(2, heads, 64, 64, dtype=dtype)
    model = Calling(lambda q, kv: F.scaled_dot_product_attention(q, kv, kv, **options))
    report = explain(model, (q, kv), machine=machine)
    is_newer = kernel == "math" and heads == 2 and torch.__version__ >= "2.14"
    assert report.assumed["attention"] == ("efficient" if is_newer else kernel)
    assert report.product_flops == 4 * 2 * 8 * 64**3


def test_attention_that_is_forced_to_math_keeps_its_scores():
    def forced(q):
        with sdpa_kernel(SDPBackend.MATH):
            return F.scaled_dot_product_attention(q, q, q)

    report = explain(Calling(forced), meta(16, 16, 4096, 64), machine="t4")
    assert report.peak_bytes > 16 * 16 * 4096**2 * 4 and report.verdict == "no"


def test_an_encoders_native_path_keeps_the_scores_when_there_is_a_mask():
    layer = nn.TransformerEncoderLayer(512, 8, batch_first=True, device="meta").eval()
    x, mask = meta(32, 2048, 512), torch.ones(2048, 2048, dtype=torch.bool).triu(1)
    scores = 32 * 8 * 2048**2 * 4
    assert explain(layer, (x, mask), machine="a100-80").peak_bytes > scores
    assert explain(layer, x, machine="a100-80").peak_bytes < scores / 2


@pytest.mark.parametrize("kind", [nn.GRU, nn.LSTM, nn.RNN])
def test_a_recurrent_layer_is_one_call_of_cudnn(kind):
    report = explain(kind(64, 64), meta(200, 4, 64), lambda y: y[0].sum(), machine="t4")
    gates = {nn.GRU: 3, nn.LSTM: 4, nn.RNN: 1}[kind]
    assert len(names_in(report)) < 20
    assert report.by_phase["forward"].flops >= 2 * 800 * gates * 64 * 128
    assert report.assumed["batch_dim"] == "1"


def test_a_packed_sequence_costs_only_its_own_tokens():
    def forward(x):
        packed = nn.utils.rnn.pack_padded_sequence(x, torch.tensor([30, 10]))
        return nn.utils.rnn.pad_packed_sequence(model.layer(packed)[0])[0]

    model = Calling(forward)
    model.layer = nn.LSTM(64, 64)
    report = explain(model, meta(30, 2, 64), torch.sum, machine="t4")
    whole = explain(model.layer, meta(20, 2, 64), lambda y: y[0].sum(), machine="t4")
    assert report.product_flops == whole.product_flops


def test_rms_norm_is_one_kernel():
    report = explain(nn.RMSNorm(1024), meta(4096, 1024), machine="t4")
    assert names_in(report) == ["fused_rms_norm"] and report.peak_bytes < 2.01 * 2**24
    trained = explain(nn.RMSNorm(1024), meta(4096, 1024), torch.sum, machine="t4")
    assert "fused_rms_norm_backward" in names_in(trained) and not trained.uncounted


def test_a_token_reads_only_the_experts_that_it_is_sent_to():
    transformers = pytest.importorskip("transformers")
    config = transformers.MixtralConfig(num_hidden_layers=1, vocab_size=256)
    with torch.device("meta"):
        model = transformers.MixtralForCausalLM(config).bfloat16().eval()
    needed = 2 * (2 * 3 * 4096 * 14336 + 2 * 4096 * (4096 + 1024))
    # With bandwidth to spare, transformers copies them first, and so avoids a wait.
    for machine, copies in (("a100-80", 1), ("l4", 0), ("h200", 1)):
        report = explain(model, torch.ones(1, 1, dtype=torch.long), machine=machine)
        moved = needed + copies * 2 * (2 * 2 * 3 * 4096 * 14336)
        assert moved <= report.bytes < 1.1 * moved
        assert ("grouped_mm" in names_in(report)) == (not copies)
    assert not transformers.integrations.moe._cuda_strategy.cache_info().currsize


@pytest.mark.parametrize(("experts", "chosen"), [(8, 2), (128, 8)])
def test_tokens_leave_as_many_experts_idle_as_random_routing_does(experts, chosen):
    for tokens in (1, 4, 16, 512):
        scores = torch.rand(50, tokens, experts, generator=torch.Generator().manual_seed(0))
        hit = sum(len(each.unique()) for each in scores.topk(chosen).indices) / 50
        idle = idle_experts((tokens * chosen, 64), (experts, 64, 64))
        assert experts - idle == pytest.approx(hit, rel=0.03, abs=0.7)
