"""A training script, unchanged: it runs in a process of its own until an update is steady."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.passes.fuse import fused
from book.predictor.trace import Trace
from book.project import PACKAGE

PATIENCE_SECONDS = 120  # for each update
RUNS = 3  # again only when a value that we assumed, or a number that we drew, has stopped it


@dataclass(frozen=True)
class ScriptStep:
    argv: tuple[str, ...]
    patience: float
    traces: list[tuple[Machine, Trace]] = field(default_factory=list, init=False)
    batch_dim = None  # only the script can change its batch

    @property
    def batch(self) -> int | None:
        """The examples that its loader gives for one update."""
        examples = self.traces[0][1].assumed.get("examples") if self.traces else None
        return int(examples) if examples else None

    def trace(self, machine: Machine, batch: int | None = None) -> Trace:
        if batch not in (None, self.batch):
            raise BookError("a script sets its own batch size")
        if not (found := [trace for other, trace in self.traces if other == machine]):
            found = [fused(self.traced(machine))]
            self.traces.append((machine, found[0]))
        return found[0]

    def variants(self, machine: Machine, base: Trace) -> Iterator[Any]:
        return iter(())

    def traced(self, machine: Machine) -> Trace:
        job: dict[str, Any] = {"argv": self.argv, "machine": asdict(machine)}
        job |= {"patience": self.patience, "flipped": [], "low": []}
        errors = []
        for _ in range(RUNS):
            answer = run_child(job)
            if "trace" in answer:
                return Trace.from_json(answer["trace"])
            errors.append(answer["error"])
            if answer.get("check") and answer["check"] not in job["flipped"]:
                job["flipped"].append(answer["check"])
            elif answer.get("low") and not job["low"]:
                job["low"] = answer["low"]
            else:
                break
        raise BookError(errors[0])


def environment(scratch: Path) -> dict[str, str]:
    """What a library would cache goes to the scratch folder: it may be made of fake values."""
    caches = "TMPDIR TEMP HF_DATASETS_CACHE HF_XET_CACHE MPLCONFIGDIR NUMBA_CACHE_DIR WANDB_DIR"
    paths = [os.environ.get("PYTHONPATH"), str(PACKAGE.parent)]
    ours = {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "PYTHONDONTWRITEBYTECODE": "1"}
    ours |= {"WANDB_MODE": "disabled", "MPLBACKEND": "agg", "PYTHONIOENCODING": "utf-8"}
    return os.environ | dict.fromkeys(caches.split(), str(scratch)) | ours


def run_child(job: dict[str, Any]) -> dict[str, Any]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        (scratch / "job.json").write_text(json.dumps(job))
        with (scratch / "errors.txt").open("wb") as errors:
            child = subprocess.Popen(
                [sys.executable, "-u", "-P", "-m", f"{__name__}.child", str(scratch)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env=environment(scratch),
                start_new_session=True,
            )
        try:
            child.wait()
        finally:
            with suppress(OSError, AttributeError):  # and whatever it started
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
        if (scratch / "answer.json").exists():
            return json.loads((scratch / "answer.json").read_bytes())
        printed = (scratch / "errors.txt").read_text("utf-8", "replace")
        return {"error": last_words(job, printed, child.returncode)}


def last_words(job: dict[str, Any], printed: str, status: int) -> str:
    script = job["argv"][0]
    _, timed_out, stack = printed.rpartition("Timeout (")  # as `faulthandler` writes it
    if not timed_out:
        lines = "".join(f"\n  {line}" for line in printed.strip().splitlines()[-4:])
        return f"{script} exited with status {status} before a second update{lines}"
    place = re.search(rf'{re.escape(Path(script).name)}", line (\d+)', stack)
    return (
        f"{script} did not update its weights within {job['patience']:g} s"
        + (f"; it was at line {place[1]}" if place else "")
        + ". If it prepares data first, give it less, or raise --patience"
    )


def script_step(argv: Sequence[str], patience: float | None = None) -> ScriptStep:
    if len(argv) > 1 and re.fullmatch(r"python[\d.]*", Path(argv[0]).name):
        argv = argv[1:]
    if not (argv[0].endswith(".py") and Path(argv[0]).is_file()):
        raise BookError(f"after `--` comes a Python file and its arguments, not '{argv[0]}'")
    if patience is not None and not 0 < patience <= 86_400:
        raise BookError("--patience is in seconds: above 0, and at most 86400")
    return ScriptStep(tuple(argv), patience or PATIENCE_SECONDS)
