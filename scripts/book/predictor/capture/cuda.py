"""Where CUDA runs other operations than the CPU. The trace is made on the CPU, with these."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from book.predictor.capture import internals
from book.predictor.capture.fake import map_tensors
from book.predictor.hardware.machine import Machine

HALVES = (torch.float16, torch.bfloat16)
# CUDA's autocast runs these in float32, and the CPU's does not (ATen/autocast_mode.h).
IN_FLOAT32 = """acos asin cosh erfinv exp expm1 log log10 log2 log1p reciprocal rsqrt sinh tan
    pow rpow softplus layer_norm rms_norm group_norm norm normalize cosine_similarity dist pdist
    renorm logsumexp interpolate softmax log_softmax cumprod cumsum sum linalg_vector_norm"""
UPCAST = frozenset(IN_FLOAT32.split())


def call(machine: Machine, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    if function is F.scaled_dot_product_attention:
        return attention(machine, *args, **kwargs)
    if function is F.dropout:
        return dropout(*args, **kwargs)
    if torch.is_autocast_enabled("cpu"):
        if function is F.cross_entropy:
            return cross_entropy(*args, **kwargs)
        name = getattr(function, "__name__", "").removeprefix("__").removesuffix("__")
        if name in UPCAST and kwargs.get("dtype") is None:
            args = map_tensors(lambda t: t.float() if t.dtype in HALVES else t, args)
    return function(*args, **kwargs)


def dropout(x: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """One kernel, and a mask of one byte an element."""
    if training and 0 < p < 1 and not inplace:
        return torch.native_dropout(x, p, True)[0]
    return F.dropout(x, p, training, inplace)


def cross_entropy(
    logits: Tensor, target: Tensor, label_smoothing: float, **rest: Any
) -> Tensor:
    """Under autocast the log-softmax keeps the logits' type, and only then is widened."""
    if label_smoothing or target.is_floating_point():
        return F.cross_entropy(logits, target, label_smoothing=label_smoothing, **rest)
    return F.nll_loss(logits.log_softmax(min(1, logits.dim() - 1)), target, **rest)


def attention(
    machine: Machine,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Flash attention if it can run, else the memory-efficient kernel, else plain products."""
    q, k, v, mask = query, key, value, attn_mask
    if torch.is_autocast_enabled("cpu"):
        half = torch.get_autocast_dtype("cpu")
        q, k, v, mask = map_tensors(
            lambda t: t.to(half) if t.is_floating_point() else t, (q, k, v, mask)
        )
    types = (torch.float32, *(HALVES if machine.is_ampere else HALVES[:1]))
    width = q.shape[-1]
    with torch.autocast("cpu", enabled=False):
        if q.dim() == 4 and q.dtype in types and k.shape[-1] == width:
            can_flash = machine.is_ampere and q.dtype in HALVES and v.shape[-1] == width <= 256
            if can_flash and mask is None and (enable_gqa or q.shape[1] == k.shape[1]):
                return internals.flash_attention(q, k, v, dropout_p, is_causal)
            if q.shape[:2] == k.shape[:2] and width * q.element_size() % 16 == 0:
                if mask is not None and mask.dtype == torch.bool:
                    mask = torch.where(mask, q.new_zeros(()), -torch.inf)
                bias = None if mask is None else mask.expand(*q.shape[:3], k.shape[2])
                return internals.efficient_attention(q, k, v, bias, dropout_p, is_causal)
        with sdpa_kernel(SDPBackend.MATH):
            return F.scaled_dot_product_attention(
                q, k, v, mask, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa
            )


def scratch_bytes(machine: Machine, name: str, args: Any) -> int:
    """A sum down long columns, such as a bias's gradient, stages its partial sums in memory:
    512 bytes for each thread, with 64 elements to a thread (ATen's Reduce.cuh)."""
    if name != "sum" or len(args) < 2 or list(args[1] or []) != [0] or args[0].dim() < 2:
        return 0
    threads = min(args[0].numel() // 64, machine.resident_threads)
    return int(512 * threads) if len(args[0]) >= 1024 else 0


def prefer_foreach(optimizer: torch.optim.Optimizer) -> None:
    """On CUDA an optimizer updates all its tensors in each call, unless told otherwise."""
    for group in optimizer.param_groups:
        if group.get("foreach", False) is None and not group.get("fused"):
            group["foreach"] = not isinstance(optimizer, torch.optim.Adafactor)
