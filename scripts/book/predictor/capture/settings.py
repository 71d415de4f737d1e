"""The process's own state, which a step reads and may change: switches, seeds and caches."""

import gc
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import torch

from book.predictor.capture import internals

LOCK = threading.RLock()  # all of this is shared between threads
CACHED: Any = type(cache(print))
backends: Any = torch.backends
GENERATORS = [vars(random)["_inst"], vars(np.random.mtrand)["_rand"], torch.default_generator]


def attribute(owner: Any, name: str) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    return partial(getattr, owner, name), partial(setattr, owner, name)


# How to read and how to set each. TF32's older switches come first, as they set the newer too.
SWITCHES = [
    (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
    *(attribute(backends.cudnn, name) for name in ("allow_tf32", "enabled", "benchmark")),
    *(
        attribute(owner, "fp32_precision")
        for owner in (backends, backends.cudnn, backends.cudnn.conv, backends.cudnn.rnn)
        + (backends.cuda.matmul, backends.mkldnn.matmul)
    ),
    *(
        (getattr(backends.cuda, f"{k}_sdp_enabled"), getattr(backends.cuda, f"enable_{k}_sdp"))
        for k in ("flash", "mem_efficient", "math", "cudnn")
    ),
    (backends.mha.get_fastpath_enabled, backends.mha.set_fastpath_enabled),
    (torch.get_default_dtype, torch.set_default_dtype),
    (torch.get_num_threads, torch.set_num_threads),
    (torch.are_deterministic_algorithms_enabled, torch.use_deterministic_algorithms),
    (torch.is_anomaly_enabled, torch.set_anomaly_enabled),
    attribute(backends.cudnn, "deterministic"),
]


def reading(read: Callable[[], Any]) -> Any:
    with suppress(RuntimeError):  # an older switch of TF32, once a newer one has been set
        return read()


def switches() -> list[Any]:
    with LOCK:
        return [reading(read) for read, _ in SWITCHES]


def set_switches(values: list[Any]) -> None:
    for (read, write), value in zip(SWITCHES, values, strict=True):
        if value is not None and reading(read) != value:
            write(value)


@lru_cache(1)
def caches(modules: int) -> list[Any]:
    """Every `lru_cache` of a library. The search is slow, so it waits for a new import."""
    found = [each for each in gc.get_referrers(CACHED) if type(each) is CACHED]
    lasting = ("book", *sys.stdlib_module_names)  # these keep no tensors and no devices
    return [c for c in found if str(c.__module__).partition(".")[0] not in lasting]


@contextmanager
def caches_cleaned() -> Iterator[None]:
    """What was cached inside the block may be a fake tensor, or a GPU that is not there."""
    before = {id(each): each.cache_info().misses for each in caches(len(sys.modules))}
    try:
        yield
    finally:
        for each in caches(len(sys.modules)):
            if each.cache_info().misses != before.get(id(each), 0):
                each.cache_clear()


@contextmanager
def own_settings(device: str, values: list[Any] | None = None) -> Iterator[None]:
    """Those switches, ordinary autograd and fixed seeds; after the block, the caller's own."""
    with LOCK, ExitStack() as stack:
        stack.callback(set_switches, switches())
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        for kind in ("cpu", "cuda"):  # a nested `torch.autocast` would never free its copies
            stack.callback(torch.set_autocast_enabled, kind, torch.is_autocast_enabled(kind))
            torch.set_autocast_enabled(kind, False)
        gpus = [torch.cuda.current_device()] if device == "cuda" else []
        stack.enter_context(torch.random.fork_rng(gpus))
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        stack.enter_context(caches_cleaned())
        if internals.default_device():
            stack.enter_context(internals.no_default_device())
        set_switches(values or switches())
        for seed in (random.seed, np.random.seed, torch.default_generator.manual_seed):
            seed(0)
        yield
