"""`explain`: the way into the predictor. Importing it imports no torch."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import torch

    from book.predictor.report import Report


def explain(
    model: "torch.nn.Module",
    inputs: Any,
    loss: "Callable[[Any], torch.Tensor] | None" = None,
    optimizer: "Callable[..., torch.optim.Optimizer] | None" = None,
    autocast: "torch.dtype | None" = None,
    machine: Any = None,
    measure: bool = False,
    *,
    batch_dim: int | None = None,
    accumulate: int = 1,
    devices: int = 1,
    sharding: str | None = None,
) -> "Report":
    """Predict the FLOPs, bytes moved, peak memory and time of one step.

    model      on any device, `meta` included; it is left as it was
    inputs     a tensor, a tuple of arguments or a mapping of keywords
    loss       from the model's output to a scalar; without it, the step is inference
    optimizer  from parameters to an optimizer, such as `torch.optim.AdamW`
    autocast   a dtype for the forward pass and the loss
    machine    None for this one, a name such as "t4", or a mapping of constants
    measure    also run the step here, on copies of its tensors
    batch_dim  which dimension of the inputs is the batch, where that cannot be inferred
    accumulate the micro-batches to an update; `inputs` is one of them
    devices    the GPUs in one machine, each with its own `inputs`
    sharding   "ddp" (the default) or "fsdp"
    """
    # Imported here, because every `book` command imports this package and few need torch.
    from book.garbage import no_full_collections
    from book.predictor.hardware.catalogue import find_machine
    from book.predictor.report import Report
    from book.predictor.workloads.module import module_step
    from book.predictor.workloads.real_run import compared_here
    from book.predictor.workloads.sharded import on_devices

    with no_full_collections():
        step = module_step(model, inputs, loss, optimizer, autocast, batch_dim, accumulate)
        workload, target = on_devices(step, devices, sharding), find_machine(machine)
        trace = workload.trace(target)
        return Report(
            workload, target, trace, compared_here(workload, target) if measure else None
        )
