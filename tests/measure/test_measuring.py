import json
import os
import sys
from pathlib import Path

import pytest
import torch

from book.records.measurer import make_measurer
from small_book import EXPERIMENT, contents
from support import book, python

READS_MNIST = EXPERIMENT.replace(
    "import torch", "import torch\nfrom helpers.images import load_images"
).replace("return COUNT", 'return len(load_images("mnist", "cpu")[0].labels)')


def test_only_what_changed_is_measured_again(small, run):
    small.write_snippet("other/second", EXPERIMENT)
    assert "3 measured, 0 reused" in run("measure")
    assert "0 measured, 3 reused" in run("measure")
    small.edit_snippet("demo/first", '"A line"', '"A label"')
    small.edit_snippet("other/second", "COUNT = 3", "COUNT = 9")
    assert "1 stale" in run("status")
    printed = run("measure")
    assert "other/second: measured" in printed
    assert "1 measured, 2 reused, 0 skipped; 1 claims failed\n  other/second few" in printed
    assert "2 measured" in run("measure", "demo", "--fresh")


def test_another_device_or_thread_count_never_reuses_a_result(small, run, monkeypatch):
    small.write_snippet(
        "demo/cpu_only", EXPERIMENT.replace("COUNT = 3", 'COUNT = 3\nDEVICES = ("cpu",)')
    )
    run("measure", "--device", "cpu")
    measurer, snippet = make_measurer(small.project, "cpu"), small.snippet("demo/first")
    assert measurer.cached(snippet)
    measurer = small.measurer_with("cuda:0", "stand-in")
    assert measurer.cached(snippet) is None
    assert measurer.cached(small.snippet("demo/cpu_only")).machine["device"] == "cpu"
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert make_measurer(small.project, "cpu").cached(snippet) is None


def test_the_sample_is_announced_and_other_data_is_measured_again(
    small, run, monkeypatch, tmp_path
):
    small.write_snippet("demo/first", READS_MNIST)
    monkeypatch.setenv("BOOK_DATA", str(tmp_path / "data"))
    assert "using the sample of mnist" in run("build")
    assert "on the sample of 5000 images" in small.html()
    for path, content in contents(small.root / "snippets/sample/fashion-mnist").items():
        (tmp_path / "data/mnist").mkdir(parents=True, exist_ok=True)
        (tmp_path / "data/mnist" / path.name).write_bytes(content)
    assert "1 measured, 1 reused" in run("measure")
    (tmp_path / "data/mnist" / path.name).write_text("<html>")
    printed = run("build", status=1)
    assert f"{path.name} is a web page" in printed
    assert "Traceback" not in printed


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_missing_device_stops_at_once(small, run):
    assert run("build", "--device", "cuda", status=1).splitlines() == [
        f"error: --device cuda: torch {torch.__version__} sees no CUDA GPU on this machine."
    ]
    assert "unknown device 'gpu'" in run("measure", "--device", "gpu", status=1)


@pytest.mark.skipif(
    torch.cuda.is_available() or os.name == "nt", reason="needs a shell and no GPU"
)
def test_auto_warns_of_a_gpu_that_torch_cannot_see(small, run, monkeypatch):
    small.write("bin/nvidia-smi", "#!/bin/sh\necho GPU 0\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{small.root / 'bin'}{os.pathsep}{os.environ['PATH']}")
    assert "nvidia-smi exists but torch sees no GPU" in run("measure", "demo/hello")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return 1 / 0", ["ZeroDivisionError", "in idea"]),
        ("import time; time.sleep(60)", ["did not finish within 4 s", "in idea"]),
        ("import os; os.kill(os.getpid(), 9)", ["killed by SIGKILL"]),
        ("import os; os.abort()", ["killed by SIGABRT", "in idea"]),
        ("import os; os._exit(0)", ["exited with status 0"]),
        ("return float('nan')", ["finite JSON"]),
    ],
)
def test_a_failure_names_the_snippet_and_loses_nothing(small, run, body, expected):
    small.write("site/.built-by-book", "")
    small.write("site/index.html", "the previous site")
    bad = EXPERIMENT.replace("return COUNT", body).replace("COUNT = 3", "TIME_LIMIT = 4")
    small.write_snippet("demo/last", bad)
    printed = run("build", status=1)
    for text in ["error: demo/last", *expected]:
        assert text in printed
    assert small.html("") == "the previous site"
    assert "0 measured, 2 reused" in run("measure", "demo/first", "demo/hello")


def test_measure_carries_on_and_keeps_the_record_of_what_failed(small, run):
    run("measure", "demo/first", "--save", "mine")
    before = small.record_path("mine").read_bytes()
    small.edit_snippet("demo/first", "return COUNT", "return 1 / 0")
    assert "1 failed: demo/first" in run("measure", "--save", "mine", status=1)
    assert small.record_path("mine").read_bytes() == before
    saved = json.loads(small.record_path("mine", "demo/hello").read_text("utf-8"))
    assert saved["data"] == {"output": "xin chào 42\n"}


def test_snippets_share_no_state_and_start_from_one_seed(small, run):
    probe = "import os, torch\nprint(os.listdir(), torch.get_default_dtype(), torch.rand(1))\n"
    small.write_snippet(
        "state/a", probe + "open('left', 'w')\ntorch.set_default_dtype(torch.float64)\n"
    )
    small.write_snippet("state/b", probe)
    run("measure", "state", "--save", "mine")
    first, second = (
        json.loads(small.record_path("mine", f"state/{n}").read_text()) for n in "ab"
    )
    assert first["data"] == second["data"]
    assert second["data"]["output"].startswith("[] torch.float32")


def test_a_damaged_cache_is_made_again(small, run):
    run("measure")
    for path, content in contents(small.project.cache).items():
        path.write_bytes(content.replace(b"3", b"4")[:-1] + b"}")
    assert "2 measured, 0 reused" in run("build")
    assert "3\u00a0B" in small.html()


def test_measuring_needs_no_mkdocs_and_works_under_spawn(small):
    for package in ("mkdocs", "yaml", "markdown", "bs4", "latex2mathml"):
        small.write(f"absent/{package}.py", "raise ModuleNotFoundError(name=__name__)")
    options = {
        "cwd": small.root,
        "PYTHONPATH": small.root / "absent",
        "BOOK_START_METHOD": "spawn",
    }
    assert "2 measured" in book("measure", "--save", "bare", **options).stdout
    assert "bare: 2 current" in book("status", **options).stdout
    assert "this command needs the package" in book("build", **options).stdout


def test_a_record_names_no_host_user_or_path(small, run):
    run("measure", "--save", "mine")
    text = small.record_path("mine").read_text("utf-8")
    assert set(json.loads(text)["machine"]) >= {
        "cpu",
        "cores",
        "threads",
        "os",
        "python",
        "torch",
    }
    for private in (
        python("-c", "import platform; print(platform.node())").stdout.strip(),
        Path.home(),
        sys.prefix,
    ):
        assert f'"{private}' not in text
