"""What the forward pass of 64 layers keeps, without checkpoints and with them."""

import torch
from torch.utils.checkpoint import checkpoint


def eight_layers(x: torch.Tensor) -> torch.Tensor:
    for _ in range(8):
        x = x.sin()
    return x


def keep(t: torch.Tensor) -> torch.Tensor:
    kept.append(t.nbytes)
    return t


for use_checkpoints in (False, True):
    kept: list[int] = []
    x = torch.ones(250, requires_grad=True)  # 1 kB
    with torch.autograd.graph.saved_tensors_hooks(keep, lambda t: t):
        for _ in range(8):
            if use_checkpoints:
                x = checkpoint(eight_layers, x, use_reentrant=False)
            else:
                x = eight_layers(x)
    print(f"checkpoints {use_checkpoints}: {sum(kept) // 1000} kB kept")
