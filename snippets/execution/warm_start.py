"""Why does the first call take seconds, even when its kernel is already on disk?"""

import inspect
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import torch

from helpers.device import require_compiler
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.compiling import COMPILER, eight_operations

DEVICES = ("cpu", "cuda")


def start_up_seconds(function: Callable, device: str) -> dict[str, float]:
    """Only a new process has all three still to pay."""
    x = torch.randn(10**6, device=device)
    start = time.perf_counter()
    import_module("torch._inductor.compile_fx")
    seconds = {"imports": time.perf_counter() - start}
    for call in ("first", "again"):
        torch.compiler.reset()  # forgets the function, but not the set-up
        start = time.perf_counter()
        # A precompiled header would only slow the run that fills the cache.
        options: dict = {"cpp_cache_precompile_headers": False}
        torch.compile(function, options=options)(x)[0].item()
        seconds[call] = time.perf_counter() - start
    return seconds


def main() -> None:
    if not shutil.which(COMPILER):
        print("This needs a C++ compiler.")
        return
    device = "cuda" if torch.cuda.is_available() else "cpu"
    seconds = start_up_seconds(lambda x: torch.relu(2 * x + 1), device)  # your function here
    for part, spent in seconds.items():  # run it twice: the first run fills the cache
        print(f"{part:8}{spent:6.2f} s")


def measure(device: torch.device) -> Data:
    require_compiler(device)
    start_up_seconds(eight_operations, str(device))  # fills the cache
    lines = [
        "import json, time, torch",
        "from collections.abc import Callable",
        "from importlib import import_module",
        f"torch.set_num_threads({torch.get_num_threads()})",  # part of the cache's key
        inspect.getsource(eight_operations),
        inspect.getsource(start_up_seconds),
        f"print(json.dumps(start_up_seconds(eight_operations, '{device}')))",
    ]
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "start_up.py")
        script.write_text("\n".join(lines))
        printed = subprocess.check_output([sys.executable, script])
    return {"device": device.type, **json.loads(printed.splitlines()[-1])}


def summary(data: Data) -> dict[str, Value]:
    return {
        "imports": Value(data["imports"], "s", digits=2),
        "setup": Value(data["first"] - data["again"], "s", digits=2),
        "function": Value(data["again"], "s", digits=2),
    }


def claims(data: Data) -> Claims:
    return {"mostly_fixed": data["again"] < (data["imports"] + data["first"]) / 10}


TEXT = {
    "vi": {
        "caption": "Lần gọi đầu tiên khi có sẵn bộ nhớ đệm biên dịch, đo một lần trong "
        "một tiến trình mới.",
        "header": "khoản|thời gian",
        "imports": "import trình biên dịch",
        "setup": "khởi tạo, mỗi tiến trình một lần",
        "function": "phân tích hàm, rồi lấy kernel từ đĩa",
    },
    "en": {
        "caption": "A first call with a warm cache, timed once in a new process.",
        "header": "part|time",
        "imports": "importing the compiler",
        "setup": "setting it up, once a process",
        "function": "reading the function, fetching its kernel",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [(text[part], value) for part, value in summary(data).items()]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
