"""`book explain -- train.py`: a script as written, and the reader's files as they were."""

import shutil
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from book import explain
from book.errors import BookError
from book.predictor.hardware.catalogue import find_machine
from book.predictor.report import Report
from book.predictor.workloads.script import script_step
from support import python

SCRIPTS = Path(__file__).with_name("scripts")
LOOP = """
w = torch.randn(256, 256, device="cuda", requires_grad=True)
for _ in range(9):
    (torch.ones(8, 256, device="cuda") @ w).sum().backward()
    w.data -= 0.1 * w.grad
"""


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a script in a folder, and checks that nothing there has changed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "best.pt").write_text("a real checkpoint")

    def run(script, *arguments, patience=None):
        if script.endswith(".py"):
            shutil.copy(SCRIPTS / script, "train.py")
        else:
            Path("train.py").write_text("import torch\n" + script)
        before, step = contents(tmp_path), script_step(["train.py", *arguments], patience)
        try:
            return Report(step, find_machine("t4"), step.trace(find_machine("t4")))
        finally:
            assert contents(tmp_path) == before

    return run


def as_a_module(batch, **options):
    model = nn.Sequential(nn.Linear(1024, 4096), nn.ReLU(), nn.Linear(4096, 10))
    labels, x = torch.zeros(batch, dtype=torch.long), torch.ones(batch, 1024)
    loss = partial(F.cross_entropy, target=labels)
    return explain(model, x, loss, torch.optim.AdamW, torch.half, "t4", **options)


def test_a_plain_loop_costs_what_its_step_does_and_its_waits(run):
    report, step = run("plain.py", "--batch", "512"), as_a_module(512, accumulate=2)
    assert report.product_flops == step.product_flops and report.workload.batch == 1024
    assert report.peak_bytes == pytest.approx(step.peak_bytes, rel=0.05)
    assert "foreach_norm" in {op.name for op in report.trace.operations if op.phase == "update"}
    source = Path("train.py").read_text().splitlines()
    lines = {source[int(t.line.partition(":")[2]) - 1].split()[-1]: t for t in report.transfers}
    assert (lines["copy"].kind, lines["copy"].bytes) == ("to_device", 1024 * (4096 + 8))
    assert lines["wait"].calls == 2 and "scaler.step(optimizer)" in lines
    assert all(0 < t.seconds < report.seconds for t in report.transfers)
    assert lines["wait"].line in str(report) and lines["wait"].line in report.to_json()


def test_an_update_holds_every_turn_of_two_optimizers(run):
    report = run("two_optimizers.py")
    assert report.assumed["optimizer"] == "RMSprop + Adam, foreach"
    generator, critic = 64 * 512 + 512 * 784, 784 * 256 + 256
    critics_turn = generator + 2 * (3 * critic - 784 * 256)
    generators_turn = 3 * (generator + critic) - 64 * 512
    assert report.product_flops == 2 * 32 * (3 * critics_turn + generators_turn)


@pytest.mark.skipif(not find_spec("accelerate"), reason="Trainer needs accelerate")
def test_trainer_needs_only_a_configuration(run, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/config.json").write_text('{"model_type": "gpt2", "n_layer": 2}')
    report = run("with_trainer.py")
    weights = 4 * (50257 * 768 + 1024 * 768 + 2 * 7_087_872 + 2 * 768)  # the head is tied
    sizes = {
        role: sum(part.bytes for part in report.alive_at_peak if part.role == role)
        for role in ("weights", "optimizer")
    }
    assert sizes == pytest.approx({"weights": weights, "optimizer": 2 * weights}, rel=0.001)
    expected = {"optimizer": "AdamW, fused", "products": "float16", "examples": "8"}
    assert report.assumed.items() >= expected.items()


@pytest.mark.skipif(not find_spec("lightning"), reason="Lightning is not installed")
def test_lightning(run):
    report, step = run("with_lightning.py"), as_a_module(64)
    assert report.product_flops == step.product_flops
    assert report.peak_bytes == pytest.approx(step.peak_bytes, rel=0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can refuse these writes")
def test_no_way_of_writing_reaches_a_file(run):
    probe = "from book.predictor.workloads.script.landlock import *; print(write_only_in([]))"
    writes = """
import os, shutil, threading
thread = threading.Thread(target=lambda: open("best.pt", "w").write("empty"))
thread.start(), thread.join()
assert open("best.pt").read() == "empty"
shutil.copy("train.py", "copy.py"), os.replace("copy.py", "best.pt"), os.remove("train.py")
"""
    if python("-c", probe).stdout == "True\n":
        writes += 'os.system("echo empty > best.pt; mkdir runs")\n'
    assert run(writes + LOOP).product_flops == 2 * 2 * 8 * 256 * 256


def test_lazy_layers_cost_what_ordinary_ones_do(run):
    script = """
from torch import nn
model = nn.Sequential(nn.LazyLinear(4096), nn.LazyBatchNorm1d(), nn.LazyLinear(10)).cuda()
optimizer = torch.optim.Adam(model.parameters())
while True:
    model(torch.ones(64, 1024).cuda()).sum().backward()
    optimizer.step(), optimizer.zero_grad()
"""
    model = nn.Sequential(nn.Linear(1024, 4096), nn.BatchNorm1d(4096), nn.Linear(4096, 10))
    step = explain(model, torch.ones(64, 1024), torch.sum, torch.optim.Adam, machine="t4")
    report = run(script)
    assert report.product_flops == step.product_flops
    assert report.peak_bytes == pytest.approx(step.peak_bytes, rel=0.01)


DROPPING = """
import random
class Net(torch.nn.ModuleList):
    def forward(self, x):
        for layer in self:
            x = x if SKIPS else layer(x)
        return FINALLY
random.seed(0)
assert 20 < sum(random.random() < 0.5 for _ in range(100)) < 80
model = Net(torch.nn.Linear(64, 64) for _ in range(12)).cuda()
optimizer = torch.optim.SGD(model.parameters())
while True:
    model(torch.ones(8, 64).cuda()).sum().backward()
    optimizer.step()
"""


@pytest.mark.parametrize(
    ("skips", "last", "layers"),
    [
        ("torch.rand([]) < 0.5", "x", 12),
        ("random.random() > 0.5", "x", 12),  # the first draws leave nothing to train
        ("random.random() > 0.5", "self[0](x)", 13),
    ],
)
def test_the_update_that_skips_no_layer_decides(run, skips, last, layers):
    report = run(DROPPING.replace("SKIPS", skips).replace("FINALLY", last))
    assert report.product_flops == 2 * 8 * 64 * 64 * (3 * layers - 1)
    assert report.assumed["draws"] == "train.py:7"


def test_a_loops_heavier_branch_its_frozen_weights_and_what_it_keeps(run):
    script = """
model, kept = torch.nn.Linear(64, 2**16).cuda(), []
model.bias.requires_grad_(False)
optimizer, x = torch.optim.SGD(model.parameters()), torch.ones(512, 64).cuda()
while True:
    loss = (y := model(x)).sum()
    if loss < 1e-3:
        break
    if (y > 0.95).sum() > 0:
        loss = loss + model(x).sum()
    loss.backward(), optimizer.step(), kept.append(y.detach())
open("/no/such/folder/after the loop")
"""
    report, size = run(script), 4 * 512 * 2**16
    assert report.product_flops == 2 * 2 * 2 * 512 * 64 * 2**16
    assert (report.assumed["draws"], report.assumed["frozen"]) == ("train.py:10", "1.5%")
    assert report.verdict == "tight" and report.trace.kept_bytes == size
    updates = 1 + (report.machine.room_bytes - report.peak_bytes) // size
    assert f"in about {updates:.0f} updates" in str(report)


EPOCHS = """
from itertools import chain, pairwise
model = torch.nn.Linear(64, 64).cuda()
optimizer = torch.optim.SGD(model.parameters())
loader = torch.utils.data.DataLoader(torch.ones({examples}, 64), batch_size=8)
for _ in range({epochs}):
    for i, (x, read_ahead) in enumerate(pairwise(chain(loader, [None])), 1):
        model(x.cuda()).sum().backward()
        if i % 4 == 0 or i == len(loader):
            optimizer.step(), optimizer.zero_grad()
"""


@pytest.mark.parametrize(("examples", "epochs"), [(34, 20), (34, 2), (64, 20)])
def test_an_epochs_end_changes_neither_the_update_nor_its_examples(run, examples, epochs):
    report = run(EPOCHS.format(examples=examples, epochs=epochs))
    assert report.product_flops == 2 * 2 * 32 * 64 * 64
    assert (report.assumed["examples"], report.assumed["accumulation"]) == ("32", "4")


def test_memory_that_is_needed_outside_an_update_decides_the_verdict(run):
    script = """
model = torch.nn.Linear(2**16, 2**16, bias=False, device="cuda").half().requires_grad_(False)
"""
    report = run(script + LOOP)
    assert report.peak_bytes == pytest.approx(2 * 2**32, rel=0.01)
    assert report.trace.outside_bytes == (4 + 2) * 2**32 and report.verdict == "no"
    assert "needs 25.8 GB, at train.py:3" in str(report).splitlines()[1]
    assert "train.py:3" in str(report.in_language("vi"))


DECODING = """
cell = torch.nn.Linear(64, 64).cuda()
optimizer = torch.optim.SGD(cell.parameters())
for _ in range(99):
    h = torch.ones(1, 64).cuda()
    {}:
        token = (h := cell(h)).argmax()
        {}: break
    h.sum().backward(), optimizer.step()
"""


@pytest.mark.parametrize("ends", ["if token == 2", "n = token.item()\n        if n == 1"])
def test_an_assumed_token_does_not_end_a_decoders_loop(run, ends):
    report = run(DECODING.format("for k in range(20)", ends))
    assert report.product_flops == 2 * 64 * 64 * (3 * 20 - 1)


@pytest.mark.skipif(not find_spec("bitsandbytes"), reason="bitsandbytes is not installed")
def test_a_script_may_import_bitsandbytes_and_fill_the_hubs_cache(
    run, monkeypatch, tmp_path_factory
):
    monkeypatch.setenv("HF_HUB_CACHE", str(hub := tmp_path_factory.mktemp("hub")))
    as_the_hub_does = """
import os, bitsandbytes
hub = os.environ["HF_HUB_CACHE"]
os.mkdir(f"{hub}/snapshot"), open(f"{hub}/blob", "w").write("{}")
os.symlink("../blob", f"{hub}/snapshot/config.json")
os.symlink(os.path.abspath("best.pt"), f"{hub}/link"), open(f"{hub}/link", "w").write("empty")
"""
    loop = LOOP.replace("w.data -= 0.1 * w.grad", "optimizer.step()")
    loop = loop.replace("for _", "optimizer = bitsandbytes.optim.Adam8bit([w])\nfor _")
    report = run(as_the_hub_does + loop)
    assert report.verdict == "fits" and not report.uncounted
    assert (hub / "snapshot/config.json").read_text() == "{}"


BRANCHING = """
class Net(torch.nn.Linear):
    def forward(self, x):
        y = super().forward(x)
        return super().forward(y) if y.sum() > 0 else y
model = Net(64, 64).cuda()
optimizer = torch.optim.SGD(model.parameters())
while True:
    model(torch.ones(8, 64).cuda()).sum().backward()
    optimizer.step()
"""


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("print(torch.ones(3).cuda())", "ended without updating any weights"),
        ("import time\ntime.sleep(999)", r"within 3 s; it was at line 3"),
        (LOOP.replace('"cuda"', '"cpu"'), "trains on the CPU even where there is a GPU"),
        ("raise SystemExit('no such folder')", "status 1 .*\n  no such folder"),
        ("x = 1\nx.y", r"failed: .*no attribute 'y'\n.*line 3: x.y"),
        (BRANCHING, r"needs the values .*\n.*line 6"),
        (DECODING.format("while True", "if token == 2"), "a loop's length needs the values"),
        (EPOCHS.format(examples=34, epochs=1), "after one whole update"),
        ("torch.optim.LBFGS([torch.ones(3)])", "LBFGS cannot be traced"),
    ],
)
def test_a_script_without_a_steady_update_gets_a_message(run, script, message):
    with pytest.raises(BookError, match=message):
        run(script, patience=3 if "sleep" in script else None)
