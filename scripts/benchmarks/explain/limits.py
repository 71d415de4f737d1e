"""Give `explain` something past one of its limits, and note how long it takes to refuse."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import torch
from torch import nn

from book.errors import BookError
from book.explain import explain

Attempt = Callable[[], object]


class Endless(nn.Linear):
    def forward(self, x: torch.Tensor) -> Any:
        while True:
            x = super().forward(x).relu()


class Logging(nn.Linear):
    def forward(self, x: torch.Tensor) -> Any:
        while True:
            x = super().forward(x).relu()
            print(x.mean().item())


class Growing(nn.Linear):
    def forward(self, x: torch.Tensor) -> Any:
        while True:
            x = torch.cat([x, super().forward(x)[-1:]])


class Hoarding(nn.Linear):
    """Its tensors owe nothing to a weight, so a trace would compute them."""

    def forward(self, x: torch.Tensor) -> Any:
        return [x + n for n in count()]


class Restless(torch.optim.SGD):
    def step(self, closure: Any = None) -> Any:
        while True:
            super().step()


def training(model: nn.Module, optimizer: Any = torch.optim.SGD) -> Attempt:
    return partial(explain, model, torch.ones(1024, 1024), torch.sum, optimizer, machine="h100")


def endless_backward() -> Attempt:
    model = nn.Linear(1024, 8)
    model.weight.register_hook(lambda gradient: [gradient * n for n in count()])
    return training(model)


def command(**settings: Any) -> Attempt:
    import transformers  # noqa: F401, as imports are not timed

    from book.predictor.hardware.catalogue import GPUS
    from book.predictor.workloads.hugging_face import Recipe, hugging_face_step

    Path("config.json").write_text(json.dumps(settings))
    return lambda: hugging_face_step("config.json", Recipe(train=True)).trace(GPUS["h100"])


CASES: dict[str, Callable[[], Attempt]] = {
    "An endless forward pass": lambda: training(Endless(1024, 1024)),
    "One that logs a value": lambda: training(Logging(1024, 1024)),
    "One whose shapes grow": lambda: training(Growing(1024, 1024)),
    "One that keeps 4 MB a turn": lambda: training(Hoarding(8, 8)),
    "An endless backward pass": endless_backward,
    "An endless update": lambda: training(nn.Linear(1024, 8), Restless),
    "100 000 modules": lambda: training(nn.Sequential(*(nn.ReLU() for _ in range(100_000)))),
    "A million layers": partial(command, model_type="llama", num_hidden_layers=10**6),
    "60 000 experts": partial(command, model_type="switch_transformers", num_experts=60_000),
}


def time_refusal(case: str) -> dict[str, float]:
    explain(
        nn.Linear(1, 1), torch.ones(1), torch.sum, torch.optim.SGD, machine="h100"
    )  # imports
    attempt = CASES[case]()
    start = time.perf_counter()
    try:
        attempt()
    except BookError as error:
        if "limit" not in str(error):
            raise
        return {"refusal": time.perf_counter() - start}
    sys.exit(f"not refused: {case}")


if __name__ == "__main__":
    Path("seconds.json").write_text(json.dumps(time_refusal(sys.argv[1])))
