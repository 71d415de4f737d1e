"""PyTorch's views are new strides over the same storage."""

import torch

x = torch.arange(6.0).reshape(2, 3)
results = {
    "x": x,
    "transposed": x.t(),
    "broadcast": x.expand(4, 2, 3),
    "transposed, contiguous": x.t().contiguous(),
}
for name, t in results.items():
    print(f"{name}: strides {t.stride()}, copied: {t.data_ptr() != x.data_ptr()}")
