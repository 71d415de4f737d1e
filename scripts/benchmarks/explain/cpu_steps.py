"""Predictions against real runs on this CPU, with two other tools' peaks beside them."""

from collections.abc import Callable
from typing import Any

import torch
import torchinfo
import transformers
from torch.distributed._tools.mem_tracker import MemTracker

from benchmarks.explain.networks import NETWORKS
from benchmarks.explain.summaries import checked_operations, spread, summarised
from book.explain import explain
from book.measure.machine import cpu_model
from book.predictor.advice.trust import shares_of
from book.predictor.capture.step import Step, checked_step
from book.predictor.hardware.calibration import this_machine
from book.predictor.hardware.machine import DISTURBED, Machine


def tracker_peak(step: Step) -> int:
    optimizer, tracker = step.new_optimizer(), MemTracker()

    def work() -> None:
        loss = step.forward("cpu")
        if optimizer:
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

    work()
    tracker.track_external(step.model, *step.inputs, *filter(None, [optimizer]))
    with tracker:
        work()
    return tracker.get_tracker_snapshot("peak")[torch.device("cpu")]["Total"]


def torchinfo_total(step: Step) -> int:
    """Its "estimated total size", which is not meant as a peak but is often read as one."""
    found = torchinfo.summary(
        step.model, input_data=step.call["kwargs"] or step.call["args"], verbose=0
    )
    return found.total_input + found.total_output_bytes + found.total_param_bytes


def rival_error(tool: Callable[[Step], int], step: Step, peak: int) -> float | None:
    try:
        return round(tool(step) / peak - 1, 4)
    except Exception:  # that it fails on this network is the result
        return None


def compare(name: str, training: bool, cpu: Machine) -> tuple[dict[str, Any], dict[str, float]]:
    """A row of errors, as signed shares of the measurement, and where the time goes."""
    torch.manual_seed(0)
    network = NETWORKS[name]()
    network.model.train(training)
    loss, optimizer = (network.loss, torch.optim.AdamW) if training else (None, None)
    report = explain(network.model, network.inputs, loss, optimizer, machine=cpu, measure=True)
    assert report.measured and not report.uncounted, report.uncounted
    seconds, peak = report.measured.seconds, report.measured.peak_bytes

    def step() -> Step:
        """A new one for each tool, since they run it for real."""
        own = NETWORKS[name]()
        return checked_step(
            own.model.train(training),
            own.inputs,
            own.loss if training else None,
            optimizer,
            None,
        )

    row = {
        "network": name,
        "training": training,
        "seconds": round(seconds, 4),
        "time": round(report.seconds / seconds - 1, 4),
        "peak_bytes": peak,
        "memory": round(report.peak_bytes / peak - 1, 4),
        "MemTracker": rival_error(tracker_peak, step(), peak),
        "torchinfo": rival_error(torchinfo_total, step(), peak),
    }
    return row, shares_of(report.trace, report.times, cpu)


def record_of() -> dict[str, Any]:
    cpu = this_machine("cpu")
    found = [compare(name, training, cpu) for name in NETWORKS for training in (False, True)]
    rows = [row for row, _ in found]
    ratios = [1 / (1 + row["time"]) for row in rows]
    checked = {
        "operations": checked_operations(shares for _, shares in found),
        "cards": [],
        "spread": spread(ratios, ratios),
        "time": summarised(row["time"] for row in rows),
        "memory": summarised(row["memory"] for row in rows),
    }
    versions = f"torch {torch.__version__}, transformers {transformers.__version__}"
    return {
        "machine": f"{cpu_model()}, {versions}",
        "threads": torch.get_num_threads(),
        "was_busy": cpu.sources["flops"] == DISTURBED,
        "rows": rows,
        "steps": {"float32": checked},
    }
