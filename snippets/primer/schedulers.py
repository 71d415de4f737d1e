"""What does each scheduler do to the learning rate over ten epochs?"""

import numpy as np
import torch
from torch.optim import lr_scheduler

from helpers.plots import BLUE, GREEN, ORANGE, PURPLE, RED, chart
from helpers.report import Result, report
from helpers.values import Data

EPOCHS, BATCHES = 10, 20
# An invented validation loss, which stops improving after four epochs.
VALIDATION = [0.9, 0.6, 0.5, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4]
SETTINGS: dict[str, dict[str, float]] = {
    "StepLR": {"step_size": 3, "gamma": 0.5},
    "ExponentialLR": {"gamma": 0.8},
    "CosineAnnealingLR": {"T_max": EPOCHS},
    "OneCycleLR": {"max_lr": 0.1, "total_steps": EPOCHS * BATCHES},
    "ReduceLROnPlateau": {"factor": 0.5, "patience": 1},
}


def learning_rates(name: str) -> list[float]:
    """The rate that each batch is trained with."""
    weight = torch.zeros(1, requires_grad=True)
    optimizer = torch.optim.SGD([weight], lr=0.1)
    scheduler = getattr(lr_scheduler, name)(optimizer, **SETTINGS[name])
    rates = []
    for epoch in range(EPOCHS):
        for _ in range(BATCHES):
            rates.append(optimizer.param_groups[0]["lr"])
            optimizer.step()
            if name == "OneCycleLR":  # counts batches
                scheduler.step()
        if name == "ReduceLROnPlateau":  # watches a measure
            scheduler.step(VALIDATION[epoch])
        elif name != "OneCycleLR":  # the others count epochs
            scheduler.step()
    return rates


TEXT = {
    "vi": {
        "caption": "Tốc độ học do năm bộ lập lịch của torch đặt ra. Ở biểu đồ cuối, ta giả "
        "định mất mát trên tập xác thực ngừng giảm sau epoch thứ tư.",
        "alt": "Năm lịch tốc độ học: bậc thang, hàm mũ, cosin, một chu kỳ và giảm khi mất mát "
        "chững lại.",
        "epochs": "số epoch đã qua",
        "rate": "tốc độ học",
    },
    "en": {
        "caption": "The learning rate as five of torch's schedulers set it. The last panel "
        "assumes a validation loss that stops falling after the fourth epoch.",
        "alt": "Five schedules: steps, exponential, cosine, one cycle, and cuts on a plateau.",
        "epochs": "epochs completed",
        "rate": "learning rate",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    figure, panels = chart(text["alt"], 5.6, nrows=len(SETTINGS), sharex=True, sharey=True)
    colors = [BLUE, ORANGE, GREEN, RED, PURPLE]
    for axes, name, color in zip(panels, SETTINGS, colors, strict=True):
        axes.plot(np.arange(EPOCHS * BATCHES) / BATCHES, learning_rates(name), color=color)
        arguments = ", ".join(f"{key}={value}" for key, value in SETTINGS[name].items())
        axes.set(title=f"{name}({arguments})", ylim=(0, 0.11), yticks=[0, 0.05, 0.1])
    panels[-1].set(xlabel=text["epochs"], xlim=(0, EPOCHS))
    panels[2].set(ylabel=text["rate"])
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show)
