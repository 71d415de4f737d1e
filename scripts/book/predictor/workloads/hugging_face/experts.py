"""For a few tokens, transformers copies the chosen experts and multiplies by the copies.

How few depends on the card's bandwidth. So a trace notes what the library was asked, and the
library is asked again for another card or batch, which takes no trace.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from book.predictor.capture.cuda.runtime import description_of, forget_the_card
from book.predictor.capture.patching import home_of, patched
from book.predictor.capture.recorder import ACTIVE
from book.predictor.hardware.machine import Machine

LIBRARY, CHOOSER = "transformers.integrations.moe", "get_best_experts_implementation"


def chooses_for_experts(model: Any) -> bool:
    configs = (getattr(m, "config", None) for m in model.modules() if hasattr(m, "has_gate"))
    return any(getattr(c, "_experts_implementation", None) == "auto" for c in configs)


class Question(NamedTuple):
    module: str
    tokens: float  # for each example
    chosen: int  # experts for each token


@dataclass(frozen=True)
class ExpertChoices:
    model: Any
    asked: set[Question] = field(default_factory=set)

    @contextmanager
    def noting(self, batch: int) -> Iterator[None]:
        def note(choose: Any, experts: Any, states: torch.Tensor, index: torch.Tensor) -> Any:
            module = ACTIVE.get().modules[-1]
            self.asked.add(Question(module, states.shape[0] / batch, index.shape[-1]))
            return choose(experts, states, index)

        with patched({f"{LIBRARY}.{CHOOSER}": note} if chooses_for_experts(self.model) else {}):
            yield

    def on(self, machine: Machine, batch: int) -> tuple[str, ...]:
        """The library's answer to each question that a trace has put to it."""

        def answer(question: Question) -> str:
            rows = torch.empty(round(question.tokens * batch), question.chosen, device="meta")
            choose = getattr(home_of(LIBRARY), CHOOSER)
            return str(choose(self.model.get_submodule(question.module), rows, rows))

        if not (self.asked and machine.is_gpu):
            return ()
        patches = description_of(machine) | {f"{LIBRARY}.get_device_type": lambda *_: "cuda"}
        try:
            with patched(patches), torch.no_grad():
                return tuple(map(answer, sorted(self.asked)))
        finally:
            forget_the_card()
