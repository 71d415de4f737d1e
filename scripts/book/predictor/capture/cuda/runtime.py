"""What `torch.cuda` and `torch.accelerator` answer on the target."""

import sys
from types import SimpleNamespace
from typing import Any

import torch

from book.predictor.capture import internals
from book.predictor.capture.calls import GPU, Calls
from book.predictor.capture.cuda import early_autocast
from book.predictor.capture.cuda.autocast import NARROWED
from book.predictor.capture.patching import Patches
from book.predictor.capture.recorder import ACTIVE
from book.predictor.hardware.machine import Machine
from book.predictor.trace import Cost

IDLE = """init set_device empty_cache manual_seed manual_seed_all set_rng_state
    set_rng_state_all reset_peak_memory_stats set_stream set_per_process_memory_fraction
    nvtx.range_push nvtx.range_pop"""
TYPES = "Float Double Half Long Int Byte Bool"
REACHED = 0.85  # the share of its data sheet's bandwidth that a card usually reaches
RANDOM = torch.cuda.random
COUNTERS = "memory_allocated max_memory_allocated memory_reserved max_memory_reserved"


def synchronize(*_: Any, **__: Any) -> None:
    if recorder := ACTIVE.get(None):
        recorder.append("synchronize", Cost("transfer", waits=True), [], [], [])


class Stream:
    """Also an event, and a block that selects a device. The target has one queue."""

    device, synchronize = GPU, synchronize

    def __init__(self, *_: Any, **__: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return lambda *_, **__: {"elapsed_time": 1.0, "query": True}.get(name)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass


GENERATOR: Any = torch.Generator


class IsAnyGenerator(type(GENERATOR)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, GENERATOR)

    def __call__(cls, device: Any = None) -> Any:
        return GENERATOR()


def typed_tensor(name: str) -> type:
    """As `torch.cuda.FloatTensor`, which older code calls with sizes or with values."""

    def new(_: type, *args: Any) -> torch.Tensor:
        is_sizes = all(isinstance(each, int | torch.Size) for each in args)
        make: Any = torch.empty if is_sizes else torch.tensor
        return make(*args or [0], dtype=getattr(torch, name).dtype, device=GPU)

    return type(name, (), {"__new__": new, "__module__": "torch.cuda"})


def forget_the_card() -> None:
    """transformers remembers a GPU's bandwidth, by which it chooses how to run experts."""
    experts = sys.modules.get("transformers.integrations.moe")
    if remembered := getattr(experts, "_cuda_strategy", None):
        remembered.cache_clear()


def properties_of(machine: Machine) -> SimpleNamespace:
    major, minor = divmod(round(10 * machine.capability), 10)
    name, total = machine.full_name or machine.name, int(machine.memory_bytes or 2**40)
    properties = SimpleNamespace(name=name, major=major, minor=minor, total_memory=total)
    properties.multi_processor_count = max(1, int(machine.resident_threads // 2048))
    # Only their product is known: bits, times kHz, at two transfers a cycle.
    properties.memory_bus_width = 4096
    properties.memory_clock_rate = round(machine.bandwidth / REACHED / (2e3 * 4096 / 8))
    return properties


def answer(value: Any) -> Any:
    return lambda *_, **__: value


def description_of(machine: Machine) -> Patches:
    """What needs no trace."""
    card = properties_of(machine)

    def is_bf16_supported(_: Any, including_emulation: bool = True) -> bool:
        return including_emulation or card.major >= 8

    return {
        "torch.cuda.get_device_name": answer(card.name),
        "torch.cuda.get_device_capability": answer((card.major, card.minor)),
        "torch.cuda.get_device_properties": answer(card),
        "torch.cuda.is_bf16_supported": is_bf16_supported,
        "torch.cuda.is_current_stream_capturing": answer(False),
    }


def runtime(calls: Calls) -> Patches:
    machine, ledger = calls.recorder.machine, calls.recorder.ledger
    total = properties_of(machine).total_memory

    def allocated(*_: Any, **__: Any) -> int:
        return sum(entry.storage.bytes for entry in ledger.alive.values())

    def grouped(group: Any, lists: Any, *args: Any, **kwargs: Any) -> Any:
        with internals.no_function_modes():
            lists = [
                [t if t is None else calls.recorder.own(t) for t in each] for each in lists
            ]
            groups = group(lists, *args, **kwargs).items()
            return {(calls.device_of(g[0][0][0]), dtype): g for (_, dtype), g in groups}

    def cuda_only(enable: Any, *args: Any) -> None:
        enable(*(("cpu", False) if args[0] == "cpu" else args))

    both = {"is_available": answer(True), "device_count": answer(1)}
    both |= {"synchronize": synchronize, "current_stream": answer(Stream())}
    cuda = dict.fromkeys(IDLE.split(), answer(None)) | dict.fromkeys(
        COUNTERS.split(), allocated
    )
    cuda |= dict.fromkeys(["Stream", "Event", "stream", "device"], Stream) | {
        "current_device": answer(0),
        "default_stream": answer(Stream()),
        "mem_get_info": lambda *_, **__: (total - allocated(), total),
        "get_rng_state": lambda *_, **__: torch.get_rng_state(),
        "get_rng_state_all": lambda *_: [torch.get_rng_state()],
    }
    cuda |= {name: typed_tensor(name) for name in map("{}Tensor".format, TYPES.split())}
    accelerator = {"current_accelerator": answer(torch.device("cuda"))}
    accelerator |= {"current_device_index": answer(0), "set_device_index": answer(None)}
    return {
        **{f"torch.cuda.{key}": value for key, value in (both | cuda).items()},
        **{f"torch.cuda.random.{key}": cuda[key] for key in cuda if hasattr(RANDOM, key)},
        **{f"torch.accelerator.{key}": value for key, value in (both | accelerator).items()},
        **description_of(machine),
        **early_autocast.patches(),
        internals.START_CUDA: answer(None),
        # It asks for devices both inside and outside C++, and would get two answers.
        internals.CHECKPOINT_CHECK: answer(None),
        internals.GROUP_BY_DEVICE: grouped,
        "torch.Generator": IsAnyGenerator("Generator", (GENERATOR,), {}),
        "torch.backends.cudnn.is_acceptable": answer(False),  # or an RNN repacks its weights
        "torch.clear_autocast_cache": lambda _: NARROWED.clear(),
        "torch.set_autocast_enabled": cuda_only,
    }
