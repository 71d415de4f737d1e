"""A stale trace, and the guard that prevents it."""

import torch
from torch.fx.experimental.proxy_tensor import make_fx


def mean(x: torch.Tensor) -> torch.Tensor:
    return x.sum(0) / x.shape[0]


two, four = torch.tensor([1.0, 3.0]), torch.full((4,), 5.0)
traced = make_fx(mean)(two)
print("stale:", traced(four))

guarded = torch.compile(mean, backend="eager")
print("guarded:", guarded(two), guarded(four))
