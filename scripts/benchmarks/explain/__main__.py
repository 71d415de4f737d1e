"""Prints the tables of the manual's page on `explain`."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import torch
import transformers

from benchmarks.explain import cpu_steps, gpu_constants, gpu_steps, h100_records
from benchmarks.explain.own_cost import LAYERS
from benchmarks.stopwatch import run_python
from book.predictor.advice.trust import ACCURACY
from book.predictor.hardware.calibration import this_machine
from book.predictor.hardware.catalogue import GPUS
from book.predictor.render.units import duration, size
from book.project import PACKAGE

CASES = ("gpu", "h100", "cpu", "cost")


def print_table(header: str, rows: Iterable[Sequence[object]]) -> None:
    names = header.split("|")
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in (names, *rows))
    print(head, "|---" * len(names) + "|", *body, "", sep="\n", flush=True)


def signed(error: float | None) -> str:
    return "✗" if error is None else f"{error:+.1%}".replace("-0.0", "+0.0").replace("-", "−")


def average(errors: Iterable[float | None]) -> str:
    return f"{mean(abs(error) for error in errors if error is not None):.1%}"


def summarised(errors: list[float]) -> dict[str, float]:
    sizes = [abs(error) for error in errors]
    return {"mean": round(mean(sizes), 4), "worst": round(max(sizes), 4), "cases": len(sizes)}


def save(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def gpu_tables(folder: Path, accuracy: dict[str, Any]) -> None:
    def rates(gpu: Any) -> list[str]:
        flops = gpu.flops, gpu.batched_flops, gpu.tf32_flops, gpu.half_flops
        sizes = gpu.bandwidth, gpu.row_bandwidth
        return [f"{rate / 1e12:.3g}" if rate else "–" for rate in flops] + [
            *(f"{rate / 1e9:.0f}" for rate in sizes),
            f"{gpu.ramp_seconds * 1e6:.0f}",
            f"{gpu.memory_bytes / 1e9:.1f}",
        ]

    header = "GPU|FP32|Batched|TF32|16-bit|Stream|Rows|Ramp|Memory"
    print_table(header, ([f"`{name}`", *rates(gpu)] for name, gpu in GPUS.items()))
    passes = list(gpu_steps.published_passes(folder))
    groups = {f"`{name}`": [p for p in passes if p.gpu == name] for name in GPUS}
    groups |= {p.model: [q for q in passes if q.model == p.model] for p in passes}
    rows = []
    for name, group in (groups | {"**all**": passes}).items():
        ours = [p.error for p in group]
        rivals = [p.neusight_error for p in group], [p.roofline_error for p in group]
        worst = signed(max(ours, key=abs))
        rows.append([name, len(group), average(ours), worst, *map(average, rivals)])
        if name.strip("`") in GPUS:
            accuracy["time"][f"{group[0].gpu} float32"] = summarised(ours)
    print_table("GPU or model|Timings|`explain`|Its worst|NeuSight|Data-sheet roofline", rows)


def h100_table() -> None:
    times = [*h100_records.products(), *h100_records.small_steps()]
    rows = [
        [what, unit(measured), unit(predicted), signed(predicted / measured - 1)]
        for found, unit in ((times, duration), (list(h100_records.memory_waves()), size))
        for what, measured, predicted in found
    ]
    print_table("On the H100|Measured|Predicted|Error", rows)


def cpu_table(accuracy: dict[str, Any]) -> None:
    start = time.perf_counter()
    this_machine("cpu")
    seconds, threads = time.perf_counter() - start, torch.get_num_threads()
    print(f"Measuring the constants took {seconds:.1f} s, with {threads} thread(s).\n")
    runs = list(cpu_steps.cpu_runs())
    rows = [
        [
            *(r.name, "training" if r.training else "inference"),
            *(duration(r.seconds), signed(r.time_error), size(r.peak_bytes)),
            *map(signed, (r.memory_error, r.tracker_error, r.torchinfo_error)),
        ]
        for r in runs
    ]
    times, peaks = [r.time_error for r in runs], [r.memory_error for r in runs]
    rivals = [r.tracker_error for r in runs], [r.torchinfo_error for r in runs]
    rows.append(["**mean**", "", "", average(times), "", average(peaks), *map(average, rivals)])
    print_table("Network|Step|Time|`explain`|Peak|`explain`|`MemTracker`|`torchinfo`", rows)
    accuracy["time"]["cpu float32"] = summarised(times)
    accuracy["memory"]["cpu float32"] = summarised(peaks)


def cost_table() -> None:
    rows = []
    for layers in (LAYERS, 10 * LAYERS):
        with tempfile.TemporaryDirectory() as name:
            folder, module = Path(name), "benchmarks.explain.own_cost"
            cost = run_python("-m", module, layers, folder=folder, PYTHONPATH=PACKAGE.parent)
            seconds = json.loads((folder / "seconds.json").read_bytes())
        times = [f"{seconds[k]:.1f} s" if k in seconds else "–" for k in ("trace", "report")]
        rows.append([layers, *times, cost])
    print_table("Layers|The four numbers|The whole report|The process, with its imports", rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.explain", description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--timings", type=Path, metavar="DIR", help="the published GPU timings")
    parser.add_argument("--save", action="store_true", help="update what the reports quote")
    parser.add_argument(
        "--constants", action="store_true", help="only derive gpus.json from --timings"
    )
    args = parser.parse_args()
    if (args.timings or args.constants) and not Path(
        args.timings or "", "kernels.csv"
    ).is_file():
        parser.error("--timings must name the folder that holds kernels.csv and steps.csv")
    if args.constants:
        return save(ACCURACY.with_name("gpus.json"), gpu_constants.derive(args.timings))
    transformers.logging.set_verbosity_error()
    accuracy = json.loads(ACCURACY.read_bytes())
    if "gpu" in args.cases and args.timings:
        gpu_tables(args.timings, accuracy)
    elif "gpu" in args.cases:
        print("The published GPU timings are left out: name their folder with --timings.\n")
    if "h100" in args.cases:
        h100_table()
    if "cpu" in args.cases:
        with tempfile.TemporaryDirectory() as empty:
            os.environ["BOOK_CACHE"] = empty  # so that the constants are measured now
            cpu_table(accuracy)
    if "cost" in args.cases:
        cost_table()
    if args.save:
        save(ACCURACY, accuracy)


if __name__ == "__main__":
    main()
