"""Does the pure-Python framework learn to tell the inside of a circle from the outside?"""

import random

import numpy as np
import torch

from helpers.plots import chart
from helpers.report import Result, report
from helpers.values import Claims, Data, Value
from mini.framework import (
    RADIUS,
    Adam,
    BatchNorm,
    Dropout,
    Parameter,
    batches,
    circle_accuracy,
    learn_circle,
    mini_network,
)
from shared.circle_picture import draw_answers

DEVICES = ("cpu",)
GRID = 33
WIDTH, EPOCHS = 16, 20


def main() -> None:
    random.seed(0)
    model = mini_network(WIDTH)
    for epoch, loss in enumerate(learn_circle(model, EPOCHS), 1):
        print(f"epoch {epoch:2}: loss {loss:.2f}")
    print(f"{circle_accuracy(model):.1%} of new points right")


def main_loader() -> None:
    x, labels = [[0.0], [0.1], [0.2], [0.3], [0.4]], [0, 1, 2, 3, 4]
    for epoch in (1, 2):
        print(f"epoch {epoch}:", [chosen for _, chosen in batches(x, labels, size=2)])


def main_adam() -> None:
    weights = Parameter([0.0, 0.0])
    optimizer = Adam([weights], lr=0.1)
    for step in (1, 2, 3):
        optimizer.zero_grad()
        weights.add_grad([1000.0, 0.001])
        optimizer.step()
        print(f"step {step}:", *(f"{w:.3f}" for w in weights.value))


def main_modes() -> None:
    random.seed(0)
    x = [[10.0], [20.0], [30.0], [40.0]]  # four examples, of one feature
    for layer in (Dropout(p=0.5), BatchNorm(features=1)):
        for _ in range(100):  # lets the running averages settle
            layer.forward(x)
        for mode in ("training", "evaluation"):
            layer.training = mode == "training"
            y = [round(value, 2) for (value,) in layer.forward(x)]
            print(f"{type(layer).__name__} in {mode}: {y}")


def measure(device: torch.device) -> Data:
    random.seed(0)
    model = mini_network(WIDTH)
    losses = learn_circle(model, EPOCHS)
    accuracy = circle_accuracy(model)
    ticks = np.linspace(-1, 1, GRID).tolist()
    logits = model.forward([[u, v] for v in ticks for u in ticks])
    return {
        "parameters": sum(len(p.value) for p in model.parameters()),
        "losses": losses,
        "accuracy": accuracy,
        "ticks": ticks,
        "margins": [round(inside - outside, 2) for outside, inside in logits],
    }


def summary(data: Data) -> dict[str, Value]:
    return {
        "parameters": Value(data["parameters"]),
        "first_loss": Value(data["losses"][0], digits=2),
        "last_loss": Value(data["losses"][-1], digits=2),
        "accuracy": Value(100 * data["accuracy"], "%"),
    }


def claims(data: Data) -> Claims:
    return {"learns": data["accuracy"] > 0.9}


TEXT = {
    "vi": {
        "caption": "Framework mini học cách nhận biết điểm nằm trong hình tròn. Vùng xanh là "
        "nơi mạng trả lời “bên trong”; nét đứt là đường tròn thật.",
        "alt": "Mất mát giảm dần theo epoch; bên cạnh là đường tròn thật và vùng mà mạng trả "
        "lời “bên trong”.",
        "loss": "mất mát huấn luyện",
    },
    "en": {
        "caption": "The mini framework learns the circle. The network answers “inside” in the "
        "blue region; the dashed line is the true circle.",
        "alt": "The loss falling by epoch, and the region called inside against the circle.",
        "loss": "training loss",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, (curve, plane) = chart(text["alt"], 4.8, nrows=2, height_ratios=[2, 3])
    curve.plot(range(1, len(data["losses"]) + 1), data["losses"], marker="o")
    curve.set(xlabel="epoch", ylabel=text["loss"], ylim=(0, None))
    curve.locator_params(axis="x", integer=True)
    draw_answers(plane, data["ticks"], data["margins"], RADIUS)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
