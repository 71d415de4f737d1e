"""A loop as people write it: a loader, a scaler, accumulation, clipping, a log and a save."""

import argparse
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

parser = argparse.ArgumentParser()
parser.add_argument("--batch", type=int, default=8)
args = parser.parse_args()
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.manual_seed(0)

data = TensorDataset(torch.randn(4096, 1024), torch.randint(10, (4096,)))
loader = DataLoader(data, args.batch, shuffle=True, num_workers=2, pin_memory=True)
model = nn.Sequential(nn.Linear(1024, 4096), nn.ReLU(), nn.Linear(4096, 10))
optimizer = torch.optim.AdamW(model.parameters())
model.to(device)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 1000)
scaler, best = torch.amp.GradScaler(), float("inf")
Path("runs").mkdir(exist_ok=True)

for step, (x, y) in enumerate(loader):
    x, y = x.to(device), y.to(device)  # copy
    with torch.autocast(device.type, torch.float16):
        loss = F.cross_entropy(model(x), y) / 2
    scaler.scale(loss).backward()
    if step % 2:
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        schedule.step()
    value = loss.item()  # wait
    with open("runs/log.txt", "a") as log:
        print(step, value, file=log)
    if value < best:
        best = value
        torch.save(model.state_dict(), "best.pt")
