"""The MNIST page, the mistakes, the exercises and the two downloadable references."""

import copy
import itertools
import math
import re
import runpy

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader

from exercises.batch_norm import model_with_batch_norm
from exercises.fashion import FashionDataset, accuracy_of, share_among_tops
from exercises.mixed_precision import make_step
from exercises.rate_finder import chosen_candidate, rate_at_bottom, sweep
from exercises.sgd_cosine import sgd_with_cosine
from helpers.datasets import read_dataset
from helpers.images import Split, load_images
from mistakes.double_softmax import loss_floor
from mistakes.no_zero_grad import epoch_clearing
from mistakes.recording_left_on import (
    predicted_bytes,
    sum_floats,
    sum_tensors,
    sum_under_no_grad,
)
from primer.train_mnist import save_and_reload
from shared import comparisons
from shared.comparisons import Splits, comparison_splits, fit, verdict
from shared.mnist_network import evaluate, make_model, predict, train_epoch, train_step
from shared.saved_bytes import saved_bytes
from support import ROOT

CPU = torch.device("cpu")
DEBUGGER, PATTERNS = "prompt-pytorch-debugger", "skill-pytorch-patterns"


def noise(count):
    return Split(torch.rand(count, 784), torch.randint(10, (count,)))


def count(module):
    return sum(p.numel() for p in module.parameters())


def same_weights(first, second):
    return all(map(torch.equal, first.parameters(), second.parameters()))


def reference_block(page, mention):
    """Run the one block of a downloadable page that mentions this text."""
    text = (ROOT / "docs" / "en" / "primer" / f"{page}.md").read_text("utf-8")
    (code,) = [c for c in re.findall(r"```python\n(.*?)```", text, re.DOTALL) if mention in c]
    names = {"__name__": "__main__"}
    exec(code, names)
    return names


def test_the_header_describes_the_training_images():
    names = runpy.run_module("primer.idx_header")
    assert (names["magic"], names["shape"]) == (2051, [60_000, 28, 28])
    assert round(math.prod(names["shape"]) * 4 / 1e6) == 188


def test_parameter_counts():
    assert [count(layer) for layer in make_model()[::3]] == [200_960, 32_896, 1290]
    assert count(make_model()) == 235_146
    assert count(model_with_batch_norm()) == 235_146 + 768


def test_batch_norm_stands_between_each_hidden_layer_and_its_relu():
    hidden = [nn.Linear, nn.BatchNorm1d, nn.ReLU, nn.Dropout]
    assert [type(layer) for layer in model_with_batch_norm()] == [*hidden, *hidden, nn.Linear]


def test_an_epoch_weights_a_short_batch_by_its_size():
    model, (x, y) = nn.Linear(784, 10).eval(), noise(65)
    loss = train_epoch(model, torch.optim.SGD(model.parameters(), lr=0), x, y)
    assert loss == pytest.approx(cross_entropy(model(x), y).item(), rel=1e-5)
    assert model.training


def test_evaluation_turns_dropout_off_and_covers_every_batch():
    model, (x, _) = make_model(), noise(300)
    y = copy.deepcopy(model).eval()(x).argmax(dim=1)
    y[-30:] = (y[-30:] + 1) % 10
    assert evaluate(model, x, y)[1] == 90
    assert not predict(model, x).requires_grad


def test_reloading_gives_another_model_with_the_same_weights(tmp_path):
    model = make_model()
    fresh = save_and_reload(model, tmp_path / "model.pt", CPU)
    assert fresh is not model and same_weights(fresh, model)


def test_identical_methods_escape_a_tie_in_two_rankings_of_seventy():
    outcomes = [
        verdict(ours, list(set(range(8)) - set(ours)))
        for ours in itertools.combinations(range(8), 4)
    ]
    assert [outcomes.count(word) for word in ("better", "worse", "tie")] == [1, 1, 68]
    assert verdict([2, 3], [1, 2]) == "tie"


@pytest.mark.parametrize(("size", "cut", "end"), [(5000, 2000, 2500), (60_000, 9600, 12_000)])
def test_validation_images_are_never_trained_on(monkeypatch, size, cut, end):
    numbered = Split(torch.arange(size), torch.arange(size))
    monkeypatch.setattr(comparisons, "load_images", lambda *_: (numbered, noise(1)))
    splits = comparison_splits(CPU)
    assert [part.tolist() for part in splits.train] == [list(range(cut))] * 2
    assert [part.tolist() for part in splits.validation] == [list(range(cut, end))] * 2


def test_zero_grad_may_stand_anywhere_but_before_the_step():
    train = runpy.run_module("mistakes.zero_grad_places")["train"]
    for place in ("before forward", "before backward", "after step"):
        assert train(place) == [1 - 0.5**step for step in range(1, 7)]
    assert train("before step") == [0] * 6
    assert train("nowhere")[:3] == [0.5, 1.25, 1.875]


def test_the_faulty_loop_differs_from_the_sound_one_only_by_its_fault():
    start, data = make_model(), noise(130)

    def trained(loop, *place):
        model = copy.deepcopy(start)
        torch.manual_seed(1)
        loop(*place, model, torch.optim.Adam(model.parameters()), *data)
        return model

    sound = trained(train_epoch)
    assert same_weights(trained(epoch_clearing, "before_forward"), sound)
    assert same_weights(trained(epoch_clearing, "before_step"), start)
    assert not same_weights(trained(epoch_clearing, "nowhere"), sound)


@pytest.mark.parametrize("classes", [2, 10, 100])
def test_the_floor_is_the_loss_of_a_perfect_probability_vector(classes):
    perfect = cross_entropy(torch.eye(classes), torch.arange(classes)).item()
    assert loss_floor(classes) == pytest.approx(perfect, rel=1e-5)


def test_saved_bytes_follow_the_formula():
    model, batches = make_model().eval(), [noise(256) for _ in range(3)]
    existing = [*model.parameters(), *itertools.chain(*batches)]

    def peak(loop):
        return saved_bytes(lambda: loop(model, batches), existing)

    assert predicted_bytes(1) == 1576
    assert peak(sum_tensors) == pytest.approx(predicted_bytes(768), rel=1e-3)
    assert peak(sum_floats) == pytest.approx(predicted_bytes(256), rel=1e-3)
    assert peak(sum_under_no_grad) == 0


def test_the_sweep_rises_geometrically_and_ignores_one_lucky_batch():
    rates, losses = sweep(nn.Linear(784, 10), *noise(8 * 64))
    assert rates == pytest.approx([10.0**power for power in range(-7, 1)])
    assert losses[-1] > 2 * losses[0]
    curve = [2, 2, 0, 2, 2, 2, 1, 1, 1, 1, 1, 3, 3, 3]
    assert 6 <= rate_at_bottom(list(range(len(curve))), curve) <= 10


def test_the_rate_is_chosen_without_the_test_set():
    scores = {"tenth": (90, 80), "bottom": (85, 99), "past": (10, 10)}
    data = {name: [{"accuracy": [v], "test": t}] for name, (v, t) in scores.items()}
    assert chosen_candidate(data) == "tenth"


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_a_mixed_step_computes_in_its_dtype_and_keeps_float32_weights(dtype):
    model, seen = nn.Linear(784, 10), []
    model.register_forward_hook(lambda _module, _input, output: seen.append(output.dtype))
    step = make_step(model, *noise(16), dtype)
    losses = [step() for _ in range(5)]
    assert losses[-1] < losses[0]
    assert set(seen) == {dtype} and model.weight.dtype == torch.float32


def test_the_fashion_dataset_yields_what_the_helper_loads():
    dataset = FashionDataset(*read_dataset("fashion-mnist")[2:])
    x, y = next(iter(DataLoader(dataset, batch_size=len(dataset))))
    torch.testing.assert_close((x, y), tuple(load_images("fashion-mnist", CPU)[1]))


def test_confusion_arithmetic():
    confusion = 6 * np.eye(10, dtype=int)
    confusion[6, 0], confusion[6, 8] = 15, 5
    assert accuracy_of({"confusion": confusion}) == 75
    assert share_among_tops({"confusion": confusion}) == 75


@pytest.mark.parametrize(("epochs", "rate"), [(5, 0.05), (10, 0.0)])
def test_the_cosine_schedule_is_stepped_once_an_epoch(epochs, rate):
    model = nn.Linear(784, 10)
    optimizer, schedule = sgd_with_cosine(model, 0.1)
    fit(model, optimizer, Splits(noise(128), noise(8), noise(8)), epochs, schedule)
    assert optimizer.param_groups[0]["lr"] == pytest.approx(rate)


@pytest.mark.parametrize("lang", ["en", "vi"])
@pytest.mark.parametrize("page", [DEBUGGER, PATTERNS])
def test_a_download_makes_sense_outside_the_book(lang, page):
    text = (ROOT / "docs" / lang / "primer" / f"{page}.md").read_text("utf-8")
    assert f"name: {page}\n" in text and "download: true\n" in text
    assert "AI Engineering from Scratch" in text
    assert not re.search(r"\{\{|\[\^|\.md\)|^!!!", text, re.MULTILINE)


def faulty_step(*lines):
    def step(model, optimizer, x, y):
        actions = {
            "clear": optimizer.zero_grad,
            "backward": lambda: cross_entropy(model(x), y).backward(),
            "step": optimizer.step,
        }
        for line in lines:
            actions[line]()

    return step


@pytest.mark.parametrize(
    ("lines", "word"),
    [
        ("clear backward step", None),
        ("backward step clear", None),
        ("backward step", "pile up"),
        ("backward clear step", "too late"),
        ("clear backward", "not called"),
    ],
)
def test_the_audit_names_the_fault_of_a_step_and_leaves_the_model_alone(lines, word):
    audit = reference_block(DEBUGGER, "def audit_training")["audit_training"]
    model = model_with_batch_norm()
    before = copy.deepcopy(model.state_dict())
    faults = audit(model, faulty_step(*lines.split()), *noise(16))
    assert [word in fault for fault in faults] == ([True] if word else [])
    torch.testing.assert_close(model.state_dict(), before)


def test_the_audit_finds_a_cut_graph_and_bad_numbers():
    audit = reference_block(DEBUGGER, "def audit_training")["audit_training"]
    model, (x, y) = make_model(), noise(16)
    assert audit(model, train_step, x * math.nan, y) == ["a gradient is NaN or infinite"]
    model[0].register_forward_hook(lambda _module, _input, output: output.detach())
    faults = audit(model, train_step, x, y)
    assert [fault.split()[0] for fault in faults] == ["0.weight", "0.bias"]


def test_the_audit_finds_the_four_classic_mistakes_and_passes_the_pattern():
    names, sound = reference_block(DEBUGGER, "def audit"), reference_block(PATTERNS, "def step")
    words = ["zero_grad", "eval()", "no_grad", "softmax"]
    assert all(word in fault for word, fault in zip(words, names["faults"], strict=True))
    model, (x, y) = make_model(), noise(16)
    assert names["audit_training"](model, sound["step"], x, y) == []
    assert names["audit_evaluation"](model, sound["predict"], x) == []


CHECKS = {
    "by hand": r"203530\n.* 203530\n.*\n.* scaled: 2\.[23]\d\n.* unscaled: \d\d\.",
    "def step": r"from 2\.\d+ to 0\.00\d+\nevaluation repeats: True",
    "def verdict": r"^([89]\d\.\d%(-| became |: )){4}tie",
    "def forward_and": r"False: loss (2\.\d).* ms\nmixed True: loss \1.* ms",
    "DataLoader(": r"DataLoader: \d+ µs a batch\nindexing: \d+ µs a batch",
    "def gradient_in": "LayerNorm same gradient: True\nBatchNorm1d same gradient: False",
    "def save_checkpoint": "resumed exactly: True",
    "received": "eval: same answers True, .* True\ntrain: same answers False, .* False",
}


@pytest.mark.parametrize("mention", CHECKS)
def test_a_pattern_prints_what_its_text_promises(mention, capsys):
    reference_block(PATTERNS, mention)
    printed = capsys.readouterr().out
    assert re.search(CHECKS[mention], printed), printed


def test_a_narrower_type_and_a_smaller_batch_lower_the_predicted_peak(capsys):
    reference_block(PATTERNS, "import explain")
    whole, narrow, small = map(float, re.findall(r"([\d.]+) GB", capsys.readouterr().out))
    assert whole > narrow > small > 16 * 8 * 2048**2 / 1e9 - 0.2
