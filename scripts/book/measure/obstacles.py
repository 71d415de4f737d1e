"""Tell a machine's limit from a snippet's bug, and notice when the limit may have gone."""

import datetime
import importlib.util
import os
import re
import tempfile
import traceback
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from book.errors import BookError
from book.files import digest
from book.measure.isolation import run_isolated
from book.measure.machine import OPTIONAL_PACKAGES, command_output
from book.measure.skips import SkipReason, needs
from book.project import Project
from book.snippets.index import index_snippets
from book.snippets.snippet import Snippet

# By the message: drivers and libraries raise plain RuntimeErrors, some in another process.
LIMITS = {
    r"shared memory \(shm\)|out of shared memory|</torch_.*No space left": needs(
        "memory", "shm"
    ),
    r"DefaultCPUAllocator|MemoryError: Unable to allocate|^MemoryError": needs("memory", "CPU"),
    r"OutOfMemoryError|(CUDA|MPS).* out of memory|_STATUS_ALLOC_FAILED": needs("memory", "GPU"),
    r"no kernel image is available|_STATUS_ARCH_MISMATCH": needs("kernels"),
    r"CUDA.* busy or unavailable": needs("busy"),
}
SETTLED_BY_THE_HARDWARE = ("device", "capability", "kernels", "mps")
WORTH_ANOTHER_TRY_MIB = 256
VMSTAT = Path("/proc/vmstat")


def limit_behind(error: BaseException, device: str) -> SkipReason | None:
    """The reason to skip, if it was the machine that failed."""
    if isinstance(error, ModuleNotFoundError) and error.name in OPTIONAL_PACKAGES:
        return needs("package", str(error.name))
    message = "".join(traceback.format_exception_only(error))
    for pattern, reason in LIMITS.items():
        if re.search(pattern, message):
            return reason
    is_missing = isinstance(error, NotImplementedError) or re.search(
        r"MPS.*(n't|not) (\w+ )?(support|implement)|not (supported|implemented).*MPS", message
    )
    if device == "mps" and is_missing:
        return needs("mps", str(error).partition(". ")[0])
    return limit_behind(error.__cause__, device) if error.__cause__ else None


def kills_for_memory() -> int:
    """How many processes Linux has killed for want of memory. They leave no exception."""
    counters = VMSTAT.read_text("ascii") if VMSTAT.exists() else ""
    return sum(map(int, re.findall(r"^oom_kill (\d+)", counters, re.MULTILINE)))


def involves_the_compiler(failure: BookError) -> bool:
    return bool(re.search(r"inductor|triton|CppCompileError", str(failure)))


def compile_one_kernel(device: str) -> str | None:
    """Inside a job: why torch.compile fails on the simplest function, if it does."""
    import torch

    os.environ["TORCHINDUCTOR_CACHE_DIR"] = tempfile.mkdtemp(dir=os.getcwd())
    try:
        torch.compile(lambda x: x * 2 + 1)(torch.ones(8, device=device))
    except Exception as error:
        said = re.findall(r"\berror\b[^:\n]*: (.+)", str(error)) or str(error).splitlines()
        # A record is published, so it holds no folder's name.
        return re.sub(r"""(\w:)?[^\s'"]*[/\\].*[/\\]""", "", next(iter(said), repr(error)))[
            :200
        ]
    return None


@dataclass(frozen=True)
class Circumstances:
    """What a skip depended on, beyond the machine's fingerprint. Found without torch."""

    digest: str
    free_gpu_mib: int = 0

    def have_improved_on(self, earlier: "Circumstances") -> bool:
        freed = self.free_gpu_mib - earlier.free_gpu_mib
        return self.digest != earlier.digest or freed > WORTH_ANOTHER_TRY_MIB


@dataclass(frozen=True)
class Obstacles:
    """Each probe runs at most once a build."""

    project: Project
    _compile_faults: dict[str, SkipReason | None] = field(default_factory=dict)  # by device

    def compile_fault(self, device: str) -> SkipReason | None:
        if device not in self._compile_faults:
            try:
                fault = run_isolated("the probe", partial(compile_one_kernel, device), 600)
            except BookError:
                fault = "the compiler crashed"
            self._compile_faults[device] = needs("compiling", fault) if fault else None
        return self._compile_faults[device]

    @cached_property
    def _compiler_state(self) -> object:
        code = index_snippets(self.project)["helpers/device"].excerpt(["compiler_fault"]).code()
        helper: dict[str, Any] = {}
        exec(code, helper)  # the whole helper would import torch
        return helper["compiler_fault"]()

    def circumstances(self, snippet: Snippet, reason: SkipReason) -> Circumstances:
        """A guard is no part of a snippet's hash, so all of its text counts here."""
        facts: list[object] = [file.source for file in snippet.files]
        if reason.code == "package":
            names = ", ".join(reason.arguments).split(", ")
            facts += [importlib.util.find_spec(n.partition(".")[0]) is None for n in names]
        elif reason.code in ("compiler", "headers", "compiling"):
            facts.append(self._compiler_state)
        if reason.code not in (*SETTLED_BY_THE_HARDWARE, "package", "compiler", "headers"):
            facts.append(datetime.date.today().isoformat())  # nothing cheap tells: try daily
        is_crowded = reason.code in ("memory", "busy")
        return Circumstances(digest(facts), free_gpu_mib() if is_crowded else 0)


def free_gpu_mib() -> int:
    listed = command_output("nvidia-smi", "--query-gpu=memory.free", "--format=csv,noheader")
    return sum(map(int, re.findall(r"(\d+) MiB", listed)))
