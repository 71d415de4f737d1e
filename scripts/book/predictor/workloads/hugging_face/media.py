"""An image or a sound for a language model, and the tokens that stand for it in the text."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.workloads.hugging_face.inputs import Arguments, Example
from book.predictor.workloads.module import module_step


class Features(torch.nn.Module):
    """One row for each token."""

    def __init__(self, model: Any, medium: str) -> None:
        super().__init__()
        self.method = f"get_{medium}_features"
        self.model = model if hasattr(model, self.method) else model.base_model

    def forward(self, **inputs: Any) -> Tensor:
        features = getattr(self.model, self.method)(**inputs)
        if isinstance(features, Mapping):
            features = features.get("pooler_output", features.get("last_hidden_state"))
        parts = [features] if isinstance(features, Tensor) else features
        return torch.cat([part.reshape(-1, part.shape[-1]) for part in parts])


def with_media(example: Example, inputs: Arguments, machine: Machine) -> Arguments:
    """An image if the model takes one, else a sound. A report names any part that never ran."""
    if example.token_for("image") is not None and example.recipe.images != 0:
        try:
            return with_tokens(example, inputs, "image", example.image_layouts(), machine)
        except BookError as error:
            raise BookError(
                f"cannot make an image for {type(example.model).__name__} ({error}): "
                "give --images 0 for text alone, or build the inputs in a FILE.py:FUNCTION"
            ) from None
    if example.token_for("audio") is not None and example.token_for("image") is None:
        with suppress(BookError):
            return with_tokens(example, inputs, "audio", example.audio_layouts(), machine)
    return inputs


def with_tokens(
    example: Example,
    inputs: Arguments,
    medium: str,
    layouts: Iterable[Arguments],
    machine: Machine,
) -> Arguments:
    """Only the medium's own tower knows how many tokens it makes, so that is traced first."""
    model, failures = example.model, []
    for layout in layouts:
        try:
            step = module_step(Features(model, medium), layout)
            count = step.trace(machine).operations[-1].writes[0].shape[0]
        except BookError as error:
            failures.append(error)
            continue
        text, token = inputs["input_ids"], example.token_for(medium) or 0
        tokens = torch.cat([text[:, :1], text.new_full((1, count), token), text[:, 1:]], dim=1)
        kinds = {"mm_token_type_ids", "token_type_ids"} & set(example.accepted)
        marks = dict.fromkeys(
            kinds if medium == "image" else (), torch.eq(tokens, token).long()
        )
        return inputs | layout | {"input_ids": tokens} | marks
    if not failures:
        raise BookError("its arguments are not known")
    furthest = max(failures, key=lambda error: getattr(error, "products", 0))
    raise BookError(str(furthest).splitlines()[0])
