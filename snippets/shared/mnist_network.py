"""The primer's MNIST network, and the loops that train and test it."""

import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from helpers.images import Split
from helpers.values import Data


def make_model() -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(784, 256),
        nn.ReLU(),
        nn.Dropout(0.2),
        nn.Linear(256, 128),
        nn.ReLU(),
        nn.Dropout(0.2),
        nn.Linear(128, 10),  # raw logits: the loss applies the softmax
    )


def train_step(model: nn.Module, optimizer: Optimizer, x: Tensor, y: Tensor) -> Tensor:
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.detach()


def train_epoch(model: nn.Module, optimizer: Optimizer, x: Tensor, y: Tensor) -> float:
    """One pass in shuffled batches of 64. Returns the mean loss of an image."""
    model.train()
    total = torch.zeros((), device=x.device)
    for batch in torch.randperm(len(x), device=x.device).split(64):
        loss = train_step(model, optimizer, x[batch], y[batch])
        total += loss * len(batch)  # the last batch is smaller, so it counts for less
    return total.item() / len(x)


@torch.no_grad()
def predict(model: nn.Module, images: Tensor) -> Tensor:
    model.eval()
    return torch.cat([model(batch) for batch in images.split(256)])


def evaluate(model: nn.Module, images: Tensor, labels: Tensor) -> tuple[float, float]:
    """The mean loss, and the percentage of images that are read correctly."""
    logits = predict(model, images)
    correct = int((logits.argmax(dim=1) == labels).sum())
    return nn.functional.cross_entropy(logits, labels).item(), 100 * correct / len(labels)


def learning_curves(
    model: nn.Module, one_epoch: Callable[[], float], held_out: Split, epochs: int
) -> Data:
    """After each epoch: its training loss and time, then the loss and accuracy held out."""
    rows = []
    for _ in range(epochs):
        start = time.perf_counter()
        loss = one_epoch()  # reading the loss as a float has waited for the GPU
        seconds = time.perf_counter() - start
        rows.append((loss, seconds, *evaluate(model, *held_out)))
    names = ["train_loss", "seconds", "loss", "accuracy"]
    return {name: [round(row[i], 5) for row in rows] for i, name in enumerate(names)}
