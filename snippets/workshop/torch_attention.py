"""Fused attention gives the same answer, and keeps no matrix of scores."""

import torch
from torch.nn.functional import scaled_dot_product_attention


def plain(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    return (q @ k.mT / q.shape[-1] ** 0.5).softmax(-1) @ v


def keep(t: torch.Tensor) -> torch.Tensor:
    kept.append(t)
    return t


q, k, v = torch.randn(3, 1, 1, 512, 16, requires_grad=True)
for name in ("plain", "fused"):
    kept: list[torch.Tensor] = []
    with torch.autograd.graph.saved_tensors_hooks(keep, lambda t: t):
        y = plain(q, k, v) if name == "plain" else scaled_dot_product_attention(q, k, v)
    print(f"{name}: the largest tensor kept is", tuple(max(kept, key=torch.numel).shape[-2:]))
print("the same answer:", torch.allclose(y, plain(q, k, v), atol=1e-5))
