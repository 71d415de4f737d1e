"""The most memory that a step really takes."""

from collections.abc import Callable
from itertools import accumulate

import torch


def allocated_peak(step_maker: Callable[[], Callable], device: torch.device) -> int:
    """By the allocator's own account, from making the model to the end of its second step."""
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        before, step = torch.cuda.memory_allocated(device), step_maker()
        step()
        step()
        return torch.cuda.max_memory_allocated(device) - before
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        step = step_maker()
        step()
        step()
        del step
    events = [e for e in profile.kineto_results.events() if e.name() == "[memory]"]
    return max(accumulate(e.nbytes() for e in sorted(events, key=lambda e: e.start_ns())))
