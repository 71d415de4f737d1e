"""What does the first call of a compiled function cost, and when has it paid for itself?"""

import inspect
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import torch
from torch.utils.benchmark import Timer

from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median
from shared.compiling import COMPILER, compile_checked, eight_operations
from shared.repayment import break_even, calls_to_repay

FIRST_CALL = """
import time, torch
{function}
torch.set_num_threads(1)
x = torch.randn({size}, device="{device}")
x[0].item()  # waits for the device
start = time.perf_counter()
torch.compile(eight_operations, fullgraph=True, dynamic=True)(x)[0].item()
print(time.perf_counter() - start)
"""


def first_call_seconds(x: torch.Tensor, cache: str) -> float:
    """Compile and call once, in a new process that keeps every cache in the folder `cache`."""
    function = inspect.getsource(eight_operations)
    script = Path(cache, "first_call.py")
    script.write_text(FIRST_CALL.format(function=function, size=len(x), device=x.device))
    # Moving the compiler's cache is not enough: a precompiled header lives under TMPDIR.
    folders = dict.fromkeys(["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "TMPDIR"], cache)
    command = [sys.executable, str(script)]
    child = subprocess.run(command, env=os.environ | folders, capture_output=True)
    if child.returncode:
        raise RuntimeError(child.stderr.decode(errors="replace"))
    return float(child.stdout.split()[-1])


def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    torch.set_num_threads(1)  # as Timer does; a change would compile again
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    x = torch.randn(10**7, device=device)
    start = time.perf_counter()
    compiled = torch.compile(eight_operations, dynamic=True)  # or your own function
    compiled(x)[0].item()  # waits for the device
    first = time.perf_counter() - start
    eager = Timer("f(x)", globals={"f": eight_operations, "x": x}).blocked_autorange().median
    later = Timer("f(x)", globals={"f": compiled, "x": x}).blocked_autorange().median
    print(f"first call {first:.1f} s, then {later * 1e3:.2f} ms; eager {eager * 1e3:.2f} ms")
    print(f"repaid after {break_even(first, eager, later):.0f} calls")


def measure(device: torch.device) -> Data:
    x = torch.randn(10**7, device=device)
    compiled, _ = compile_checked(eight_operations, x)
    rivals = {"eager": partial(eight_operations, x), "compiled": partial(compiled, x)}
    readings = time_rivals(rivals, device, samples=5)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        cold = first_call_seconds(x, cache)
        warm = first_call_seconds(x, cache)
    return {"device": device.type, "size": len(x), "cold": cold, "warm": warm, **readings}


def summary(data: Data) -> dict[str, Value]:
    return {
        "cold": Value(data["cold"], "s", digits=2),
        "warm": Value(data["warm"], "s", digits=2),
        "eager_call": duration(data["eager"]),
        "compiled_call": duration(data["compiled"]),
        "break_even": calls_to_repay(data, "cold"),
        "warm_break_even": calls_to_repay(data, "warm"),
    }


def claims(data: Data) -> Claims:
    cpu = data["device"] == "cpu"  # a GPU's kernels do not go through the C++ compiler
    return {
        "first_call_is_slow": data["cold"] > 24 * median(data["eager"]),
        "cache_helps": data["cold"] > 1.5 * data["warm"] if cpu else None,
        "pays_off": median(data["compiled"]) < median(data["eager"]) / 2,
    }


TEXT = {
    "vi": {
        "caption": "Tám phép toán trên mười triệu số. Mỗi lần gọi đầu tiên chỉ được đo một "
        "lần, trong một tiến trình mới.",
        "header": "lần gọi|thời gian|hoà vốn sau (lần gọi)",
        "cold": "lần đầu, chưa có bộ nhớ đệm",
        "warm": "lần đầu, có sẵn bộ nhớ đệm",
        "compiled_call": "các lần sau, đã biên dịch",
        "eager_call": "chạy tức thời",
    },
    "en": {
        "caption": "Eight operations on ten million numbers. Each first call is timed once, "
        "in a new process.",
        "header": "call|time|repaid after (calls)",
        "cold": "first, cold cache",
        "warm": "first, warm cache",
        "compiled_call": "later, compiled",
        "eager_call": "eager",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    repaid = {"cold": values["break_even"], "warm": values["warm_break_even"]}
    names = ["cold", "warm", "compiled_call", "eager_call"]
    rows = [(text[name], values[name], repaid.get(name)) for name in names]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
