"""Which kernel `scaled_dot_product_attention` chooses, as in ATen's sdp_utils.cpp."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend

from book.predictor.capture import internals
from book.predictor.capture.internals import private_op
from book.predictor.capture.recorder import ACTIVE

FLASH, EFFICIENT = SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION
CUDNN, MATH = SDPBackend.CUDNN_ATTENTION, SDPBackend.MATH


def backend_for(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, is_causal: bool, is_grouped: bool
) -> SDPBackend:
    capability, switches = ACTIVE.get().machine.capability, torch.backends.cuda
    is_hopper, width = 9 <= capability < 11, max(q.shape[-1], v.shape[-1])
    is_half = q.dtype == torch.float16 or (q.dtype == torch.bfloat16 and capability >= 8)
    is_dense = all(t.dim() == 4 and t.stride(-1) == 1 and t.numel() for t in (q, k, v))
    is_dense = is_dense and len(q) == len(k) == len(v)
    has_all_heads = is_dense and q.shape[1] == k.shape[1] == v.shape[1]
    is_modern = capability >= 8 and is_half and (has_all_heads or (is_dense and is_grouped))
    is_aligned = all(t.shape[-1] * t.itemsize % 16 == 0 for t in (q, v))
    can_run = {
        FLASH: switches.flash_sdp_enabled()
        and is_modern
        and mask is None
        and q.shape[-1] == v.shape[-1] <= 256
        and not (is_causal and q.shape[-2] != k.shape[-2]),
        CUDNN: switches.cudnn_sdp_enabled()
        and is_modern
        and is_aligned
        and width <= (256 if is_hopper else 128)
        and k.shape[-2] > 1
        and not (mask is not None and mask.requires_grad),
        EFFICIENT: switches.mem_efficient_sdp_enabled()
        and (is_half or q.dtype == torch.float32)
        and is_aligned
        and (has_all_heads or (is_dense and is_grouped and torch.__version__ >= "2.14")),
        MATH: switches.math_sdp_enabled(),
    }
    order = list(map(SDPBackend, internals.attention_order()))
    if is_hopper and order[:3] == [FLASH, EFFICIENT, MATH]:  # the reader has not set an order
        order.insert(0, CUDNN)
    for backend in order:
        if can_run.get(backend):
            return backend
    raise RuntimeError(
        "none of the attention kernels that are enabled can run this on that GPU"
    )


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    q, k, v, mask = query, key, value, attn_mask
    if not q.dtype == k.dtype == v.dtype:
        raise RuntimeError(f"attention was given {q.dtype}, {k.dtype} and {v.dtype} together")
    backend = backend_for(q, k, v, mask, is_causal, enable_gqa)
    if mask is not None and mask.dtype == torch.bool:
        mask = torch.where(mask, q.new_zeros(()), -torch.inf)
    if backend == MATH:
        plain = private_op("scaled_dot_product_attention_math")
        return plain(q, k, v, mask, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa)[0]
    if backend == FLASH:
        if padding := -q.shape[-1] % 8:
            q, k, v = (F.pad(t, (0, padding)) for t in (q, k, v))
        result = private_op("scaled_dot_product_flash_attention")(q, k, v, dropout_p, is_causal)
        return result[0][..., :-padding] if padding else result[0]
    is_training = torch.is_grad_enabled() and any(t.requires_grad for t in (q, k, v))
    bias = None if mask is None else mask.expand(*q.shape[:3], k.shape[2])
    fused = private_op(f"scaled_dot_product_{backend.name.lower()}")
    return fused(q, k, v, bias, is_training, dropout_p, is_causal)[0]
