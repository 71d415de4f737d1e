"""Section 5 and lab 3: the worked numbers, and the teaching code against torch."""

import math
import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from torch import nn

from autodiff import (
    administrative_tax,
    against_torch,
    allocator,
    batch_pitfall,
    checkpoint_cost,
    checkpoint_segments,
    dual_numbers,
    float_formats,
    fp16_underflow,
    large_models,
    memory_wave,
    meta_count,
    mode_cost,
    resnet_activations,
    reverse_graph,
    tape,
    training_memory,
)
from shared import dual, live_bytes, resnet, saved_bytes, scalar_tape, training_bytes

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def printed(snippet, data=None):
    values = snippet.summary(data or {})
    return {name: str(value).replace("\u00a0", " ") for name, value in values.items()}


@st.composite
def programs(draw):
    point = draw(st.lists(st.floats(-2, 2), min_size=1, max_size=4))
    operations = st.sampled_from(["add", "mul", "sin", "relu"])
    program = []
    for known in range(len(point), len(point) + draw(st.integers(1, 10))):
        earlier = st.integers(0, known - 1)
        program.append((draw(operations), draw(st.just(known - 1) | earlier), draw(earlier)))
    return program, point


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(programs())
@example(([("mul", 0, 1), ("sin", 2, 0), ("mul", 2, 3), ("add", 4, 2)], [1.5, -0.5]))
@example(([("relu", 0, 0)], [0.0]))
def test_both_modes_agree_with_autograd(case):
    program, point = case
    # The sine of a huge number amplifies rounding, which is no fault of either mode.
    for steps in range(1, len(program) + 1):
        duals = [dual.Dual(x) for x in point]
        assume(abs(against_torch.run_program(program[:steps], duals).value) < 1e3)
    found = against_torch.three_gradients(program, point)
    assert found["dual"] == pytest.approx(found["torch"], rel=1e-8, abs=1e-8)
    assert found["tape"] == pytest.approx(found["torch"], rel=1e-8, abs=1e-8)


def test_forward_trace():
    steps = [(d.value, d.tangent) for d in dual_numbers.forward_trace().values()]
    expected = [(2, 1), (4, 4), (0.9093, -0.4161), (3.6372, 1.9726)]
    np.testing.assert_allclose(steps, expected, atol=5e-5)


def test_reverse_trace():
    expected = [(1, 4, 0.9093, 0), (1, 4, 0.9093, -1.6646), (1, 4, 0.9093, 1.9726)]
    np.testing.assert_allclose(tape.reverse_trace(), expected, atol=5e-5)
    assert printed(tape)["through_square"] == "3.6372"


def test_tape_on_the_two_weight_network_and_problem_1():
    entries = []
    x, w1, w2 = (scalar_tape.Var(value, entries) for value in (1.0, 2.0, 3.0))
    assert scalar_tape.gradient(w2 * (w1 * x).relu(), [x, w1, w2]) == [6, 3, 2]
    shared = w1 * w2 + w1
    assert scalar_tape.gradient(shared * shared, [w1, w2]) == [64, 32]


@pytest.mark.parametrize(("inputs", "outputs"), mode_cost.SHAPES)
def test_counted_cost_follows_the_formula(inputs, outputs):
    alone = inputs - 1 + outputs
    assert mode_cost.visits(inputs, outputs) == (inputs * alone, (1 + outputs) * alone)


def test_both_modes_fill_in_the_jacobian():
    point = [0.3, -0.2, 0.5]
    exact = torch.func.jacrev(lambda x: torch.stack(mode_cost.hourglass(list(x), 4)[0]))
    for mode in (mode_cost.by_columns, mode_cost.by_rows):
        np.testing.assert_allclose(mode(point, 4)[0], exact(torch.tensor(point)), rtol=1e-5)


def test_graph_saves_only_what_the_gradients_need():
    nodes = reverse_graph.all_nodes(reverse_graph.measure(CPU))
    assert [node["name"] for node in nodes[:2]] == ["NllLossBackward0", "LogSoftmaxBackward0"]
    products = [node["bytes"] for node in nodes if node["name"] == "MmBackward0"]
    assert products == [4 * (32 * 256 + 256 * 10), 4 * 32 * 784]


def test_live_bytes_counts_storages_once_and_sees_them_freed():
    outside = torch.zeros(100)
    with live_bytes.LiveBytes() as live:
        outside.view(10, 10)
        first = outside + 1
        first.view(10, 10)
        first.add_(1)
        second = first * 2
        del first
        second.neg_()
    assert live.history == [0, 400, 400, 400, 800, 400]


@pytest.mark.parametrize("segments", [1, 3, 7, 20])
def test_checkpointing_keeps_the_gradients_when_segments_are_uneven(segments):
    model, x = live_bytes.relu_stack(7, 8), torch.randn(5, 8)
    plain = memory_wave.both_passes(model, x, 0)
    torch.testing.assert_close(memory_wave.both_passes(model, x, segments), plain)


def test_checkpointed_peak_follows_k_plus_n_over_k():
    data = checkpoint_segments.measure(CPU)
    assert data["peaks"] == pytest.approx([k + 36 / k for k in data["segments"]], abs=1.5)


def test_training_bytes_adds_four_components():
    assert training_bytes.training_bytes(10, 1, 2, 4, 3, 100) == 370


@pytest.mark.parametrize(
    ("snippet", "expected"),
    [
        (training_memory, {"weights": "102.4 MB", "optimizer": "204.8 MB"}),
        (training_memory, {"total_low": "8.4 GB", "total_high": "12.4 GB"}),
        (training_memory, {"times_low": "82×", "times_high": "121×"}),
        (large_models, {"weights_7b": "14 GB", "adam_7b": "56 GB", "with_adam_7b": "70 GB"}),
        (large_models, {"complete_7b": "112 GB", "weights_175b": "350 GB"}),
        (administrative_tax, {"activations": "6.7 GB", "tax": "16.7 GB", "total": "18.7 GB"}),
        (batch_pitfall, {"free": "66 GB", "batch_8": "53.1 GB", "batch_32": "212 GB"}),
        (batch_pitfall, {"largest_batch": "9", "with_dropout": "81.0 GB"}),
        (batch_pitfall, {"gpt2_layers": "4.8 GB", "gpt2_dropout": "3.8 GB"}),
        (batch_pitfall, {"gpt2_loss": "2.5 GB"}),
        (float_formats, {"least_normal": "6.10×10⁻⁵", "least_subnormal": "5.96×10⁻⁸"}),
    ],
)
def test_worked_numbers(snippet, expected):
    values = printed(snippet)
    assert {name: values[name] for name in expected} == expected


def test_resnet_count():
    data = resnet_activations.measure(CPU)
    assert data["parameters"] == 25_557_032
    assert printed(resnet_activations, data)["per_image"] == "85.9 MB"
    assert (16e9 - 16 * data["parameters"]) // (data["saved"] / 64) == 181


def test_meta_count_equals_a_count_on_real_tensors():
    counts = []
    for device in ("meta", "cpu"):
        with torch.device(device):
            block, x = resnet.Bottleneck(8, 4, 2), torch.zeros(2, 8, 6, 6)
        counts.append(saved_bytes.saved_bytes(partial(block, x), block.state_dict().values()))
    assert counts[0] == counts[1] > 0


def test_fake_tensors_count_what_meta_gets_wrong():
    data = meta_count.measure(CPU)
    assert all(meta_count.claims(data).values())
    scores = 4 * meta_count.HEADS * meta_count.SEQUENCE**2
    assert data["meta"][0] - data["real"][0] == pytest.approx(scores, rel=0.1)


class OneLayerLanguageModel(nn.Module):
    """Unfused attention, and dropout with a GPU's one-byte masks."""

    def __init__(self, width, heads, vocabulary, dropout):
        super().__init__()
        self.heads, self.dropout, self.norm = heads, dropout, nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.head = nn.Linear(width, vocabulary).requires_grad_(False)

    def drop(self, x):
        return torch.native_dropout(x, 0.1, True)[0] if self.dropout else x

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).view(len(x), 3, self.heads, -1).permute(1, 2, 0, 3)
        mixed = self.drop((q @ k.mT).softmax(-1)) @ v
        x = x + self.drop(self.out(mixed.transpose(0, 1).flatten(1)))
        x = x + self.drop(self.down(nn.functional.gelu(self.up(self.norm(x)))))
        self.logits = self.head(x)
        return nn.functional.cross_entropy(self.logits.float(), torch.zeros(len(x)).long())


@pytest.mark.parametrize("dropout", [False, True])
def test_the_transformer_formula_matches_what_autograd_saves(dropout):
    model = OneLayerLanguageModel(64, 4, 300, dropout).bfloat16()
    x = torch.randn(96, 64).bfloat16().requires_grad_()
    saved = saved_bytes.saved_bytes(partial(model, x), model.state_dict().values())
    layer = batch_pitfall.transformer_activations(1, 96, 1, 64, 4, dropout=dropout)
    predicted = sum(layer) + batch_pitfall.loss_activations(1, 96, 300)
    assert saved + model.logits.nbytes == pytest.approx(predicted, rel=0.01)


def test_the_cost_of_checkpointing_is_split_into_its_parts():
    data = {
        "tiny": {"forward": [1.0], "plain": [2.0], "checkpointed": [8.0]},
        "usual": {"forward": [40.0], "plain": [100.0], "checkpointed": [160.0]},
    }
    expected = {"forward": [0.4], "bookkeeping": [0.05], "rest": [0.15], "extra": [0.6]}
    assert checkpoint_cost.extra_shares(data, "usual") == expected
    ways = checkpoint_cost.ways_at(4, 8, CPU)
    torch.testing.assert_close(ways["checkpointed"](), ways["plain"]())


def test_answers_in_the_lab():
    state = administrative_tax.training_state(saved_per_layer=10)
    assert round((sum(state.values()) - state["weights"]) / 1e9, 1) == 77.1
    hidden, scores = batch_pitfall.transformer_activations(1, 1024)
    loss = batch_pitfall.loss_activations(1, 1024)
    assert (66e9 // (hidden + scores + loss), 66e9 // (hidden + loss)) == (9, 14)
    assert batch_pitfall.transformer_activations(1, 2048) == (2 * hidden, 4 * scores)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("FP32", torch.float32), ("FP16", torch.float16), ("BF16", torch.bfloat16)],
)
def test_format_limits_match_torch(name, dtype):
    limits, info = (
        float_formats.format_limits(*float_formats.FORMATS[name][:2]),
        torch.finfo(dtype),
    )
    assert (limits["epsilon"], limits["least_normal"]) == (info.eps, info.smallest_normal)
    assert limits["largest"] == info.max


def test_loss_scaling_window_of_problem_5():
    ends = torch.tensor([2.0**-30, 2.0**-3])
    scaled = {power: (ends * 2.0**power).half() for power in range(32)}
    usable = [p for p, (low, high) in scaled.items() if low > 0 and math.isfinite(high)]
    assert usable == list(range(6, 19))
    assert [p for p in usable if scaled[p][0] >= 2.0**-14] == [16, 17, 18]


def test_fp16_underflows_and_scaling_rescues_it():
    assert all(fp16_underflow.claims(fp16_underflow.measure(CPU)).values())


def test_allocator_stages_hold_the_bytes_that_they_say():
    with live_bytes.LiveBytes() as live:
        stages = allocator.fragment_memory(torch.device("meta"))
        pieces = [sum(live.alive.values()) / allocator.PIECE for _ in stages]
    assert pieces == [64, 0, 64, 32, 48, 0]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_allocator_counters_on_a_gpu():
    claims = allocator.claims(allocator.measure(torch.device("cuda")))
    assert claims["freed_stays_reserved"] and claims["blocks_are_reused"]


def test_answers_of_lab_3():
    assert dual.Dual(3.0, 1.0) * dual.Dual(3.0, 1.0) == dual.Dual(9, 6)
    x = scalar_tape.Var(2.0, [])
    assert len(((x * x) * x.sin()).tape) == 4
    at_the_kink = against_torch.three_gradients([("relu", 0, 0)], [0.0])
    assert list(at_the_kink.values()) == [[0.0]] * 3
    assert mode_cost.visits(20, 5) == (480, 144)

    model = live_bytes.relu_stack(16, 16)
    small, large = (
        live_bytes.count_wave(model, torch.randn(batch, 16), 0)["bytes"] for batch in (256, 512)
    )
    assert max(large) == pytest.approx(2 * max(small), rel=0.02) and large[-1] == small[-1]

    optimizer = torch.optim.Adam(model.parameters(), amsgrad=True)
    optimizer.step()
    state = optimizer.state[next(model.parameters())]
    assert set(state) == {"step", "exp_avg", "exp_avg_sq", "max_exp_avg_sq"}


LISTINGS = {
    "relu_chain": ["x: tensor(6.)  w1: tensor(3.)  w2: tensor(2.)"],
    "reverse_links": ["PowBackward0\nMulBackward0\nAccumulateGrad"],
    "higher_derivatives": ["first 1.9726, second -5.1478", "(f)): -5.1478", "H @ v: True"],
    "pure_function": ["grad: None", "tape: True", "(32, 1, 10)", "batch's: True", "loss: True"],
    "adam_state": [
        "exp_avg: 4 bytes a parameter\nexp_avg_sq: 4 bytes",
        "True, same weights: True",
        "False, same weights: False",
    ],
    "retain_graph": ["True: activation alive: True", "alive: False\n  Trying to backward"],
    "accumulation": ["properly:    1.000", "forgotten:  2.000", "divided: 64.000"],
    "custom_function": [
        "[3.0, 2.0, 1.0], gradcheck passed: True",
        "[2.0, 3.0, 1.0], gradcheck passed: False",
    ],
    "gradient_hooks": ["[[0.5, 10.0]] and left tensor([0.5000, 1.0000])", "steps: 5050"],
    "detach": ["frozen.grad: None", "modified by an inplace operation", "data: tensor(0.)"],
    "autocast_step": [
        "524288: skipped",
        "updated",
        "logits: torch.float16  loss: torch.float32",
        "weight: torch.float32  gradient: torch.float32",
    ],
}


@pytest.mark.parametrize("name", LISTINGS)
def test_listing_prints_what_the_prose_says(name, capsys):
    runpy.run_path(str(Path(tape.__file__).with_name(f"{name}.py")))
    output = capsys.readouterr().out
    assert [text for text in LISTINGS[name] if text not in output] == []
