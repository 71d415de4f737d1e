"""Time some work on this machine, and ask for its memory."""

import os
import time
from collections.abc import Callable

import torch


def memory_of(device: str) -> int | None:
    if device == "cuda":
        return torch.cuda.mem_get_info()[1]
    if hasattr(os, "sysconf"):
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return None


def seconds_for(work: Callable[[], object], device: str, calls: int = 1) -> float:
    synchronize = torch.get_device_module(device).synchronize
    synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        work()
    synchronize()
    return (time.perf_counter() - start) / calls
