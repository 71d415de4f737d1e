"""Figures that only some jobs have: those of generating, and the traffic between devices."""

from dataclasses import dataclass, replace

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.passes.decode import NEXT_TOKEN
from book.predictor.pricing.timing import Time, link_seconds, seconds_of
from book.predictor.trace import Trace
from book.predictor.workload import Workload


@dataclass(frozen=True)
class Generation:
    first_token_seconds: float
    tokens_per_second: float | None  # after the first, over all the sequences
    tokens_per_second_with_graphs: float | None  # compiled, with a cache of fixed size
    cache_bytes: int  # at the end


@dataclass(frozen=True)
class Traffic:
    bytes: int  # that one device sends in a step
    seconds: float  # for which its link is busy
    exposed_seconds: float  # for which it waits; the rest overlaps with its work


def decoding_rate(trace: Trace, machine: Machine, sequences: int) -> float | None:
    decode = [op for op in trace.operations if op.phase == "decode"]
    tokens = sequences * sum(op.repeats for op in decode if op.name == NEXT_TOKEN)
    return tokens / seconds_of(decode, machine) if tokens else None


def generation_of(workload: Workload, machine: Machine, trace: Trace) -> Generation | None:
    if not (prefill := [op for op in trace.operations if op.phase == "prefill"]):
        return None
    sequences, graphs = workload.batch or 1, trace
    for name, _, compiled in workload.variants(machine, trace):
        if name == "static_cache":
            try:
                graphs = compiled.trace(machine)
            except BookError:  # the table of remedies says why
                graphs = replace(trace, operations=[])
    return Generation(
        seconds_of(prefill, machine),
        decoding_rate(trace, machine, sequences),
        decoding_rate(graphs, machine, sequences) if machine.is_gpu else None,
        trace.live_bytes_of(s for s in trace.storages if s.role == "cache")[-1],
    )


def traffic_of(trace: Trace, times: list[Time], machine: Machine) -> Traffic | None:
    if not (sent := [op for op in trace.operations if op.cost.kind == "collective"]):
        return None
    waits = zip(trace.operations, times, strict=True)
    return Traffic(
        sum(op.cost.bytes * op.repeats for op in sent),
        sum(link_seconds(op.cost, machine) * op.repeats for op in sent),
        sum(time.memory for op, time in waits if op.cost.kind == "wait"),
    )
