"""Rehearse with a GPU's kernels in place of the CPU's, and name what the log cannot price."""

import re
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch._subclasses import FakeTensor

from shared.instrument import Operation, Step, rehearse

# Like elementwise operations and reductions, these cost little more than their bytes.
LIGHT_OPERATIONS = re.compile(
    "norm|(?<!safe_)softmax|pool|loss|entropy|dropout|embedding|foreach|pad|upsample|hard|relu"
    "|index|gather|scatter|select|slice|copy|^cat|stack|split|repeat|flip|roll|tri[ul]|scalar"
    "|fill|zero|ones|full|empty|range|rand|bernoulli"
)


def is_priced(op: Operation) -> bool:
    forms = getattr(torch.ops.aten, op.name.removesuffix("_backward"), None)  # its overloads
    tags = {tag.name for form in forms or [] for tag in getattr(forms, form).tags}
    is_light = tags & {"pointwise", "reduction", "inplace_view"} or LIGHT_OPERATIONS.search(
        op.name
    )
    return bool(op.flops or not op.moved or is_light)


def copy_of_fake(x: Tensor, memo: object) -> Tensor:
    copied = x.detach().clone()
    return nn.Parameter(copied, x.requires_grad) if isinstance(x, nn.Parameter) else copied


def rnn(x: Tensor, state: Any, weights: list[Tensor], *options: Any) -> tuple[Tensor, ...]:
    """A GPU takes all the steps in one call. This has that call's costs, but not its values."""
    states = [state] if isinstance(state, Tensor) else state
    matrices, directions = (w for w in weights if w.dim() == 2), 1 + options[4]
    size, inner = states[0].size(-1), states[-1].size(-1)  # they differ with a projection
    for _ in range(options[1]):
        outputs = []
        for _ in range(directions):
            gates = F.linear(x, next(matrices))
            gates += F.linear(gates[..., :size].clone(), next(matrices))
            y = gates.tanh()[..., :inner].tanh()
            outputs.append(y if size == inner else F.linear(y, next(matrices)))
        x = torch.cat(outputs, -1)
    return x, *(each + x.sum() for each in states)


def rehearse_for_gpu(build: Callable[[], Step]) -> tuple[list[list[Operation]], list[str]]:
    """The logs of two steps, and the names of whatever makes them wrong."""
    cpu_attention, new_autocast = F.scaled_dot_product_attention, torch.autocast.__init__
    differs_on_a_gpu = set()

    def attention(*args: Any, **kwargs: Any) -> Tensor:  # a GPU drops out inside the kernel
        options = dict(zip(["dropout_p", "is_causal"], args[4:], strict=False)) | kwargs
        options["dropout_p"] = 0.0
        return cpu_attention(*args[:4], **options)

    def dropout(x: Tensor, p: float = 0.5, training: bool = True, *_: Any, **__: Any) -> Tensor:
        return torch.native_dropout(x, p, True)[0] if training and p else x  # a 1-byte mask

    def rms_norm(x: Tensor, normalized_shape: Any, weight: Any = None, eps: Any = 0) -> Tensor:
        return F.layer_norm(x, normalized_shape, weight)  # one kernel, which saves as much

    def autocast(
        self: Any,
        device_type: str,
        dtype: Any = None,
        enabled: bool = True,
        cache_enabled: Any = None,
    ) -> None:
        differs_on_a_gpu.update(["autocast"] * enabled)  # each device has its own rules
        new_autocast(self, "cpu", dtype, enabled, cache_enabled)

    with (
        patch.multiple(
            F, scaled_dot_product_attention=attention, dropout=dropout, rms_norm=rms_norm
        ),
        patch.multiple(  # on a GPU, an optimiser updates all the weights at once
            "torch.optim.optimizer",
            _foreach_supported_types=[FakeTensor],
            _get_foreach_kernels_supported_devices=lambda: ["cpu"],
        ),
        patch.object(torch.autocast, "__init__", autocast),
        patch.object(FakeTensor, "__deepcopy__", copy_of_fake),  # for nn.Transformer
        patch("torch.nn.init.trunc_normal_", lambda x, *_, **__: x),  # it reads values
        patch("torch.utils.swap_tensors", lambda a, b: setattr(a, "data", b)),  # for model.to
        patch.multiple("torch._VF", lstm=rnn, gru=rnn, rnn_tanh=rnn, rnn_relu=rnn),
    ):
        logs = rehearse(build)
    return logs, sorted(differs_on_a_gpu | {op.name for op in logs[-1] if not is_priced(op)})
