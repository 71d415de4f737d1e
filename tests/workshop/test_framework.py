"""The reference framework against PyTorch, and what each stage's last program shows."""

import re

import numpy as np
import pytest
import torch
from torch.nn import functional

from book.pages.workshop.corpus import corpus
from book.project import LANGUAGES, Project
from book.workshop import text
from book.workshop.checking import run_finale
from book.workshop.framework import capture, dispatch, fusion, gpt, memory, modules, tensors
from book.workshop.framework.gradients import NO_GRADIENT, RULES, Tape, backward
from book.workshop.tasks import finale
from support import ROOT

tensor = tensors.tensor


def random(*shapes):
    rng = np.random.default_rng(0)
    return [rng.uniform(0.5, 2, shape).astype(np.float32) for shape in shapes]


def assert_close(ours, theirs):
    torch.testing.assert_close(torch.tensor(ours.numpy()), theirs, rtol=1e-4, atol=1e-4)


def assert_agrees(ours, theirs, *shapes):
    """In the result, in every gradient, and in the shape on the meta device."""
    arrays = random(*shapes)
    inputs = [tensor(array) for array in arrays]
    leaves = [torch.tensor(array, requires_grad=True) for array in arrays]
    with Tape(*inputs) as tape:
        y = ours(*inputs)
    assert_close(y, expected := theirs(*leaves))
    (grad,) = random(y.shape)
    grads = backward(tape, y, tensor(grad))
    expected.backward(torch.tensor(grad))
    for x, leaf in zip(inputs, leaves, strict=True):
        assert_close(grads[x], leaf.grad)
    return y


BROADCAST = [(2, 1, 3), (4, 1)]
OPERATIONS = {
    "add": (lambda a, b: a + b, torch.add, *BROADCAST),
    "sub": (lambda a, b: 1 - (a - b), lambda a, b: 1 - (a - b), *BROADCAST),
    "mul": (lambda a, b: a * b, torch.mul, *BROADCAST),
    "div": (lambda a, b: a / b, torch.div, *BROADCAST),
    "maximum": (
        lambda a, b: dispatch.maximum(a * a, b),
        lambda a, b: (a * a).max(b),
        *BROADCAST,
    ),
    "neg": (lambda x: -x, torch.neg, (3,)),
    **{
        name: (getattr(dispatch, name), getattr(torch, name), (2, 3))
        for name in ("exp", "log", "sqrt", "sin", "cos")
    },
    "matmul": (lambda a, b: a @ b, torch.matmul, (5, 1, 2, 3), (6, 3, 4)),
    "sum": (lambda x: x.sum(-2) * x.sum(), lambda x: x.sum(-2, True) * x.sum(), (2, 3, 4)),
    "transpose": (lambda x: x.transpose(0, -1), lambda x: x.transpose(0, -1), (2, 3, 4)),
    "expand": (lambda x: x.expand((2, 3, 4)), lambda x: x.expand(2, 3, 4), (3, 1)),
    "narrow": (lambda x: x.narrow(-1, 1, 2), lambda x: x.narrow(-1, 1, 2), (3, 4)),
    "reshape": (lambda x: x.transpose(0, 1).reshape((6,)), lambda x: x.t().reshape(6), (2, 3)),
}


@pytest.mark.parametrize("name", RULES)
def test_each_operation_agrees_with_pytorch(name):
    ours, theirs, *shapes = OPERATIONS[name]
    y = assert_agrees(ours, theirs, *shapes)
    assert ours(*(tensors.empty(shape, "meta") for shape in shapes)).shape == y.shape


def test_only_what_the_backward_pass_or_the_compiler_calls_lacks_a_rule():
    assert {*dispatch.OPS, *dispatch.VIEWS} - {*RULES, *NO_GRADIENT} == {"pad", "fused"}


@pytest.mark.parametrize("name", ["transpose", "expand", "narrow", "reshape"])
def test_a_view_has_pytorchs_strides(name):
    ours, theirs, shape = OPERATIONS[name]
    view, expected = ours(tensors.empty(shape)), theirs(torch.empty(shape))
    assert (view.strides, view.offset) == (expected.stride(), expected.storage_offset())


@pytest.mark.parametrize("tile", [None, 1, 3, 7, 20])
def test_attention_agrees_with_pytorch(tile):
    def ours(*qkv):
        mask = gpt.causal_mask(7)
        return gpt.tiled_attention(*qkv, mask, tile) if tile else gpt.attention(*qkv, mask)

    def theirs(*qkv):
        return functional.scaled_dot_product_attention(*qkv, is_causal=True)

    assert_agrees(ours, theirs, *[(2, 3, 7, 4)] * 3)


def test_checkpoints_change_no_gradient():
    def ours(x, w):
        layers = [lambda x: dispatch.sin(x @ w)] * 5
        return memory.in_segments(dispatch.MODES[-1], layers, x, 2)

    def theirs(x, w):
        return memory.chain([lambda x: (x @ w).sin()] * 5, x)

    assert_agrees(ours, theirs, (2, 2), (2, 2))


def test_training_follows_pytorchs_adamw():
    model = modules.MLP([3, 8, 4], np.random.default_rng(0))
    params = modules.parameters(model)
    w1, b1, w2, b2 = leaves = [torch.tensor(p.numpy(), requires_grad=True) for p in params]
    ours = modules.AdamW(params, lr=0.05, decay=0.1)
    theirs = torch.optim.AdamW(leaves, 0.05, (modules.BETA1, modules.BETA2), weight_decay=0.1)
    (x,), labels = random((6, 3)), np.arange(6) % 4
    for _ in range(10):
        theirs.zero_grad()
        logits = (torch.tensor(x) @ w1 + b1).relu() @ w2 + b2
        (loss := functional.cross_entropy(logits, torch.tensor(labels))).backward()
        theirs.step()
        got = modules.train_step(model, ours, tensor(x), labels)
        assert got == pytest.approx(loss.item(), rel=1e-4)
    for p, leaf in zip(params, leaves, strict=True):
        assert_close(p, leaf)


def test_a_fused_graph_of_the_gpt_gives_its_logits_with_fewer_bytes():
    model = gpt.GPT(5, 12, 8, 2, rng := np.random.default_rng(0))
    first, second = (modules.one_hot(rng.integers(5, size=(2, 12)), 5) for _ in range(2))
    graph = fusion.fuse(capture.remove_dead_code(capture.trace(model, first)))
    with dispatch.Counter() as eager:
        expected = model(second)
    with dispatch.Counter() as fused:
        got = capture.replay(graph, second)
    assert_close(got, torch.tensor(expected.numpy()))
    assert fused.calls < eager.calls and fused.bytes < eager.bytes


def test_three_ranks_get_the_gradient_of_the_whole_batch():
    moments = []
    for ranks in (1, 3):
        model = gpt.GPT(5, 4, 8, 1, rng := np.random.default_rng(0))
        optimiser = modules.AdamW(modules.parameters(model), lr=0.1)
        gpt.data_parallel_step(model, optimiser, gpt.Ring(ranks), rng.integers(5, size=(6, 5)))
        moments.append(np.concatenate([m.ravel() for m, _ in optimiser.moments.values()]))
    np.testing.assert_allclose(*moments, atol=1e-6)


SHOWS = {
    "tensors": r"shows 2,000,000,000 bytes, copied 0\n.*copied 4,000,000\n$",
    "dispatch": r"batch 1: 96 calls, 51\.6 GB moved\nbatch 64: 96 calls, 52\.3 GB.* 103\.1 GB",
    "gradients": r"forward mode: 1\.97260.*reverse mode: 1\.97260\ncaught: ",
    "modules": r"right on (9\d|100)% of new points",
    "memory": r"0: peak 67 kB.*8: peak 20 kB.*6400 allocations, 64 from the driver",
    "capture": r"four fives is tensor\(\[10\.\]\).*5\., 5\.\]\) is tensor\(\[5\.\]\)",
    "fusion": r"eager: calls 8, bytes 16 Nb\nfused: calls 1, bytes 2 Nb\n.*True",
}


@pytest.mark.parametrize("stage", SHOWS)
def test_a_stages_last_program_shows_what_its_page_says(stage, capsys):
    assert run_finale(stage, finale(stage), {}, "en").passed
    assert re.search(SHOWS[stage], printed := capsys.readouterr().out, re.DOTALL), printed


@pytest.mark.parametrize(
    ("stage", "old", "new", "shows"),
    [
        ("modules", "24, 24", "6, 6", r"right on (9\d|100)%"),
        ("modules", "24, 24", "3, 3", r"right on [5-7]\d%"),
        ("memory", "(0, 8)", "(0, 7, 8, 9)", r"192 calls.*21 kB.*20 kB, 256 calls.*21 kB"),
        ("fusion", "sin(x))", "sin(x)).sum(0)", r"fused: calls 3"),
    ],
)
def test_the_changes_that_the_answers_describe(stage, old, new, shows, capsys):
    assert run_finale(stage, finale(stage).replace(old, new), {}, "en").passed
    assert re.search(shows, printed := capsys.readouterr().out, re.DOTALL), printed


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_gpt_beats_the_bigram_in_the_steps_of_a_slow_phone(
    lang, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(text, "TEXT_FILE", tmp_path / "text.txt")
    text.TEXT_FILE.write_text(corpus(Project(ROOT), lang), "utf-8")
    source = re.sub(r"STEPS, SECONDS = .*", "STEPS, SECONDS = 200, math.inf", finale("gpt"))
    assert run_finale("gpt", source, {}, lang).passed
    ours, bigram = re.findall(r"(?:GPT|bigram) loss +(\S+)", capsys.readouterr().out)
    assert float(ours) < float(bigram) - 0.05


def test_no_held_out_text_is_trained_on(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "TEXT_FILE", tmp_path / "text.txt")
    text.TEXT_FILE.write_text(("xyxyxy\n" + "ababab\n" * 9) * 2)
    split = text.Text(context=3)
    assert set(split.decode(split.training)) == set("ab ")
    assert set(split.decode(split.held_out.ravel())) == set("xy ")
