"""What a GPU's kernels cost, against the book's records and by what decides their speed."""

from statistics import median

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from benchmarks.explain import fit
from benchmarks.explain.gpu_constants import h100_record
from benchmarks.explain.published import h100
from benchmarks.explain.published.run import Run
from book import explain
from book.predictor.hardware.catalogue import GPUS
from book.predictor.pricing.gpu import FACTORS
from book.predictor.pricing.memory import verdict_on
from book.predictor.pricing.timing import host_seconds, kernel_time
from book.predictor.trace import Cost, Operation, Storage, Trace
from explain.gpu_check import float32_as
from small_models import Calling

DTYPES = torch.float32, torch.half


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


def seconds(model, *shape, dtype=torch.half, machine="a100-80", layout=torch.contiguous_format):
    x = torch.empty(shape, dtype=dtype, device="meta", memory_format=layout)
    return kernel_seconds(explain(model.to(dtype), x, machine=machine))


def test_a_broadcast_costs_its_elements_and_a_plain_kernel_its_bytes():
    def halving(function):
        wide, half = (seconds(Calling(function), 2**15, 4096, dtype=d) for d in DTYPES)
        return wide / half

    assert halving(torch.neg) == pytest.approx(2, rel=0.02)
    assert halving(lambda x: x * x[0]) < 1.2


def test_tensor_cores_want_aligned_rows_and_the_channels_last():
    odd, even = (seconds(nn.Linear(768, n, device="meta"), 8192, 768) for n in (50257, 50304))
    assert odd > 1.3 * even
    first, last = (
        seconds(nn.Conv2d(64, 64, 3, bias=False), 256, 64, 56, 56, layout=layout)
        for layout in (torch.contiguous_format, torch.channels_last)
    )
    assert first > 1.5 * last


def test_a_t4_takes_about_twice_as_long_in_bfloat16_as_in_float32():
    layer = nn.Linear(4096, 4096, device="meta")
    emulated, wide = (
        seconds(layer, 4096, 4096, dtype=dtype, machine="t4")
        for dtype in (torch.bfloat16, torch.float32)
    )
    assert 1.6 < emulated / wide < 2.1


def test_fused_attention_ignores_the_tf32_flag():
    attention, found = Calling(lambda x: F.scaled_dot_product_attention(x, x, x)), set()
    for precision in ("ieee", "tf32"):
        with float32_as(precision):
            found.add(seconds(attention, 8, 16, 2048, 64, dtype=torch.float32))
    assert len(found) == 1


def test_the_fit_prices_a_step_as_a_report_does():
    layers = nn.Conv2d(3, 64, 3), nn.BatchNorm2d(64), Calling(lambda x: x.mT + x.sum().item())
    x = torch.empty(64, 3, 64, 64, device="meta")
    reports = [
        explain(nn.Sequential(*layers), x, torch.sum, torch.optim.AdamW, dtype, "t4")
        for dtype in (None, torch.half)
    ]
    steps = [fit.laid_out(Run("", "", "", "t4", None), report.trace) for report in reports]
    assert list(fit.Steps(steps).seconds(FACTORS)) == pytest.approx(
        [r.seconds for r in reports]
    )


def test_the_verdict_keeps_a_margin_for_gaps_and_for_cudnn():
    def verdict(share, lasting, convolution=0.0):
        room = GPUS["t4"].room_bytes
        kinds = Cost("view"), Cost("convolution", bytes=int(convolution * room))
        storages = [
            Storage(int(lasting * room), "weights", "", 0),
            Storage(int((share - lasting) * room), "activations", "", 1),
        ]
        trace = Trace([Operation("", "forward", "", cost) for cost in kinds], storages)
        return verdict_on(trace, GPUS["t4"])

    assert [verdict(share, 0.85) for share in (0.9, 0.93, 1.01)] == ["fits", "tight", "no"]
    assert [verdict(share, 0.1) for share in (0.85, 0.9)] == ["fits", "tight"]
    assert verdict(0.85, 0.1, convolution=0.3) == "tight"


def test_a_view_costs_the_host_far_less_than_a_launch():
    view, launch = (host_seconds(Cost(k), GPUS["t4"], False) for k in ("view", "elementwise"))
    assert 0 < view < launch / 3
