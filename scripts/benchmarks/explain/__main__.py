"""Measures `explain`, and writes the record that its reports and the book's pages read."""

import argparse
import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import transformers

from benchmarks.explain import cpu_steps, gpu_constants, gpu_errors, inductor, limits
from benchmarks.explain.own_cost import LAYERS
from benchmarks.stopwatch import Cost, run_python
from book.files import write_atomically
from book.predictor.advice.trust import ACCURACY
from book.predictor.hardware.catalogue import CARDS
from book.predictor.pricing.gpu import FACTORS_FILE
from book.project import PACKAGE

CASES = ("gpu", "instrument", "inductor", "cpu", "cost")
NEED_TIMINGS = {"gpu", "instrument"}


def print_table(header: str, rows: Iterable[Sequence[object]]) -> None:
    names = header.split("|")
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in (names, *rows))
    print(head, "|---" * len(names) + "|", *body, "", sep="\n", flush=True)


def laid_out(content: Any, indent: str = "\n") -> str:
    """JSON with one line for each row, so that a change can be read."""
    text = json.dumps(content)
    if isinstance(content, dict) and len(text) > 200:
        items = (f"{json.dumps(k)}: {laid_out(v, indent + ' ')}" for k, v in content.items())
        return "{" + ",".join(f"{indent} {item}" for item in items) + indent + "}"
    return text.replace("}, {", "}," + indent + " {")


def save(path: Path, content: object) -> None:
    write_atomically(path, laid_out(content) + "\n")


def timed(module: str, argument: object) -> tuple[dict[str, float], Cost]:
    """In a process of its own: the seconds that it notes, and the cost of it all."""
    with tempfile.TemporaryDirectory() as name:
        folder, module = Path(name), f"benchmarks.explain.{module}"
        cost = run_python("-m", module, argument, folder=folder, PYTHONPATH=PACKAGE.parent)
        return json.loads((folder / "seconds.json").read_bytes()), cost


def cost_tables() -> None:
    rows: list[list[object]] = []
    for layers in (LAYERS, 10 * LAYERS):
        seconds, cost = timed("own_cost", layers)
        times = [f"{seconds[k]:.1f} s" if k in seconds else "–" for k in ("trace", "report")]
        rows.append([layers, *times, cost])
    print_table("Layers|Time and peak|The whole report|The process, with its imports", rows)
    rows = []
    for case in limits.CASES:
        seconds, cost = timed("limits", case)
        rows.append([case, f"{seconds['refusal']:.1f} s", cost])
    print_table("Past a limit|Refused after|The process, with its imports", rows)


def measure(case: str, args: argparse.Namespace, scratch: Path) -> Any:
    if case == "gpu":
        cases = gpu_errors.cases_in(args.timings, args.traces or scratch)
        record, factors = gpu_errors.record_of(cases)
        print(laid_out(factors))
        if args.save:
            save(FACTORS_FILE, factors)
        return record
    if case == "instrument":
        from benchmarks.explain import small_instrument  # it alone needs snippets/ on the path

        return small_instrument.record_of(args.timings / "gpu-timings")
    if case == "inductor":
        return list(inductor.record_of())
    os.environ["BOOK_CACHE"] = str(scratch)  # so that the constants are measured now
    return cpu_steps.record_of()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.explain", description=__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", choices=CASES, help="default: all that can run")
    add("--timings", type=Path, metavar="DIR", help="holds gpu-timings/ and gpu-steps/")
    add("--traces", type=Path, metavar="DIR", help="keep the published steps' traces here")
    add("--save", action="store_true", help="update the record and the fitted factors")
    add("--constants", action="store_true", help="only derive gpus.json from --timings")
    args = parser.parse_args()
    cases = args.cases or [case for case in CASES if args.timings or case not in NEED_TIMINGS]
    folders = [Path(args.timings or "", name) for name in ("gpu-timings", "gpu-steps")]
    if (args.constants or NEED_TIMINGS & set(cases)) and not all(map(Path.is_dir, folders)):
        parser.error("--timings must name the folder that holds gpu-timings/ and gpu-steps/")
    if args.constants:
        return save(CARDS, gpu_constants.derive(*folders))
    transformers.logging.set_verbosity_error()
    for case in cases:
        if case == "cost":
            cost_tables()
            continue
        with tempfile.TemporaryDirectory() as scratch:
            record = {case: measure(case, args, Path(scratch))}
        print(laid_out(record), flush=True)
        if args.save:
            saved = json.loads(ACCURACY.read_bytes()) | record
            save(ACCURACY, {name: saved[name] for name in CASES if name in saved})


if __name__ == "__main__":
    main()
