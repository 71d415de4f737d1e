"""How well does a three-layer network read handwritten digits?"""

import tempfile
from functools import partial
from pathlib import Path

import torch
from matplotlib.figure import Figure
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from helpers.images import load_images
from helpers.plots import BLUE, ORANGE, chart, legend_above
from helpers.report import Result, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value, byte_size, duration
from shared.digit_pictures import draw_images, pixels_as_hex
from shared.mnist_network import (
    evaluate,
    learning_curves,
    make_model,
    predict,
    train_epoch,
    train_step,
)
from shared.read_mnist import read_mnist

EPOCHS, LEARNING_RATE = 10, 1e-3


def save_and_reload(model: nn.Module, path: Path, device: torch.device) -> nn.Module:
    torch.save(model.state_dict(), path)
    fresh = make_model().to(device)  # the file holds numbers; the code gives the structure
    fresh.load_state_dict(torch.load(path, map_location=device, weights_only=True))
    return fresh


def main() -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    train, test = ([t.to(device) for t in read_mnist(part)] for part in ("train", "t10k"))
    torch.manual_seed(0)
    model = make_model().to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE)
    for epoch in range(1, EPOCHS + 1):
        loss = train_epoch(model, optimizer, *train)
        test_loss, accuracy = evaluate(model, *test)
        print(f"epoch {epoch}: loss {loss:.3f}, test loss {test_loss:.3f}, {accuracy:.1f}%")


def main_loader() -> None:
    images, labels = read_mnist("train")
    loader = DataLoader(TensorDataset(images, labels), batch_size=64, shuffle=True)
    model = make_model()
    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE)
    for x, y in loader:  # one epoch; on a GPU, move x and y here
        train_step(model, optimizer, x, y)
    print(
        f"{len(loader)} batches: {evaluate(model, *read_mnist('t10k'))[1]:.1f}% of test images"
    )


def measure(device: torch.device) -> Data:
    train, test = load_images("mnist", device)
    model = make_model().to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE)
    with cpu_threads(1), tempfile.TemporaryDirectory() as folder:
        one_epoch = partial(train_epoch, model, optimizer, *train)
        curves = learning_curves(model, one_epoch, test, EPOCHS)
        logits = predict(model, test.images)
        path = Path(folder, "mnist.pt")
        reloaded = predict(save_and_reload(model, path, device), test.images)
        file_bytes = path.stat().st_size
        train_accuracy = evaluate(model, *train)[1]
    confidence, guesses = logits.softmax(dim=1).max(dim=1)
    wrong = (guesses != test.labels).nonzero().flatten()
    surest = wrong[confidence[wrong].argsort(descending=True)[:12]]
    return curves | {
        "device": device.type,
        "train_images": len(train.labels),
        "test_images": len(test.labels),
        "parameters": sum(p.numel() for p in model.parameters()),
        "train_accuracy": train_accuracy,
        "errors": len(wrong),
        "misread": [
            {
                "pixels": pixels_as_hex(test.images[i]),
                "label": int(test.labels[i]),
                "guess": int(guesses[i]),
                "confidence": float(confidence[i]),
            }
            for i in surest
        ],
        "file_bytes": file_bytes,
        "reload_difference": (logits - reloaded).abs().max().item(),
    }


def summary(data: Data) -> dict[str, Value]:
    accuracy, steps = data["accuracy"][-1], -(-data["train_images"] // 64)
    standard_error = (accuracy * (100 - accuracy) / data["test_images"]) ** 0.5
    return {
        "accuracy": Value(accuracy, "%", digits=3),
        "parameters": Value(data["parameters"]),
        "train_images": Value(data["train_images"]),
        "test_images": Value(data["test_images"]),
        "steps_per_epoch": Value(steps),
        "first_accuracy": Value(data["accuracy"][0], "%", digits=3),
        "train_accuracy": Value(data["train_accuracy"], "%", digits=3),
        "margin": Value(2 * standard_error, digits=2),
        "errors": Value(data["errors"]),
        "confidence": Value(100 * data["misread"][0]["confidence"], "%", digits=4),
        "training_time": duration(sum(data["seconds"])),
        "step_time": duration([seconds / steps for seconds in data["seconds"]]),
        "file_size": byte_size(data["file_bytes"]),
        "reload_difference": Value(data["reload_difference"]),
    }


def claims(data: Data) -> Claims:
    halfway = data["train_loss"][(len(data["train_loss"]) - 1) // 2]
    return {
        "accurate": data["accuracy"][-1] >= (97.5 if data["train_images"] == 60_000 else 90),
        "first_epoch_does_most": data["accuracy"][0] > 75,
        "test_loss_starts_lower": data["loss"][0] < data["train_loss"][0],
        "curves_cross": data["loss"][-1] > data["train_loss"][-1],
        "training_loss_falls": data["train_loss"][-1] < 0.8 * halfway,
        "better_on_training_set": data["train_accuracy"] > data["accuracy"][-1] + 0.5,
        "confidently_wrong": data["misread"][0]["confidence"] > 0.95,
        "four_bytes_each": 1 <= data["file_bytes"] / (4 * data["parameters"]) < 1.02,
        "reload_is_exact": data["reload_difference"] == 0,
    }


TEXT = {
    "vi": {
        "caption": "{} epoch trên MNIST, và những ảnh kiểm tra mà mạng đoán sai với độ tự "
        "tin cao nhất (nhãn → dự đoán).",
        "curves": "Mất mát trên hai tập và độ chính xác trên tập kiểm tra sau mỗi epoch.",
        "digits": "Các chữ số bị đoán sai, kèm nhãn và dự đoán của mạng.",
        "train": "tập huấn luyện",
        "test": "tập kiểm tra",
        "loss": "mất mát",
        "accuracy": "độ chính xác (%)",
    },
    "en": {
        "caption": "{} epochs on MNIST, and the test images that the network misreads with "
        "the most confidence (label → prediction).",
        "curves": "Training loss, test loss and test accuracy after each epoch.",
        "digits": "Misread digits, each with its label and the network's prediction.",
        "train": "training set",
        "test": "test set",
        "loss": "loss",
        "accuracy": "accuracy (%)",
    },
}


def draw_curves(data: Data, text: dict[str, str]) -> Figure:
    figure, (top, bottom) = chart(text["curves"], 4.2, nrows=2, sharex=True)
    epochs = range(1, len(data["loss"]) + 1)
    top.plot(epochs, data["train_loss"], "o-", color=BLUE, label=text["train"])
    top.plot(epochs, data["loss"], "s-", color=ORANGE, label=text["test"])
    top.set(ylabel=text["loss"], ylim=(0, None))
    bottom.plot(epochs, data["accuracy"], "s-", color=ORANGE)
    bottom.set(xlabel="epoch", ylabel=text["accuracy"], xticks=epochs)
    legend_above(figure)
    return figure


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    images = [case["pixels"] for case in data["misread"]]
    titles = [f"{case['label']} → {case['guess']}" for case in data["misread"]]
    digits = draw_images(text["digits"], images, titles, columns=6)
    return Result(text["caption"].format(len(data["loss"])), draw_curves(data, text), digits)


if __name__ == "__main__":
    report(show, summary, claims, measure)
