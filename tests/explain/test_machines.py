"""Finding a machine by its name, from constants, and by calibrating it."""

import time

import pytest
import torch
from torch import nn

from book import explain
from book.cli import main
from book.errors import BookError
from book.predictor.hardware import calibration
from book.predictor.hardware.catalogue import GPUS, find_machine
from book.predictor.hardware.machine import Machine
from book.predictor.workloads import real_run


def test_a_card_is_found_by_the_names_that_people_use():
    names = {"Tesla T4": "t4", "NVIDIA H100 80GB HBM3": "h100", "RTX 4090": "rtx4090"}
    for name, card in (names | {gpu.full_name: key for key, gpu in GPUS.items()}).items():
        assert find_machine(name) is GPUS[card]
    with pytest.raises(BookError, match="a100-40 or a100-80"):
        find_machine("A100")
    with pytest.raises(BookError, match="book calibrate"):
        find_machine("RTX 4080")


def test_constants_in_the_wrong_unit_are_refused_with_the_right_one():
    with pytest.raises(BookError, match="82 TFLOP/s is 82e12"):
        find_machine({"flops": 82, "bandwidth": 1000, "memory_bytes": 24})
    assert find_machine({"flops": 20e12, "bandwidth": 800e9}).is_ampere


@pytest.fixture
def load(monkeypatch, tmp_path):
    """A machine that is five times as slow while `load` holds anything."""
    load = []

    def measure():
        return Machine("cpu", 2e10 if load else 1e11, 1e10, device="cpu")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(calibration, "measure_cpu", measure)
    monkeypatch.setattr(calibration, "is_busy", lambda _: bool(load))
    return load


def test_a_busy_calibration_is_said_to_be_and_is_not_kept(load):
    load.append("another program")
    report = explain(nn.Linear(512, 512), torch.ones(512, 512))
    assert "Another program" in str(report) and "at most" in str(report)
    assert report.trust.time is None and main(["calibrate", "mine"]) != 0
    load.clear()
    assert find_machine(None).flops == 1e11


def test_half_of_a_cores_time_counts_as_busy(monkeypatch):
    monkeypatch.setattr(calibration, "LOOK_SECONDS", 0.02)
    for share, is_busy in ((0.5, True), (1, False)):
        pace = share * torch.get_num_threads()
        monkeypatch.setattr(time, "process_time", lambda pace=pace: pace * time.perf_counter())
        assert calibration.is_busy("cpu") == is_busy


def test_a_calibration_is_saved_under_a_name_and_never_over_a_file(load, tmp_path):
    assert main(["calibrate", "mine"]) == 0
    saved = find_machine("mine")
    assert (saved.name, saved.flops) == ("mine", 1e11)
    assert saved == find_machine(tmp_path / "mine.json")
    assert main(["calibrate", "mine"]) != 0 and main(["calibrate", "t4"]) != 0


def test_measuring_is_refused_if_the_free_memory_is_too_little(load, monkeypatch):
    here = find_machine("cpu")
    assert 0 < real_run.free_memory(here) <= here.memory_bytes
    monkeypatch.setattr(real_run, "free_memory", lambda _: 1e6)
    with pytest.raises(BookError, match="0.001 GB free"):
        explain(nn.Linear(512, 512), torch.ones(512, 512), measure=True)
