"""An image for a language model, and the tokens that stand for it in the text."""

from typing import Any

import torch
from torch import Tensor

from book.errors import BookError
from book.predictor.hardware.machine import Machine
from book.predictor.workloads.hugging_face.inputs import Arguments, Example, setting
from book.predictor.workloads.module import module_step


class ImageFeatures(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model if hasattr(model, "get_image_features") else model.base_model

    def forward(self, **image: Any) -> Tensor:
        features = self.model.get_image_features(**image)
        features = getattr(features, "pooler_output", features)
        parts = [features] if isinstance(features, Tensor) else features
        return torch.cat([part.reshape(-1, part.shape[-1]) for part in parts])


def with_image(example: Example, inputs: Arguments, machine: Machine) -> Arguments:
    """Only the vision tower knows how many tokens an image becomes, so it is traced first."""
    model, failures = example.model, []
    for image in example.image_layouts():
        try:
            trace = module_step(ImageFeatures(model), image).trace(machine)
        except BookError as error:
            failures.append(str(error).splitlines()[0])
            continue
        count = trace.operations[-1].writes[0].shape[0]
        token = setting([model.config], "image_token_id", "image_token_index")
        text = inputs["input_ids"]
        tokens = torch.cat([text[:, :1], torch.full((1, count), token), text[:, 1:]], dim=1)
        kinds = {"mm_token_type_ids", "token_type_ids"} & set(example.accepted)
        return (
            inputs
            | image
            | {"input_ids": tokens}
            | dict.fromkeys(kinds, (tokens == token).long())
        )
    raise BookError(
        f"cannot make an image for {type(model).__name__} ({failures[0]}): "
        "give --images 0 for text alone, or build the inputs in a FILE.py:FUNCTION"
    )
