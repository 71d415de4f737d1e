"""A compiled model is priced as Inductor would fuse it."""

import pytest
import torch
from torch import nn

from benchmarks.explain import inductor
from book import explain
from book.predictor.advice.trust import accuracy


class Chain(nn.Module):
    def forward(self, x):
        return (x * 2 + 1).tanh().view(-1).relu()


def kernels(report):
    return [op for op in report.trace.operations if op.cost.kind not in ("view", "host")]


def test_a_chain_is_one_kernel_that_reads_once_and_writes_once():
    x = torch.empty(4096, 4096, device="meta")
    eager, compiled = (explain(m, x, machine="t4") for m in (Chain(), torch.compile(Chain())))
    assert (len(kernels(eager)), len(kernels(compiled))) == (4, 1)
    assert compiled.bytes == compiled.peak_bytes == 2 * x.nbytes < eager.peak_bytes
    assert compiled.flops == eager.flops and compiled.seconds < eager.seconds / 3


def test_the_remedy_is_what_the_compiled_step_costs():
    with torch.device("meta"):
        model, x = inductor.mlp()
    eager, compiled, replayed = (
        explain(each, x, torch.sum, machine="h100")
        for each in (model, torch.compile(model), torch.compile(model, mode="reduce-overhead"))
    )
    (remedy,) = (remedy for remedy in eager.remedies if remedy.name == "fusion")
    assert not remedy.is_bound and remedy.seconds == pytest.approx(compiled.seconds, rel=0.05)
    assert replayed.seconds < compiled.seconds / 2 and compiled.seconds < eager.seconds
    assert compiled.product_flops == eager.product_flops


@pytest.mark.parametrize("row", accuracy()["inductor"], ids=lambda row: row["network"])
def test_the_groups_are_those_that_were_set_against_inductors(row):
    with torch.device("meta"):
        model, x = inductor.NETWORKS[row["network"]]()
    eager, fused = inductor.predicted(model.train(row["training"]), x, row["training"])
    assert list(fused) == row["fused"]
    assert abs(fused.number - row["inductor"][0]) < eager.number / 2
    assert fused.bytes <= row["inductor"][1] and fused.bytes < eager.bytes
