"""Odd paths and locales, broken compilers, small GPUs, and builds that are stopped."""

import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import torch

from book.errors import BookError
from book.measure import machine, obstacles
from book.measure.execute import Run
from book.measure.obstacles import limit_behind
from book.measure.skips import REASONS, needs
from book.project import Project
from book.records import measurer
from helpers.device import Needs, compiler_fault
from helpers.report import NEEDS_IN_VIETNAMESE, measure_where_possible
from small_book import EXPERIMENT
from support import ROOT, book, python, start

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="needs a shell, signals and g++"
)
needs_compiler = pytest.mark.skipif(bool(compiler_fault()), reason="needs a C++ compiler")


def experiment(body, imports=""):
    source = EXPERIMENT.replace("import torch", f"import torch\n{imports}")
    return source.replace("return COUNT", f"{body}\n    return COUNT")


COMPILES = experiment(
    "compile_checked(eight_operations, torch.ones(8))",
    "from shared.compiling import compile_checked, eight_operations",
)
GUARDED = experiment(
    'require_compiler(torch.device("cpu"))', "from helpers.device import require_compiler"
)
LOADS = experiment(
    "assert len(list(torch.utils.data.DataLoader(range(4), num_workers=1))) == 4"
)


@pytest.fixture
def compiling(small):
    small.write_snippet("demo/compiles", COMPILES)
    small.write(
        "snippets/shared/compiling.py", (ROOT / "snippets/shared/compiling.py").read_text()
    )
    return small


@pytest.fixture
def program(small, monkeypatch):
    """Put a shell script on the PATH."""
    monkeypatch.setenv("PATH", f"{small.root / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CXX", raising=False)
    return lambda name, body: small.write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)


@needs_compiler
def test_compiling_and_workers_survive_spaces_accents_long_paths_and_an_ascii_locale(compiling):
    compiling.write_snippet("demo/loads", LOADS)
    temporary = compiling.root / ("thư mục tạm " + "x" * 110)
    temporary.mkdir()
    packages = compiling.root / "các gói"
    packages.mkdir()
    (packages / "torch").symlink_to(Path(torch.__file__).parent)
    done = book(
        "measure",
        "demo/compiles",
        "demo/loads",
        cwd=compiling.root,
        PYTHONPATH=os.pathsep.join([str(packages), str(ROOT / "scripts")]),
        TMPDIR=temporary,
        LOGNAME="Nguyễn Văn",
        LC_ALL="C",
        PYTHONUTF8=0,
        PYTHONCOERCECLOCALE=0,
    )
    assert "2 measured, 0 reused, 0 skipped" in done.stdout, done.stdout


@needs_compiler
def test_missing_headers_are_a_skip_that_is_retried_once_they_are_there(small, run, program):
    small.write_snippet("demo/first", GUARDED)
    program("g++", "echo 'fatal error: Python.h: No such file or directory' >&2; exit 1")
    assert "skipped (needs Python's header files (python3-dev" in run("measure", "demo/first")
    idle = (
        "import sys, book.cli, book.records.measurer as m; m.run_isolated = None\n"
        "assert book.cli.main(['measure', 'demo/first']) == 0 and 'torch' not in sys.modules"
    )
    assert (done := python("-c", idle, cwd=small.root)).returncode == 0, done.stdout
    program("g++", "exit 0")
    assert "1 measured" in run("measure", "demo/first")


@needs_compiler
def test_a_compiler_that_fails_only_on_real_kernels_is_a_skip_with_its_own_words(
    compiling, run, program, monkeypatch
):
    program(
        "g++",
        f'case "$*" in *probe.cpp*|--version|-v) exec {shutil.which("g++")} "$@";; esac\n'
        "echo '/home/an b/k.cpp:1:1: fatal error: /home/an b/omp.h: not found'; exit 1",
    )
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(compiling.root.parent / "kernels"))
    printed = run("measure", "demo/compiles")
    assert "skipped (needs a compiler that works: omp.h: not found)" in printed


def test_a_bug_in_an_experiment_that_compiles_is_still_a_failure(small, run, monkeypatch):
    small.write_snippet("demo/first", experiment("raise ValueError('inductor')"))
    monkeypatch.setattr("book.measure.obstacles.Obstacles.compile_fault", lambda *_: None)
    assert "1 failed" in run("measure", "demo/first", status=1)


@pytest.mark.parametrize(
    ("error", "device", "reason"),
    [
        (torch.OutOfMemoryError("Tried to allocate 5 GiB"), "cuda", needs("memory", "GPU")),
        (RuntimeError("CUDA error: out of memory"), "cuda", needs("memory", "GPU")),
        (
            RuntimeError("CUBLAS_STATUS_ALLOC_FAILED when calling"),
            "cuda",
            needs("memory", "GPU"),
        ),
        (RuntimeError("MPS backend out of memory"), "mps", needs("memory", "GPU")),
        (RuntimeError("DefaultCPUAllocator: can't allocate"), "cpu", needs("memory", "CPU")),
        (RuntimeError("CUDA error: no kernel image is available"), "cuda", needs("kernels")),
        (TypeError("MPS doesn't support f64"), "mps", needs("mps", "MPS doesn't support f64")),
        (ModuleNotFoundError(name="tensorflow"), "cpu", needs("package", "tensorflow")),
        (ModuleNotFoundError(name="tensorfolw"), "cpu", None),
        (NotImplementedError("mine"), "cpu", None),
        (RuntimeError("CUDA error: device-side assert triggered"), "cuda", None),
    ],
)
def test_a_machines_limit_is_told_from_a_bug(error, device, reason):
    assert limit_behind(error, device) == reason


def test_snippets_and_the_build_give_a_reason_in_the_same_words():
    for code, english in Needs.SENTENCES.items():
        assert (NEEDS_IN_VIETNAMESE[code], english) == REASONS[code]


def test_a_full_gpu_is_a_skip_that_is_retried_once_memory_is_free(small, run, program):
    busy = small.write("busy", "")
    body = f"if os.path.exists({str(busy)!r}): raise torch.OutOfMemoryError('full')"
    small.write_snippet("demo/first", experiment(body, "import os"))
    program("nvidia-smi", '[ "$1" = -L ] || echo 900 MiB')
    assert "skipped (needs more free GPU memory)" in run("measure", "--device", "cpu")
    busy.unlink()
    assert "0 measured, 1 reused, 1 skipped" in run("measure", "--device", "cpu")
    program("nvidia-smi", '[ "$1" = -L ] || echo 15000 MiB')
    assert "1 measured, 1 reused, 0 skipped" in run("measure", "--device", "cpu")


def test_a_snippet_that_the_kernel_kills_for_memory_is_a_skip(small, run, monkeypatch):
    counters = small.write("vmstat", "pgfault 7\noom_kill 2\n")
    monkeypatch.setattr(obstacles, "VMSTAT", counters)
    count = f"print('oom_kill 3', file=open({str(counters)!r}, 'w'), flush=True)"
    small.write_snippet(
        "demo/first", experiment(f"{count}; os.kill(os.getpid(), 9)", "import os")
    )
    assert "skipped (needs more free CPU memory)" in run("measure")
    # The count stands still this time, so something else has killed it.
    assert "killed by SIGKILL" in run("measure", "--fresh", status=1)


def test_removing_a_guard_retries_the_skip(small, run):
    guard = 'require_packages("no_such_package")'
    small.write_snippet(
        "demo/first", experiment(guard, "from helpers.device import require_packages")
    )
    assert "1 skipped" in run("measure", "demo/first")
    small.edit_snippet("demo/first", guard, "pass")
    assert "1 measured" in run("measure", "demo/first")


def test_what_mps_cannot_compile_runs_on_the_cpu(small, monkeypatch):
    def measure(device):
        if device.type == "mps":
            raise Needs("device", "CPU", "CUDA")
        return {"on": device.type}

    assert measure_where_possible(torch.device("mps"), measure) == {"on": "cpu"}

    def run_isolated(_label, job, *_):
        device = job.args[-1]
        return Run(device, skipped=needs("device", "CPU", "CUDA") if device == "mps" else None)

    mac = small.measurer_with("mps", "M3 GPU")
    monkeypatch.setattr(measurer, "run_isolated", run_isolated)
    record = mac.measure(small.snippet("demo/first"))
    assert (record.skipped, record.machine["device"]) == (None, "cpu")


@pytest.fixture
def gpu(monkeypatch):
    """A stand-in that torch sees."""
    helper = SimpleNamespace(best_device=lambda: torch.device("cuda"))
    monkeypatch.setattr(machine, "import_snippet", lambda *_: helper)
    for name, answer in {
        "is_available": True,
        "device_count": 1,
        "get_device_name": "GTX 970",
        "get_device_properties": SimpleNamespace(total_memory=4 * 10**9),
    }.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.zeros(1))


@pytest.mark.parametrize(
    ("said", "warning", "may_pass"),
    [
        ("CUDA error: no kernel image is available\nAdvice", "no kernels for this GPU", False),
        ("CUDA error: out of memory", "cannot be used now (CUDA error: out of memory)", True),
    ],
)
def test_a_gpu_that_torch_cannot_use_gives_way_to_the_cpu(
    gpu, monkeypatch, said, warning, may_pass
):
    def fail(*_, **__):
        raise RuntimeError(said)

    monkeypatch.setattr(torch, "ones", fail)
    found = machine.ask_torch(Project(ROOT), "auto")
    assert (found["device"], found["may_pass"]) == ("cpu", may_pass)
    assert warning in found["warning"]
    with pytest.raises(BookError):
        machine.ask_torch(Project(ROOT), "cuda")


def test_a_torch_without_cuda_is_told_where_to_get_one(gpu, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    assert "has no CUDA: install a build" in machine.ask_torch(Project(ROOT), "auto")["warning"]


def test_tf32_is_read_after_the_newer_setting(gpu):
    facts = machine.cuda_facts(0)
    assert (facts["tf32_matmul"], facts["tf32_cudnn"]) == (False, True)
    before = torch.backends.cuda.matmul.fp32_precision
    torch.backends.cuda.matmul.fp32_precision = "tf32"
    try:
        assert machine.cuda_facts(0)["tf32_matmul"]
    finally:
        torch.backends.cuda.matmul.fp32_precision = before


@pytest.mark.parametrize("blocked", ["machines", "records", "drawings", "measuring.lock/x"])
def test_a_cache_that_cannot_be_written_gives_one_line(small, run, blocked):
    path = small.project.cache / blocked  # a file in a folder's place stops even root
    path.parent.mkdir(parents=True)
    path.touch()
    printed = run("measure", "demo/first", status=1)
    assert "set BOOK_CACHE to a folder" in printed and "Traceback" not in printed


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_build_takes_its_snippets_along_and_a_fresh_one_resumes(
    small, run, tmp_path, name
):
    note, number = tmp_path / "note", getattr(signal, name)
    small.write_snippet(
        "demo/gate",
        f"import os, subprocess\nif os.path.exists(note := {str(note)!r}):\n"
        "    worker = subprocess.Popen(['sleep', '300'])\n"
        "    print([os.getpid(), worker.pid], file=open(note, 'w'), flush=True)\n"
        "    worker.wait()\n",
    )
    run("measure")
    note.touch()
    # A shell ignores Ctrl-C in its background jobs, and Python inherits that.
    main = "import signal, sys, book.cli; signal.signal(2, signal.default_int_handler)"
    main += "; sys.exit(book.cli.main())"
    with start("-c", main, "measure", "--fresh", cwd=small.root) as process:
        while not note.read_text():
            assert process.poll() is None
            time.sleep(0.1)
        started = [psutil.Process(pid) for pid in json.loads(note.read_text())]
        folder = Path(started[0].cwd())
        process.send_signal(number)
        printed = process.communicate(timeout=60)[0]
    deadline = time.monotonic() + 30
    while not all(map(has_ended, started)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert all(map(has_ended, started)) and not folder.exists()
    if name != "SIGKILL":
        assert process.returncode == 128 + number
        assert "run it again without --fresh to resume" in printed
    note.unlink()
    assert "2 measured, 1 reused" in run("measure")
