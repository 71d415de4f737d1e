"""How fast is one matrix product on each rung of the ladder, on a CPU?"""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch.utils.benchmark import Timer

from helpers.plots import chart, legend_above, logarithmic, plot_samples
from helpers.report import Result, report
from helpers.timing import time_rivals
from helpers.values import Claims, Data, Value, duration, median, ratio, typical

DEVICES = ("cpu",)
SIDES = [2, 4, 8, 16, 32, 64, 128, 256]
PYTHON_LIMIT = 64  # the largest side that the loops are asked to do
THREADED_ABOVE = 64  # on larger sides, NumPy's BLAS would take every core

Matrix = list[list[float]]


def python_matmul(a: Matrix, b: Matrix) -> Matrix:
    product = [[0.0] * len(b[0]) for _ in a]
    for i in range(len(a)):
        for j in range(len(b[0])):
            for k in range(len(b)):
                product[i][j] += a[i][k] * b[k][j]
    return product


def main() -> None:
    for n in [n for n in SIDES if n <= PYTHON_LIMIT]:
        a, b = torch.rand(2, n, n)
        rungs = {
            "Python": partial(python_matmul, a.tolist(), b.tolist()),
            "NumPy": partial(np.matmul, a.numpy(), b.numpy()),
            "PyTorch": partial(torch.matmul, a, b),
        }
        for name, product in rungs.items():
            timer = Timer("product()", globals={"product": product})
            seconds = timer.blocked_autorange(min_run_time=0.05).median
            print(f"side {n:2}, {name:7}: {2 * n**3 / seconds / 1e9:7.3f} GFLOP/s")


def on_one_thread(program: str) -> str:
    """What it prints. NumPy's BLAS reads its thread count as it loads: hence a new process."""
    names = ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
    limited = os.environ | dict.fromkeys(names, "1")
    return subprocess.check_output([sys.executable, "-c", program], env=limited, text=True)


def numpy_seconds(n: int) -> list[float]:
    printed = on_one_thread(
        f"import numpy, timeit; a, b = numpy.random.rand(2, {n}, {n}).astype('float32');"
        "print(*timeit.repeat(lambda: a @ b, number=8, repeat=10)[1:])"  # the first warms up
    )
    return [float(seconds) / 8 for seconds in printed.split()]


def measure(device: torch.device) -> Data:
    rivals: dict[str, Callable[[], object]] = {}
    for n in SIDES:
        a, b = torch.rand(n, n), torch.rand(n, n)
        rungs: dict[str, Callable[[], object]] = {"torch": partial(torch.matmul, a, b)}
        if n <= THREADED_ABOVE:
            rungs["numpy"] = partial(np.matmul, a.numpy(), b.numpy())
        if n <= PYTHON_LIMIT:
            rungs["python"] = partial(python_matmul, a.tolist(), b.tolist())
        exact = a.numpy().astype(np.float64) @ b.numpy().astype(np.float64)
        for rung, product in rungs.items():
            np.testing.assert_allclose(np.asarray(product()), exact, rtol=1e-4)
            rivals[f"{rung} {n}"] = product
    seconds = time_rivals(rivals, device, sample_seconds=0.002)
    seconds |= {f"numpy {n}": numpy_seconds(n) for n in SIDES if n > THREADED_ABOVE}
    compared = max(n for n in SIDES if n <= PYTHON_LIMIT)
    return {
        "sides": sorted(SIDES),
        "compared": compared,
        "seconds": seconds,
        "numpy_threads": 1,
    }


def gigaflops(data: Data, rung: str, n: int) -> list[float]:
    """Each of the n * n results takes n multiplications and n additions."""
    return [2 * n**3 / seconds / 1e9 for seconds in data["seconds"][f"{rung} {n}"]]


def sides_on_one_thread(data: Data, rung: str) -> list[int]:
    sides = [n for n in data["sides"] if f"{rung} {n}" in data["seconds"]]
    is_held = rung != "numpy" or data.get("numpy_threads") == 1
    return [n for n in sides if is_held or n <= THREADED_ABOVE]


def summary(data: Data) -> dict[str, Value]:
    n, seconds = data["compared"], data["seconds"]
    smallest, largest = data["sides"][0], data["sides"][-1]
    return {
        "side": Value(n),
        "python_rate": typical(gigaflops(data, "python", n), "GFLOP/s"),
        "numpy_rate": typical(gigaflops(data, "numpy", n), "GFLOP/s"),
        "torch_rate": typical(gigaflops(data, "torch", n), "GFLOP/s"),
        "numpy_speedup": ratio(seconds[f"python {n}"], seconds[f"numpy {n}"]),
        "torch_speedup": ratio(seconds[f"python {n}"], seconds[f"torch {n}"]),
        "tiny_python": duration(seconds[f"python {smallest}"]),
        "tiny_torch": duration(seconds[f"torch {smallest}"]),
        "tiny_rate": typical(gigaflops(data, "torch", smallest), "GFLOP/s"),
        "large_rate": typical(gigaflops(data, "torch", largest), "GFLOP/s"),
    }


def claims(data: Data) -> Claims:
    def rate(rung: str, n: int) -> float:
        return median(gigaflops(data, rung, n))

    n, smallest, largest = data["compared"], data["sides"][0], data["sides"][-1]
    shared = [side for side in sides_on_one_thread(data, "numpy") if side >= n]
    leads = [rate("numpy", side) / rate("torch", side) for side in shared]
    return {
        "libraries_win": min(rate("numpy", n), rate("torch", n)) > 100 * rate("python", n),
        "same_league": all(1 / 3 < lead < 3 for lead in leads),
        "tiny_gains_little": rate("torch", smallest) < 3 * rate("python", smallest),
        "size_matters": rate("torch", largest) > 100 * rate("torch", smallest),
    }


TEXT = {
    "vi": {
        "caption": "Nhân hai ma trận n × n trên một luồng CPU.",
        "alt": "Tốc độ tính toán của Python thuần, NumPy và PyTorch theo kích thước ma trận.",
        "side": "cỡ ma trận n",
        "python": "Python thuần",
    },
    "en": {
        "caption": "The product of two n × n matrices on one thread of the CPU.",
        "alt": "Arithmetic rate against matrix side for pure Python, NumPy and PyTorch.",
        "side": "matrix side n",
        "python": "pure Python",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, axes = chart(text["alt"])
    for rung, label in {"torch": "PyTorch", "numpy": "NumPy", "python": text["python"]}.items():
        sides = sides_on_one_thread(data, rung)
        plot_samples(axes, sides, [gigaflops(data, rung, n) for n in sides], label=label)
    logarithmic(axes)
    axes.set(xlabel=text["side"], ylabel="GFLOP/s")
    axes.set_xticks(data["sides"], map(str, data["sides"]))
    legend_above(figure, 3)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
