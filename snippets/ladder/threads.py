"""How do NumPy and PyTorch compare on a large product, given the same number of threads?"""

import os
import subprocess
import sys
from functools import partial

import torch
from torch.utils.benchmark import Timer

from helpers.report import Result, Table, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, median, typical

DEVICES = ("cpu",)
SIDE = 512
THREADS = [1, 2]
NUMPY_PRODUCT = f"""
import statistics, timeit, numpy
a, b = numpy.random.rand(2, {SIDE}, {SIDE}).astype("float32")
print(statistics.median(timeit.repeat(lambda: a @ b, number=2, repeat=7)) / 2)
"""


def numpy_seconds(threads: int) -> float:
    """NumPy's BLAS reads its thread count as it loads, so this takes a new process."""
    names = ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
    limited = os.environ | dict.fromkeys(names, str(threads))
    return float(subprocess.check_output([sys.executable, "-c", NUMPY_PRODUCT], env=limited))


def main() -> None:
    a, b = torch.rand(2, SIDE, SIDE)
    for threads in THREADS:
        timer = Timer("a @ b", globals={"a": a, "b": b}, num_threads=threads)
        times = {"NumPy": numpy_seconds(threads), "PyTorch": timer.blocked_autorange().median}
        for name, seconds in times.items():
            print(f"{name:7} with {threads=}: {2 * SIDE**3 / seconds / 1e9:.0f} GFLOP/s")


def measure(device: torch.device) -> Data:
    product = {"torch": partial(torch.matmul, *torch.rand(2, SIDE, SIDE))}
    seconds: dict[str, list[float]] = {}
    for threads in THREADS * 5:  # in turns, so that a busy moment hurts both alike
        readings = time_rivals(product, device, samples=5, threads=threads)["torch"]
        seconds.setdefault(f"torch {threads}", []).append(median(readings))
        seconds.setdefault(f"numpy {threads}", []).append(numpy_seconds(threads))
    return {"side": SIDE, "threads": THREADS, "seconds": seconds}


def rate(data: Data, library: str, threads: int) -> Value:
    readings = data["seconds"][f"{library} {threads}"]
    return typical([2 * data["side"] ** 3 / seconds for seconds in readings], "GFLOP/s", 1e-9)


def summary(data: Data) -> dict[str, Value]:
    return {f"{library}_rate": rate(data, library, 1) for library in ("numpy", "torch")}


def claims(data: Data) -> Claims:
    quick, slow = sorted(median(data["seconds"][name]) for name in ("numpy 1", "torch 1"))
    return {"within_two": slow < 2 * quick}


TEXT = {
    "vi": {
        "caption": "Nhân hai ma trận {0} × {0} trên CPU; hai thư viện dùng cùng số luồng.",
        "threads": "số luồng",
    },
    "en": {
        "caption": "The product of two {0} × {0} matrices on the CPU, with equal threads.",
        "threads": "threads",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    rows = [(n, rate(data, "numpy", n), rate(data, "torch", n)) for n in data["threads"]]
    table = Table([text["threads"], "NumPy", "PyTorch"], rows)
    return Result(text["caption"].format(data["side"]), table)


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
