"""Can two linear layers and gradient descent learn a circle, with and without a ReLU?"""

import random

import numpy as np
import torch

from helpers.plots import chart
from helpers.report import Result, report
from helpers.values import Claims, Data, Value
from mini.framework import (
    RADIUS,
    Linear,
    ReLU,
    Sequential,
    circle_accuracy,
    circle_points,
    cross_entropy,
)
from shared.circle_picture import draw_answers

DEVICES = ("cpu",)
WIDTH, STEPS, LEARNING_RATE = 16, 600, 0.3


def trained_network(with_relu: bool) -> Sequential:
    random.seed(0)
    bend = [ReLU()] if with_relu else []
    model = Sequential(Linear(2, WIDTH), *bend, Linear(WIDTH, 2))
    for _ in range(STEPS):
        x, labels = circle_points(32)  # a new batch
        for p in model.parameters():  # 1. clear
            p.grad = [0.0] * len(p.value)
        logits = model.forward(x)  # 2. forward
        _, dy = cross_entropy(logits, labels)  # 3. loss
        model.backward(dy)  # 4. backward
        for p in model.parameters():  # 5. update
            p.value = [w - LEARNING_RATE * dw for w, dw in zip(p.value, p.grad, strict=True)]
    return model


def main() -> None:
    for name, with_relu in [("with ReLU", True), ("without ReLU", False)]:
        print(f"{name}: {circle_accuracy(trained_network(with_relu)):.1%} of new points right")


def main_linear() -> None:
    layer = Linear(inputs=1, outputs=1)
    layer.rows[0].value, layer.bias.value = [1.0], [0.0]
    print("y:", layer.forward([[2.0]]))  # a batch of one example, of one number
    print("gradient of x:", layer.backward([[-8.0]]))
    print("gradient of w:", layer.rows[0].grad)


def main_loss() -> None:
    for logits in ([0.0, 0.0], [0.0, 3.0], [3.0, 0.0]):
        loss, (gradient,) = cross_entropy([logits], labels=[1])
        print(f"logits {logits}: loss {loss:.2f}, gradient", *(f"{g:+.2f}" for g in gradient))


def measure(device: torch.device) -> Data:
    ticks = np.linspace(-1, 1, 33).tolist()
    data: Data = {"ticks": ticks}
    for name, with_relu in [("bent", True), ("straight", False)]:
        model = trained_network(with_relu)
        logits = model.forward([[u, v] for v in ticks for u in ticks])
        margins = [round(inside - outside, 3) for outside, inside in logits]
        data[name] = {"accuracy": circle_accuracy(model), "margins": margins}
    return data


def summary(data: Data) -> dict[str, Value]:
    return {name: Value(100 * data[name]["accuracy"], "%") for name in ("bent", "straight")}


def claims(data: Data) -> Claims:
    return {
        "learns": data["bent"]["accuracy"] > 0.9,
        "straight_fails": data["straight"]["accuracy"] < 0.65,
    }


TEXT = {
    "vi": {
        "caption": "Mạng trả lời “bên trong” ở vùng xanh, “bên ngoài” ở vùng cam. Nét đứt là "
        "đường tròn thật.",
        "alt": "Khi có ReLU, vùng xanh gần trùng với hình tròn; khi không có ReLU, ranh giới "
        "là đường thẳng.",
        "bent": "có ReLU",
        "straight": "không có ReLU",
    },
    "en": {
        "caption": "The network answers “inside” in the blue region and “outside” in the "
        "orange one. The dashed line is the true circle.",
        "alt": "With ReLU the blue region nearly matches the circle; without it the boundary "
        "is straight.",
        "bent": "with ReLU",
        "straight": "without ReLU",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, planes = chart(text["alt"], 2.9, ncols=2, sharey=True)
    for plane, name in zip(planes, ("bent", "straight"), strict=True):
        draw_answers(plane, data["ticks"], data[name]["margins"], RADIUS)
        plane.set_title(text[name])
        plane.label_outer()
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
