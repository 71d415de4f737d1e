"""How much accuracy does a forgotten eval() cost?"""

import copy
from types import SimpleNamespace
from typing import Any

import torch
from torch import nn

from helpers.images import load_images
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value
from shared.read_mnist import read_mnist


@torch.no_grad()
def accuracy(model: nn.Module, test: Any, order: torch.Tensor, training: bool) -> float:
    model = copy.deepcopy(model).train(training)  # training mode would edit the buffers
    guesses = torch.cat([model(test.images[batch]).argmax(1) for batch in order.split(50)])
    return (guesses == test.labels[order]).float().mean().item()


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    images, labels = (tensor.to(device) for tensor in read_mnist("train"))
    test_images, test_labels = (tensor.to(device) for tensor in read_mnist("t10k"))
    model = nn.Sequential(
        nn.Linear(784, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 10)
    ).to(device)
    optimiser = torch.optim.Adam(model.parameters(), lr=2e-3)
    for batch in torch.randint(len(labels), (400, 64), device=device):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        optimiser.step()
    test = SimpleNamespace(images=test_images, labels=test_labels)
    orders = {"shuffled": torch.randperm(len(test_labels)), "sorted": test_labels.argsort()}
    for name, order in orders.items():
        right, wrong = (accuracy(model, test, order, training) for training in (False, True))
        print(f"{name}: {right:.1%} with eval(), {wrong:.1%} without")


def measure(device: torch.device) -> Data:
    train, test = load_images("mnist", device)
    model = nn.Sequential(
        nn.Linear(784, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 10)
    ).to(device)
    optimiser = torch.optim.Adam(model.parameters(), lr=2e-3)
    orders = {"shuffled": torch.randperm(len(test.labels)), "sorted": test.labels.argsort()}
    with cpu_threads(1):
        for batch in torch.randint(len(train.labels), (400, 64)).to(device):
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(model(train.images[batch]), train.labels[batch])
            loss.backward()
            optimiser.step()
        return {
            f"{mode}_{name}": accuracy(model, test, order.to(device), mode == "train")
            for mode in ("eval", "train")
            for name, order in orders.items()
        }


def summary(data: Data) -> dict[str, Value]:
    return {name: Value(100 * share, "%") for name, share in data.items()}


def claims(data: Data) -> Claims:
    return {
        "eval_ignores_order": abs(data["eval_shuffled"] - data["eval_sorted"]) < 0.001,
        "looks_plausible": 0 < data["eval_shuffled"] - data["train_shuffled"] < 0.1,
        "sorted_collapses": data["train_sorted"] < data["eval_sorted"] - 0.3,
    }


TEXT: Data = {
    "vi": {
        "caption": "Độ chính xác trên tập kiểm tra MNIST, cùng bộ trọng số, batch 50 ảnh.",
        "header": ["chế độ", "ảnh đã xáo trộn", "ảnh xếp theo nhãn"],
        "eval": "có gọi `eval()`",
        "train": "quên `eval()`",
    },
    "en": {
        "caption": "MNIST test accuracy of one set of weights, in batches of 50.",
        "header": ["mode", "images shuffled", "images sorted by label"],
        "eval": "with `eval()`",
        "train": "`eval()` forgotten",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    rows = [
        [text[mode], values[f"{mode}_shuffled"], values[f"{mode}_sorted"]]
        for mode in ("eval", "train")
    ]
    return Result(text["caption"], Table(text["header"], rows))


if __name__ == "__main__":
    report(show, summary, claims, measure)
