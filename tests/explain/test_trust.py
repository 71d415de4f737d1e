"""An error is quoted only for what was checked, and a range only for what is like it."""

import json
from dataclasses import replace

import pytest
import torch
from torch import nn

from book import explain
from book.predictor.advice import trust
from book.predictor.hardware.catalogue import GPUS
from small_models import Calling


def mlp(machine="a100-80", dtype=torch.half, rows=16384, **options):
    with torch.device("meta"):
        model = nn.Sequential(nn.Linear(4096, 4096), nn.ReLU(), nn.Linear(4096, 4096)).to(dtype)
        x = torch.empty(rows, 4096, dtype=dtype)
    return explain(model, x, machine=machine, **options)


def width(report):
    low, high = report.seconds_range
    return high / low


def test_a_checked_step_quotes_the_record_and_shows_its_range():
    report = mlp()
    recorded = trust.accuracy()["gpu"]["steps"]["16 bits, products, inference"]
    assert report.trust.time == trust.Error(**recorded["time"])
    assert f"{recorded['time']['mean']:.1%}" in str(report)
    low, high = json.loads(report.to_json())["seconds_range"]
    assert low < report.seconds < high < 1.6 * low
    assert "(likely " in str(report).splitlines()[0]


def test_the_range_grows_as_less_is_known_of_the_card():
    reports = [mlp(card) for card in ("a100-80", "l40s", "a10g")]
    assert width(reports[0]) < width(reports[1]) < width(reports[2])
    assert [bool(report.trust.time) for report in reports] == [True, False, False]
    assert "similar steps" in str(reports[1])


def test_a_mixture_of_what_was_checked_apart_has_a_range_but_no_error():
    with torch.device("meta"):
        weight, x = torch.empty(8, 2048, 2048, dtype=torch.half), torch.empty(8, 2048, 2048)
    mixed = Calling(lambda x: (x @ x).half() @ weight @ weight)
    report = explain(mixed, x, machine="a100-80")
    assert report.trust.precision == "float16"
    assert report.seconds_range and report.trust.time is report.trust.memory is None


def test_the_range_grows_where_the_host_sets_the_pace():
    small = mlp("h100", rows=1)
    assert "host bound" in small.trust.caveats and width(small) > 1.3 * width(mlp("h100"))


def square(function, dtype, machine="h100"):
    x = torch.empty(4096, 4096, dtype=dtype, device="meta")
    return explain(Calling(function), x, machine=machine)


UNCHECKED = {
    "altered constants": lambda: mlp(replace(GPUS["a100-80"], flops=1e12)),
    "a published machine": lambda: mlp("cpu-2core", torch.float32),
    "float64": lambda: mlp(dtype=torch.float64),
    "emulated bfloat16": lambda: mlp("t4", torch.bfloat16),
    "complex": lambda: square(lambda x: x @ x, torch.complex64),
    "integers": lambda: square(lambda x: torch._int_mm(x, x.T), torch.int8),
    "scattering": lambda: square(
        lambda x: x.scatter(0, x.long(), x).bernoulli(), torch.float32
    ),
}


@pytest.mark.parametrize("case", UNCHECKED)
def test_what_was_never_checked_has_no_error_and_no_range(case):
    report = UNCHECKED[case]()
    assert report.trust.time is report.seconds_range is None
    assert "Time: there is no measurement" in str(report) and "likely" not in str(report)


def test_a_missing_price_makes_the_headline_a_bound():
    lstm = explain(nn.LSTM(256, 256), torch.empty(512, 64, 256), machine="t4")
    narrow = explain(nn.GRU(4, 4), torch.empty(500, 2, 4), machine="t4")  # all in its steps
    inverse = square(torch.linalg.inv, torch.float32)
    brief = square(lambda x: torch.linalg.eigvalsh((x @ x)[:512, :512]), torch.float32, "t4")
    plain = {"flops": 20e12, "bandwidth": 800e9}
    for report, words in [
        (lstm, "at least"),
        (narrow, "at least"),
        (inverse, "at least"),
        (brief, "at least"),  # its bytes are few, but its time is not
        (mlp(plain, torch.float64), "at least"),
        (mlp(plain), "at most"),
    ]:
        assert f": {words} " in str(report).splitlines()[0] and report.seconds_range is None
        assert str(report.in_language("vi"))
