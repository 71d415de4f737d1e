"""The operations that the target takes apart in another way than this CPU would."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor

from book.predictor.capture import fast_path, internals
from book.predictor.capture.cuda import recurrent
from book.predictor.capture.cuda.attention import attention
from book.predictor.capture.cuda.autocast import POLICIES, autocast
from book.predictor.capture.internals import Op, aten, private_op
from book.predictor.capture.recorder import ACTIVE


def dropout(x: Tensor, p: float, train: bool) -> Any:
    """One kernel, and a mask of one byte an element."""
    return torch.native_dropout(x, p, True)[0] if train and 0 < p < 1 else NotImplemented


def rms_norm(x: Tensor, shape: Any, weight: Tensor | None = None, eps: Any = None) -> Any:
    if weight is not None and weight.dtype != x.dtype:
        return NotImplemented
    fused = private_op("fused_rms_norm").default
    return internals.with_own_derivative(fused, x.contiguous(), shape, weight, eps)[0]


def cudnn_layers(*args: Any) -> Any:
    return recurrent.layers(*args) if torch.backends.cudnn.enabled else NotImplemented


ON_ANY_DEVICE: dict[Op, Callable[..., Any]] = {
    private_op("transformer_encoder_layer_fwd").default: fast_path.encoder_layer,
    private_op("native_multi_head_attention").default: fast_path.attention,
    # A padded batch is made a nested tensor, which needs no mask. We price it at full length.
    private_op("nested_tensor_from_mask_left_aligned").default: lambda *_: True,
    private_op("nested_tensor_from_mask").default: lambda x, *_: aten.alias(x),
    aten.to_padded_tensor.default: lambda x, *_: aten.alias(x),
}
ON_CUDA: dict[Op, Callable[..., Any]] = ON_ANY_DEVICE | {
    aten.scaled_dot_product_attention.default: attention,
    aten.dropout.default: dropout,
    aten.rms_norm.default: rms_norm,
    aten.lstm_cell.default: recurrent.lstm_cell,
    aten.gru_cell.default: recurrent.gru_cell,
    **{
        op: cudnn_layers
        for name in ("lstm", "gru", "rnn_tanh", "rnn_relu")
        for op in internals.overloads(name)
    },
}


def apply(op: Op, proceed: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    recorder = ACTIVE.get()
    is_gpu = recorder.machine.is_gpu
    rule = (ON_CUDA if is_gpu and not recorder.on_host else ON_ANY_DEVICE).get(op)

    def run(*args: Any, **kwargs: Any) -> Any:
        result = rule(*args, **kwargs) if rule else NotImplemented
        return proceed(*args, **kwargs) if result is NotImplemented else result

    return autocast(op, run, args, kwargs) if is_gpu else run(*args, **kwargs)


@cache
def install() -> None:
    """Once for the process. Outside a trace, no call reaches these."""
    for op in ON_CUDA.keys() | POLICIES.keys():
        internals.intercept(op, apply)
