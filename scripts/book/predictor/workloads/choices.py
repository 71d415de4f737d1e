"""What people would choose, whichever kind of workload they have."""

from book.predictor.hardware.machine import Machine


def half_dtype(machine: Machine) -> str:
    """Cards before Ampere only emulate bfloat16."""
    return "float16" if machine.is_gpu and not machine.is_ampere else "bfloat16"


def micro_batches(batch: int) -> int:
    """Into how many equal parts accumulation splits it, as a remedy."""
    return next(parts for parts in (4, 2, 3, batch) if batch % parts == 0)
