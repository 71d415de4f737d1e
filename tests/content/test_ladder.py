"""Sections 2 and 3, and the two overhead models."""

import runpy
import sys

import numpy as np
import pytest
import torch

from execution import dispatch_tax, overhead_law
from ladder import iron_law, matmul


def test_the_two_overhead_formulas():
    assert dispatch_tax.dispatch_tax(15, 1) == 15 / 16
    assert overhead_law.overhead_ratio(4, 10, 80) == 0.5


def test_iron_law_terms():
    terms = iron_law.iron_law(moved=2039e3, flops=19.5e6, utilisation=0.5, launches=2)
    assert terms == pytest.approx([1, 2, 30])


def test_fusion_changes_the_largest_term_from_overhead_to_computing():
    assert np.argmax(iron_law.plan_terms("plain")) == 2
    assert np.argmax(iron_law.plan_terms("fused")) == 1
    totals = [sum(iron_law.plan_terms(plan)) for plan in iron_law.PLANS]
    assert [round(total) for total in totals] == [150, 92, 68, 53]


@pytest.mark.parametrize(("m", "k", "n"), [(1, 1, 1), (2, 5, 3), (4, 1, 7)])
def test_python_matmul_agrees_with_torch(m, k, n):
    a, b = torch.randint(-9, 9, (m, k)), torch.randint(-9, 9, (k, n))
    assert matmul.python_matmul(a.tolist(), b.tolist()) == (a @ b).tolist()


def test_rate_counts_two_flops_for_each_multiplication():
    assert matmul.gigaflops({"seconds": {"torch 1000": [0.5]}}, "torch", 1000) == [4]


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_numpy_really_gets_one_thread(monkeypatch):
    count = "import os, numpy; print(len(os.listdir('/proc/self/task')))"
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    assert int(matmul.on_one_thread(count)) == 1


def test_any_sides_can_be_raced_and_numpy_on_more_threads_is_left_out(monkeypatch):
    monkeypatch.setattr(matmul, "SIDES", [3, 10, 100])
    data = matmul.measure(torch.device("cpu"))
    assert matmul.summary(data)["side"].number == 10
    assert matmul.sides_on_one_thread(data, "numpy") == [3, 10, 100]
    del data["numpy_threads"]
    assert matmul.sides_on_one_thread(data, "numpy") == [3, 10]


def test_orbiter_factor_and_remedy(capsys):
    listing = runpy.run_module("ladder.orbiter")
    assert listing["NEWTONS_PER_LBF"] == pytest.approx(4.4482216152605)
    output = capsys.readouterr().out
    assert "factor of 4.448" in output
    assert "expected N*s, got lbf*s" in output


def test_reshape_scrambles_channels_but_keeps_shape_and_mean():
    listing = runpy.run_module("ladder.nhwc")
    right, wrong = listing["right"], listing["wrong"]
    assert right.shape == wrong.shape
    assert right.mean() == wrong.mean()
    assert right[:, 1].sum() == 0 < wrong[:, 1].sum()


def test_gradient_by_hand_agrees_with_autograd():
    listing = runpy.run_module("ladder.gradients")
    np.testing.assert_allclose(listing["by_hand"], listing["automatic"], rtol=1e-12)
