"""A step that skips layers at random is priced for the draw that skips none."""

import random
from functools import partial
from random import random as chance

import numpy as np
import pytest
import torch
from torch import nn

from book import explain
from book.errors import BookError
from book.predictor.hardware.catalogue import GPUS
from book.predictor.report import Report
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step


class Dropping(nn.ModuleList):
    def __init__(self, skips):
        super().__init__(nn.Linear(64, 64) for _ in range(12))
        self.skips = skips

    def forward(self, x):
        for layer in self:
            x = x if self.skips() else layer(x)
        return x


def report_for(skips, kind=Dropping):
    x = torch.ones(512, 64)
    return explain(kind(skips), x, torch.mean, torch.optim.SGD, machine="t4")


@pytest.mark.parametrize(
    "skips",
    [
        lambda: random.random() < 0.4,
        lambda: random.random() > 0.6,
        lambda: chance() < 0.4,
        lambda: random.uniform(2, 4) < 3,
        lambda: np.random.rand() < 0.4,
        lambda: np.random.uniform(0, 1) > 0.6,
        lambda: torch.rand([]) < 0.4,
        lambda: torch.rand(1, device="cuda").item() > 0.6,
    ],
)
def test_the_step_that_runs_every_layer_decides(skips):
    whole, report = report_for(lambda: False), report_for(skips)
    assert report.product_flops == whole.product_flops
    assert report.largest_batch == pytest.approx(whole.largest_batch, rel=0.001)
    assert report.assumed["draws"] == f"test_draws.py:{skips.__code__.co_firstlineno}"
    assert "heavier branch at test_draws.py" in str(report)


@pytest.mark.parametrize("skips", [lambda: chance() > 0.2, lambda: torch.rand([]) < 0.8])
def test_a_real_run_draws_what_its_trace_did(skips):
    def peak(skips):
        x = torch.ones(512, 64)
        report = explain(Dropping(skips), x, torch.mean, machine="cpu", measure=True)
        return report.measured.peak_bytes

    assert peak(skips) == pytest.approx(peak(lambda: False), rel=0.01)


@pytest.mark.parametrize(
    "draw",
    [
        partial(random.randrange, 12),
        partial(np.random.randint, 12),
        lambda seeded=torch.default_generator: torch.randint(12, [], generator=seeded),
    ],
)
def test_any_other_draw_does_not_depend_on_the_callers_seed(draw):
    def products(seed):
        for set_seed in (random.seed, np.random.seed, torch.manual_seed):
            set_seed(seed)
        return report_for(lambda: draw() < 6).product_flops

    assert len({products(seed) for seed in range(5)}) == 1


def test_a_step_that_mostly_skips_every_layer_is_priced_with_all():
    whole, report = (report_for(f) for f in (bool, lambda: random.random() > 0.001))
    assert report.product_flops == whole.product_flops


def test_a_draw_that_decides_nothing_is_not_listed():
    assert "draws" not in report_for(lambda: random.random() > 2).assumed


def test_a_draw_inside_another_is_tried_too():
    def skips():
        if random.random() < 0.5:
            return random.random() > 0.5
        return True

    assert report_for(skips).product_flops == report_for(lambda: False).product_flops


class Stacking(Dropping):
    def forward(self, x):
        return torch.stack([layer(x) for layer in self if not self.skips()])


def test_a_model_need_not_work_with_every_layer_skipped():
    whole, report = (report_for(f, Stacking) for f in (bool, lambda: random.random() > 0.9))
    assert report.product_flops == whole.product_flops


class Risky(Dropping):
    def forward(self, x):
        x = self[0](x)
        return self.skips(self[1], x) if random.random() < 0.9 else x


@pytest.mark.parametrize(
    ("branch", "message"),
    [(lambda f, x: f(x[x.sum(-1) > 0]), "needs the values"), (lambda f, x: f(x.T), "failed")],
)
def test_a_branch_that_cannot_be_traced_is_not_passed_over(branch, message):
    with pytest.raises(BookError, match=message):
        report_for(branch, Risky)


def test_a_loop_that_waits_for_a_draw_ends():
    def skips():
        while not 0.3 < random.random() < 0.7:
            pass
        return False

    assert report_for(skips).peak_bytes == report_for(lambda: False).peak_bytes


@pytest.mark.parametrize("settings", [{}, {"layerdrop": 0.5}])
def test_a_librarys_layerdrop_skips_no_layer(settings):
    pytest.importorskip("transformers")

    def products(**more):
        step = hugging_face_step({"model_type": "wav2vec2", **more}, Recipe(train=True))
        return Report(step, GPUS["t4"], step.trace(GPUS["t4"])).product_flops

    assert products(**settings) == products(layerdrop=0.0)
