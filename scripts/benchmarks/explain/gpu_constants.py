"""Each GPU's constants, from timings of single operations. No whole step is read here."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.explain.cards import CARD_OF, RELATIVES, SHEETS, USERS, read_rows
from book.predictor.hardware.machine import DATA_SHEET
from book.project import Project

Finding = tuple[str, str, float]  # a card, a constant and its value
Kernels = dict[str, list[list[float]]]
STREAMING = {"add": 3, "mul": 3, "addu": 2, "mulu": 2, "relu": 2}  # and the tensors of each
BY_ROWS = {"softmax": 2, "ln": 2}
RAMPS = [step * 5e-6 for step in range(41)]
THREADS = {7.5: 1024, 8.6: 1536, 8.9: 1536, 12.0: 1536}  # of a multiprocessor, if not 2048
# The memory that no tensor can have. A T4 gives out at most 15.47 of its 16.11 GB, and an A100
# 84.42 of its 85.90 (optimum-benchmark's largest reserve). Other cards are put on that line.
CONTEXTS = ([16.11e9, 85.90e9], [0.64e9, 1.48e9])


def h100_record(snippet: str) -> Any:
    path = Project.find().records / "h100" / f"{snippet}.json"
    return json.loads(path.read_bytes())["data"]


def bandwidth(kernels: Kernels, tensors: dict[str, int]) -> float:
    return median(
        4 * count * b * m / seconds
        for name, count in tensors.items()
        for b, m, _, _, seconds in kernels[name]
    )


def timer_latency(kernels: Kernels) -> float:
    """What timing a kernel alone adds, and a step does not pay: the time for no elements."""
    if not kernels["addu"]:
        return min(row[-1] for row in kernels["bmm"])
    b, m, _, _, seconds = np.array(kernels["addu"] + kernels["mulu"] + kernels["relu"]).T
    return float(np.polyfit(b * m, seconds, 1, w=1 / seconds)[1])


def fit_products(
    rows: list[list[float]], stream: float, latency: float, ramps: list[float]
) -> tuple[float, float]:
    """The rate and the ramp with which `pricing`'s formula is nearest to the measurements."""
    b, m, n, k, seconds = np.array(rows).T
    flops, memory = 2 * b * m * n * k, 4 * b * (m * k + k * n + m * n) / stream

    def error(candidate: tuple[float, float]) -> float:
        steady = flops / candidate[0]
        busy = np.maximum(steady + np.minimum(steady, candidate[1]), memory)
        return float(np.abs((busy + latency) / seconds - 1).mean())

    rates = np.median(flops / seconds) * np.linspace(0.8, 2, 121)
    return min(product(rates, ramps), key=error)


def from_the_book() -> Iterator[Finding]:
    copy = h100_record("execution/roofline")["operations"]["copy"]
    yield "h100", "bandwidth", copy["bytes"] / median(copy["seconds"])
    seconds = h100_record("step/matmul_precision")["seconds"]
    for constant, key in (("tf32_flops", "tf32 8192"), ("half_flops", "bf16 8192")):
        for card in ("h100", "h200"):  # one chip, with two kinds of memory
            yield card, constant, 2 * 8192**3 / median(seconds[key])
    copies = h100_record("tensors/pinned_copy")
    pinned = median(copies["pinned"]["seconds"][-1])
    yield "h100", "host_bandwidth", copies["bytes"][-1] / pinned


def from_neusight(folder: Path, h100_bandwidth: float) -> Iterator[Finding]:
    cards: dict[str, Kernels] = defaultdict(lambda: defaultdict(list))
    for row in read_rows(folder / "kernels.csv"):
        sizes = [float(row[name] or 0) for name in "bmnk"]
        cards[row["gpu"]][row["operation"]].append([*sizes, float(row["ms"]) / 1e3])
    for card, kernels in cards.items():
        stream = h100_bandwidth  # of that card, only products were timed
        if kernels["add"]:
            yield card, "bandwidth", (stream := bandwidth(kernels, STREAMING))
            yield card, "row_bandwidth", bandwidth(kernels, BY_ROWS)
        latency = timer_latency(kernels)
        flops, ramp = fit_products(kernels["linear"], stream, latency, RAMPS)
        yield card, "flops", flops
        yield card, "ramp_seconds", ramp
        yield card, "batched_flops", fit_products(kernels["bmm"], stream, latency, [ramp])[0]


def from_users() -> Iterator[Finding]:
    for card, rates in USERS.items():
        for constant, rate in zip(("flops", "half_flops"), rates, strict=True):
            if rate:
                yield card, constant, rate * 1e12


def from_transformers_benchmarks(rows: list[dict[str, str]]) -> Iterator[Finding]:
    for row in rows:
        if row["source"] == "transformers-benchmarks" and row["gpu"] in CARD_OF:
            card, rate = CARD_OF[row["gpu"]], float(row["value"]) * 1e12
            if row["model"] == "tensor*scalar":  # one FLOP for a read and a write of 4 bytes
                yield card, "bandwidth", 8 * rate
            elif row["dtype"] == "float16":
                yield card, "half_flops", rate
            elif SHEETS[card].tf32_flops:
                yield card, "tf32_flops", rate


def from_aiconfigurator(rows: list[dict[str, str]]) -> Iterator[Finding]:
    products, rings = defaultdict(list), defaultdict(list)
    for row in rows:
        if row["source"] == "aiconfigurator" and (card := CARD_OF.get(row["gpu"])):
            sizes = [float(size) for size in re.findall(r"\d+", row["shape"])]
            seconds, devices = float(row["value"]) / 1e3, int(row["n_gpus"])
            if row["model"] == "linear":
                products[card].append([*sizes, seconds])
            elif row["model"] == "all_reduce" and devices == (8 if SHEETS[card].nvlink else 2):
                rings[card].append(2 * sizes[0] * 2 * (devices - 1) / devices / seconds)
    for card, timings in products.items():
        m, n, k, seconds_of_each = np.array(timings).T
        weights, flops = 2 * n * k, 2 * m * n * k
        # A product with a few rows only streams its weights.
        streaming = (weights / seconds_of_each)[(m <= 16) & (weights > 2e8)]
        yield card, "bandwidth", float(np.percentile(streaming, 90))
        yield (
            card,
            "half_flops",
            float(np.percentile((flops / seconds_of_each)[flops > 2e11], 75)),
        )
        yield card, "link_bandwidth", max(rings[card])


def on_paper(card: str) -> dict[str, float]:
    """For each rate, the figure of the data sheet that it is a share of."""
    sheet = SHEETS[card]
    return {
        "flops": sheet.flops * 1e12,
        "bandwidth": sheet.bandwidth * 1e9,
        "half_flops": sheet.half_flops * 1e12,
        "host_bandwidth": sheet.pcie * 1e9,
        "link_bandwidth": (sheet.nvlink or sheet.pcie) * 1e9,
        "ramp_seconds": 1,
    }


def completed(card: str, measured: dict[str, dict[str, float]]) -> dict[str, float]:
    sheet, own = SHEETS[card], dict(measured[card])
    for constant, figure in on_paper(card).items():
        shares = {
            other: found[constant] / on_paper(other)[constant]
            for other, found in measured.items()
            if constant in found
        }
        if figure:
            share = shares.get(RELATIVES.get(card, "")) or median(shares.values())
            own.setdefault(constant, figure * share)
    if sheet.tf32_flops:
        own.setdefault("tf32_flops", sheet.tf32_flops / sheet.half_flops * own["half_flops"])
    return own | {
        "double_flops": sheet.double_flops / sheet.flops * own["flops"],
        "cycle_rate": sheet.multiprocessors * sheet.megahertz * 1e6,
        "cache_bytes": sheet.cache * 2**20,
        "resident_threads": sheet.multiprocessors * THREADS.get(sheet.capability, 2048),
        "memory_bytes": sheet.mebibytes * 2**20,
        "context_bytes": float(np.polyval(np.polyfit(*CONTEXTS, 1), sheet.mebibytes * 2**20)),
    }


def derive(fp32_folder: Path, half_folder: Path) -> dict[str, dict[str, Any]]:
    rows, book = read_rows(half_folder / "kernels.csv"), list(from_the_book())
    findings = {  # the first that has a constant gives it
        "the book": book,
        "NeuSight": from_neusight(fp32_folder, h100_bandwidth=book[0][2]),
        "users": from_users(),
        "transformers-benchmarks": from_transformers_benchmarks(rows),
        "aiconfigurator": from_aiconfigurator(rows),
    }
    measured: dict[str, dict[str, float]] = {card: {} for card in SHEETS}
    sources: dict[str, dict[str, str]] = {card: {} for card in SHEETS}
    for source, found in findings.items():
        for card, constant, value in found:
            measured[card].setdefault(constant, value)
            sources[card].setdefault(constant, source)
    cards = {}
    for card, sheet in SHEETS.items():
        constants = dict(sorted(completed(card, measured).items()))
        cards[card] = {
            "full_name": sheet.full_name,
            "capability": sheet.capability,
            **{name: float(f"{value:.4g}") for name, value in constants.items()},
            "sources": {name: sources[card].get(name, DATA_SHEET) for name in constants},
        }
    return cards
