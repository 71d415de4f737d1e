"""The labs' checks accept other right answers, and say what is wrong with a wrong one."""

import re

import numpy as np
import pytest
import torch
from torch.utils.checkpoint import checkpoint_sequential

from helpers.budgets import run_logged
from labs import (
    mend_activations,
    mend_calls,
    mend_graphs,
    mend_leak,
    mend_peak,
    mend_reads,
    write_tape,
)
from shared import scalar_tape


def printed(module, monkeypatch, **readers):
    for name, code in readers.items():
        monkeypatch.setattr(module, name, code)
    result = module.show({}, "en")
    return f"{result.parts[0]}\n{result.caption}"


def checkpointed(model, x):
    (checkpoint_sequential(model, 4, x, use_reentrant=False) - x).square().mean().backward()
    return [parameter.grad for parameter in model.parameters()]


def in_pieces(queries, points, nearest=mend_peak.nearest):
    return torch.cat([nearest(piece, points) for piece in queries.split(16)])


def detached(model, batches):
    return sum((model(x) - x).square().mean().detach() for x in batches).item() / len(batches)


def selected(gradients):
    return [torch.where(g.norm() > 1, g / g.norm(), g) for g in gradients]


@pytest.mark.parametrize(
    ("module", "readers"),
    [
        (mend_activations, {"gradients": checkpointed}),
        (mend_peak, {"nearest": in_pieces}),
        (mend_leak, {"mean_loss": detached}),
        (mend_reads, {"clipped": selected}),
    ],
)
def test_the_other_ways_that_the_text_names_pass(module, readers, monkeypatch):
    assert "Every check passes" in printed(module, monkeypatch, **readers)


@pytest.mark.parametrize(
    ("distances", "fault"),
    [
        (lambda p, c: (p - c).square().sum(1), "The same output +✗ got .200,. float32"),
        (lambda p, c: (p - c).norm(dim=1, keepdim=True), r"✗ got \(200, 1\)"),
        (lambda p, c: None, "✗ got None"),
        (lambda p, c: p @ p, "✗ RuntimeError: .*\nCalls: at most 3 +✗\n"),
        (lambda p, c: (p - c).square().sum(1).sqrt(), "output +✓\nCalls: at most 3 +✗ 4"),
    ],
)
def test_a_wrong_or_costly_program_is_told_why(distances, fault, monkeypatch):
    assert re.search(fault, printed(mend_calls, monkeypatch, distances=distances))


@pytest.mark.parametrize(
    "read", [float, bool, str, torch.Tensor.tolist, np.asarray, lambda x: x[x > 0], torch.where]
)
def test_every_way_to_read_a_value_is_counted(read):
    counts = {}
    run_logged(read, [torch.ones(1)], counts)
    assert counts["reads"] == 1


def test_a_program_that_cannot_be_captured_does_not_pass_for_having_no_graph(monkeypatch):
    def running_mean(x):
        rows = []
        for t in range(len(x)):
            print(t)
            rows.append(x[: t + 1].mean(0))
        return torch.stack(rows)

    assert "0 of 2" in printed(mend_graphs, monkeypatch, running_mean=running_mean)


def test_a_tape_that_overwrites_its_shares_fails_only_where_a_value_is_used_twice(monkeypatch):
    def gradient(output, inputs):
        output.adjoint = 1.0
        for entry in reversed(output.tape):
            for source, local in entry.inputs:
                source.adjoint = entry.adjoint * local
        return [x.adjoint for x in inputs]

    text = printed(write_tape, monkeypatch, Var=scalar_tape.Var, gradient=gradient)
    assert re.search(r"x \* y +✓\nx \* x +✗ got \[9, 3, 0], expected \[9, 6, 0]", text)
