"""Predictions against real runs on this CPU, with two other tools' peaks beside them."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
import torchinfo
from torch.distributed._tools.mem_tracker import MemTracker

from benchmarks.explain.networks import NETWORKS, Network
from book.explain import explain
from book.predictor.capture.step import Step, checked_step


@dataclass(frozen=True)
class Run:
    name: str
    training: bool
    seconds: float
    peak_bytes: int
    time_error: float  # signed, as a share of the measurement
    memory_error: float
    tracker_error: float | None  # None: the tool failed
    torchinfo_error: float | None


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
        return tool(copy.deepcopy(step)) / peak - 1
    except Exception:  # that it fails on this network is the result
        return None


def compare(name: str, network: Network, training: bool) -> Run:
    network.model.train(training)
    loss, optimizer = (network.loss, torch.optim.AdamW) if training else (None, None)
    report = explain(
        network.model, network.inputs, loss, optimizer, machine="cpu", measure=True
    )
    assert report.measured and not report.uncounted, report.uncounted
    seconds, peak = report.measured.seconds, report.measured.peak_bytes
    step = checked_step(network.model, network.inputs, loss, optimizer, None)
    rivals = (rival_error(tool, step, peak) for tool in (tracker_peak, torchinfo_total))
    errors = report.seconds / seconds - 1, report.peak_bytes / peak - 1
    return Run(name, training, seconds, peak, *errors, *rivals)


def cpu_runs() -> Iterator[Run]:
    for name, make in NETWORKS.items():
        torch.manual_seed(0)
        network = make()
        for training in (False, True):
            yield compare(name, network, training)
