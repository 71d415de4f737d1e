"""A mode sees every call of a layer that never runs."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode


class Show(TorchDispatchMode):
    def __torch_dispatch__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        output = op(*args, **(kwargs or {}))
        print(op, tuple(output.shape))
        return output


x = torch.empty(64, 16384, device="meta")
w = torch.empty(16384, 16384, device="meta")
with Show():
    torch.relu(x @ w.t())
