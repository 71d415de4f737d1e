import json
import subprocess
import sys

from book.project import Project
from support import ROOT


def test_explain_needs_no_checkout(tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # restores the path that the command extends
    monkeypatch.delattr(Project, "find")
    (tmp_path / "model.py").write_text(
        "import torch\ndef build(): return torch.nn.Linear(64, 8), torch.randn(4, 64)\n"
    )
    assert "Inference on t4" in run("explain", "model.py:build", "--machine", "t4")
    assert json.loads(run("explain", "model.py:build", "--machine", "t4", "--json"))


def test_a_closed_pipe_is_not_reported():
    command = [sys.executable, "-m", "book", "status"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() == 1
