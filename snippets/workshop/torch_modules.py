"""Parameters by their paths, and the same training step."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.ModuleDict({"layers": nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 2))})
print(*model.state_dict(), sep="\n")

x, labels = torch.eye(2), torch.tensor([1, 0])
optimizer = torch.optim.AdamW(model.parameters(), lr=0.1)
for step in range(3):
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(model["layers"](x), labels)
    loss.backward()
    optimizer.step()
    print(f"step {step}  loss {loss.item():.3f}")
