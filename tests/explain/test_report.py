"""The largest batch, the remedies, the stated error, and the report in each medium."""

import json
import re
from functools import partial
from xml.etree import ElementTree

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from book import explain
from book.predictor.advice.remedies import PAGES
from book.predictor.hardware import calibration
from book.predictor.hardware import catalogue as machines
from book.predictor.render.words import WORDS, say
from support import ROOT


def step(batch=4096, **options):
    with torch.device("meta"):
        blocks = [nn.Sequential(nn.Linear(2048, 2048), nn.GELU()) for _ in range(9)]
        loss = partial(F.cross_entropy, target=torch.zeros(batch, dtype=torch.long))
        model, x = nn.Sequential(*blocks), torch.empty(batch, 2048)
    return explain(
        model, x, loss, **{"optimizer": torch.optim.AdamW, "machine": "t4"} | options
    )


@pytest.fixture(scope="module")
def report():
    return step(32768)


@pytest.mark.parametrize("start", [1, 10**6])
def test_the_largest_batch_fits_and_the_next_does_not(start):
    largest = step(start).largest_batch
    assert step(largest).fits is True and step(largest + 1).fits is False
    assert step(largest + 1).verdict == "tight" and step(2 * largest).verdict == "no"


def test_a_batch_that_cannot_fit_or_cannot_vary_is_said_to():
    small = step(machine={"flops": 1e12, "bandwidth": 1e11, "memory_bytes": 6e8})
    assert small.largest_batch == 0 and "Not even a batch of 1" in str(small)
    fixed = explain(nn.Linear(8, 8), torch.ones(4, 8), lambda y: y.view(32).sum(), machine="t4")
    assert fixed.largest_batch is None and "batch_dim" in str(fixed)


def test_a_traced_remedy_is_what_the_changed_step_costs(report):
    remedies = {remedy.name: remedy for remedy in report.remedies}
    of_other_jobs = "half", "static_cache", "fsdp"
    assert list(remedies) == [name for name in PAGES if name not in of_other_jobs]
    for name, change in [
        ("autocast", {"autocast": torch.float16}),
        ("fused_optimizer", {"optimizer": partial(torch.optim.AdamW, fused=True)}),
    ]:
        remedy, changed = remedies[name], step(32768, **change)
        assert remedy.seconds == pytest.approx(changed.seconds)
        assert remedy.peak_bytes == changed.peak_bytes and remedy.seconds < report.seconds
        assert name not in [other.name for other in changed.remedies]
    for name in ("checkpointing", "accumulation"):
        assert remedies[name].peak_bytes < 0.7 * report.peak_bytes
        assert 1 < remedies[name].seconds / report.seconds < 1.4
    assert [r.name for r in report.remedies if r.is_bound] == ["cuda_graphs"]
    assert all(r.seconds <= report.seconds for r in report.remedies if r.is_bound)


@pytest.mark.parametrize("language", ["en", "vi"])
def test_each_remedy_links_to_a_heading_that_exists(language):
    for name, page in PAGES.items():
        path, anchor = page.split("/#")
        text = (ROOT / "docs" / language / f"{path}.md").read_text("utf-8")
        assert f"{{#{anchor}}}" in text and f"# {say(language, f'page {name}')}\n" in text, page


def test_a_remedy_has_a_link_only_where_a_site_is_known(report, monkeypatch):
    monkeypatch.delenv("BOOK_REPO", raising=False)
    assert "Mixed precision" in str(report) and "http" not in str(report) + report._repr_html_()
    monkeypatch.setenv("BOOK_REPO", "Owner/book")
    assert "https://owner.github.io/book/en/chapter/" in str(report)
    assert (
        'href="https://owner.github.io/book/chapter/' in report.in_language("vi")._repr_html_()
    )


def test_the_report_is_json_and_text_in_both_languages(report):
    data = json.loads(report.to_json())
    for name in ("flops", "bytes", "peak_bytes", "seconds", "largest_batch"):
        assert data[name] == getattr(report, name)
    assert max(data["live_bytes"]) == report.peak_bytes
    english, vietnamese = str(report), str(report.in_language("vi"))
    assert english.startswith("A training step on t4")
    assert vietnamese.startswith("Một bước huấn luyện")
    assert re.findall(r"[\d.]+ [kMG]B", english) == re.findall(r"[\d.]+ [kMG]B", vietnamese)
    assert all(en.count("{}") == vi.count("{}") for vi, en in WORDS.values())


def test_names_stay_text_in_html():
    name, model = '<img src=x onerror="alert(1)">', nn.Sequential()
    model.add_module(name, nn.Linear(8, 8))
    machine = {"name": "<b>", "flops": 1e12, "bandwidth": 1e11}
    html = explain(model, torch.ones(2, 8), torch.sum, machine=machine)._repr_html_()
    page = ElementTree.fromstring(re.sub(r"<br>|&nbsp;|&ensp;", " ", html))
    assert page.find(".//img") is None and page.find(".//svg/path") is not None
    assert name in "".join(page.itertext()) and "on <b>:" in "".join(page.itertext())


def test_names_stay_text_in_a_terminal():
    model = nn.Sequential()
    model.add_module("\x1b[2J\u202e\nx", nn.Linear(8, 8))
    text = str(explain(model, torch.ones(2, 8), machine="t4"))
    assert r"\x1b[2J\u202e\nx (Linear)" in text and "\x1b" not in text


def test_a_report_says_what_it_assumed():
    report = step(autocast=torch.half, accumulate=4)
    assert report.assumed == {
        "machine": "Tesla T4",
        "class": "Sequential, train()",
        "inputs": "[4096, 2048] float32",
        "weights": "float32",
        "products": "float16",
        "optimizer": "AdamW, foreach",
        "state": "float32",
        "accumulation": "4",
        "batch": "4096",
        "batch_dim": "0",
    }
    assert "Tesla T4; Sequential, train()" in "".join(str(report).splitlines()[:5])
    assert json.loads(report.to_json())["assumed"] == report.assumed
    assert report.product_flops == 4 * step().product_flops


def test_a_step_without_operations_has_a_report():
    report = explain(nn.Identity(), torch.ones(128), machine="t4")
    assert (report.flops, report.seconds, report.peak_bytes) == (0, 0, 512)
    assert "It fits" in str(report)


def test_this_machine_is_measured_once(monkeypatch, tmp_path):
    monkeypatch.setenv("BOOK_CACHE", str(tmp_path))
    monkeypatch.setattr(calibration, "ROUNDS", 1)
    monkeypatch.setattr(calibration, "is_busy", lambda _: False)
    state = torch.get_rng_state()
    first = machines.find_machine("cpu")
    assert torch.get_rng_state().equal(state)
    assert set(calibration.CPU_KERNELS) < set(first.kernel_flops)
    assert min(first.kernel_flops.values()) > 0
    monkeypatch.delattr(calibration, "measure_cpu")
    report = explain(
        nn.Linear(64, 64, device="meta"), torch.ones(8, 64), machine="cpu", measure=True
    )
    assert report.machine == first and "Measured on this CPU" in str(report)
    assert report.measured.peak_bytes == report.measured.predicted_peak_bytes


def test_a_gpus_probes_give_every_rate():
    gpu = calibration.measure_gpu("cpu", is_ampere=True, side=64)
    assert gpu.is_gpu and gpu.is_ampere
    assert min(gpu.half_flops, gpu.batched_flops, gpu.row_bandwidth, gpu.call_seconds) > 0
