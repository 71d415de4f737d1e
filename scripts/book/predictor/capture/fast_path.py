"""For inference, torch's own transformer layers call one native function. They do not when a
hook or a mode is watching, so the trace's copy is given that function's steps instead."""

from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn

from book.predictor.capture.internals import aten


def imitate_on_cpu(model: Any) -> None:
    for module in model.modules():
        if is_fast(module):
            module.forward = partial(attend, module)
        is_layer = type(module) is nn.TransformerEncoderLayer
        if is_layer and is_fast(module.self_attn) and module.activation_relu_or_gelu:
            module.activation = (
                aten.relu_ if module.activation_relu_or_gelu == 1 else aten.gelu_
            )


def is_fast(module: Any) -> bool:
    return (
        type(module) is nn.MultiheadAttention
        and module.batch_first
        and not module.training
        and module.num_heads % 2 == 0
        and module.in_proj_weight is not None
        and module.in_proj_bias is not None
    )


def attend(layer: Any, *args: Any, **options: Any) -> Any:
    """Unlike the fused kernel that training uses, it holds all the scores at once."""
    is_self_attention = len(args) == 3 and args[0] is args[1] is args[2] and args[0].dim() == 3
    if not is_self_attention or options.get("need_weights", True):
        return nn.MultiheadAttention.forward(layer, *args, **options)
    packed = F.linear(args[0], layer.in_proj_weight, layer.in_proj_bias)
    q, k, v = packed.unflatten(-1, (3, layer.num_heads, -1)).permute(2, 0, 3, 1, 4).contiguous()
    del packed
    scores = q @ k.mT
    is_masked = any(options.get(name) is not None for name in ("attn_mask", "key_padding_mask"))
    scores = scores.softmax(-1) if is_masked else torch.softmax(scores, -1, out=scores)
    torch.bmm(scores.flatten(0, 1), v.flatten(0, 1), out=q.flatten(0, 1))
    del scores
    return layer.out_proj(q.transpose(1, 2).flatten(2)), None
