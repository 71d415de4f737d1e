"""What a GPU's kernels cost, against the book's records and by what decides their speed."""

from statistics import median

import pytest
import torch
from torch import nn

from benchmarks.explain.gpu_constants import h100_record
from benchmarks.explain.published import h100
from book import explain
from book.predictor.pricing.timing import kernel_time
from explain.gpu_check import float32_as


def kernel_seconds(report):
    return sum(kernel_time(op, report.machine).seconds for op in report.trace.operations)


@pytest.mark.parametrize("name", ["fp32", "tf32", "bf16"])
def test_the_h100s_products_are_near_its_record(name):
    seconds = h100_record("step/matmul_precision")["seconds"]
    options = {"device": "meta", "dtype": torch.bfloat16 if name == "bf16" else None}
    for n in (512, 2048, 4096):  # not 8192, which gave the tensor cores' constants
        layer, x = nn.Linear(n, n, bias=False, **options), torch.empty(n, n, **options)
        with float32_as("tf32" if name == "tf32" else "ieee"):
            report = explain(layer, x, machine="h100")
        # The record's calls are bare and follow each other, so the host works meanwhile.
        host = report.total.calls * report.machine.call_seconds
        expected = pytest.approx(median(seconds[f"{name} {n}"]), rel=0.08 if n == 4096 else 0.4)
        assert max(host, kernel_seconds(report)) == expected, n


def test_the_h100s_allocator_is_near_its_record():
    runs = [run for run in h100.runs(None) if run.peak_bytes]
    peaks = [pytest.approx(run.peak_bytes, rel=0.01) for run in runs]
    assert len(runs) == 2 and [run.make().peak_bytes for run in runs] == peaks
