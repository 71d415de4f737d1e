"""Section 5 and lab 3: the worked numbers, and the teaching code against torch."""

import math
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from torch import nn

from autodiff import (
    against_torch,
    allocator,
    batch_pitfall,
    checkpoint_cost,
    checkpoint_segments,
    dual_numbers,
    float_formats,
    fp16_underflow,
    memory_wave,
    meta_count,
    mode_cost,
    resnet_activations,
    reverse_graph,
    tape,
)
from shared import dual, live_bytes, resnet, saved_bytes, scalar_tape, training_bytes

CPU = torch.device("cpu")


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


def test_resnet_count():
    data = resnet_activations.measure(CPU)
    assert data["parameters"] == 25_557_032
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


def test_twice_the_length_has_four_times_the_scores():
    hidden, scores = batch_pitfall.transformer_activations(1, 1024)
    assert batch_pitfall.transformer_activations(1, 2048) == (2 * hidden, 4 * scores)


def test_the_cost_of_checkpointing_is_split_into_its_parts():
    data = {
        "tiny": {"forward": [1.0], "plain": [2.0], "checkpointed": [8.0]},
        "usual": {"forward": [40.0], "plain": [100.0], "checkpointed": [160.0]},
    }
    expected = {"forward": [0.4], "bookkeeping": [0.05], "rest": [0.15], "extra": [0.6]}
    assert checkpoint_cost.extra_shares(data, "usual") == expected
    ways = checkpoint_cost.ways_at(4, 8, CPU)
    torch.testing.assert_close(ways["checkpointed"](), ways["plain"]())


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
