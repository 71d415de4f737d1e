"""The steps of the one native function that torch's transformer layers call for inference."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from book.predictor.capture.internals import aten
from book.predictor.capture.recorder import ACTIVE


def encoder_layer(x: Tensor, width: int, heads: int, *arguments: Any) -> Tensor:
    projections, (is_gelu, norm_first, _) = arguments[:4], arguments[4:7]
    norms, first, second, mask = (
        arguments[7:11],
        arguments[11:13],
        arguments[13:15],
        arguments[15:],
    )

    def attend(x: Tensor) -> Tensor:
        return attention(x, x, x, width, heads, *projections, mask[0] if mask else None, False)[
            0
        ]

    def feed_forward(x: Tensor) -> Tensor:
        return F.linear((aten.gelu_ if is_gelu else aten.relu_)(F.linear(x, *first)), *second)

    for block, norm in ((attend, norms[:2]), (feed_forward, norms[2:])):
        if norm_first:
            x = block(F.layer_norm(x, [width], *norm)).add_(x)
        else:
            x = F.layer_norm(block(x).add_(x), [width], *norm)
    return x


def attention(
    x: Tensor,
    _key: Tensor,  # torch takes this path for self-attention only
    _value: Tensor,
    width: int,
    heads: int,
    weight: Tensor,
    bias: Tensor,
    out_weight: Tensor,
    out_bias: Tensor,
    mask: Tensor | None = None,
    need_weights: bool = True,
    average: bool = True,
    *_: Any,
) -> tuple[Tensor, Any]:
    """Unlike the kernels that training uses, it mostly holds all the scores at once."""
    is_gpu, weights = ACTIVE.get().machine.is_gpu, None
    packed = F.linear(x, weight, bias).unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    if is_gpu and mask is None and not need_weights and width // heads % 8 == 0:
        q = F.scaled_dot_product_attention(*packed)
    else:
        q, k, v = packed.contiguous()
        del packed
        scores = q @ k.mT
        if mask is None:
            torch.softmax(scores, -1, out=scores)
        else:
            mask = mask.to(torch.bool)  # which writes out a mask that was only expanded
            scores = scores.softmax(-1)
        torch.bmm(scores.flatten(0, 1), v.flatten(0, 1), out=q.flatten(0, 1))
        if need_weights:
            weights = scores.mean(1) if average else scores
        del scores, mask
    return F.linear(q.transpose(1, 2).flatten(2), out_weight, out_bias), weights
