"""What a model needs in order to compute its own loss, and a stand-in where it has none."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from book.predictor.workloads.hugging_face.inputs import SAMPLES_A_SECOND, Arguments, Example

LETTERS_A_SECOND = 15


def labels_for(example: Example, inputs: Arguments) -> Arguments:
    """For one example. Empty if the loss needs real data, as the matching of boxes does."""
    model, accepted = example.model, example.accepted
    kind, one = type(model).__name__, torch.zeros(1, dtype=torch.long)
    tokens = inputs.get("decoder_input_ids", inputs.get("input_ids"))
    if "start_positions" in accepted:
        return {"start_positions": one, "end_positions": one}
    if "return_loss" in accepted:  # a contrastive loss, as CLIP's
        return {"return_loss": True}
    if "labels" not in accepted:
        return {}
    if kind.endswith("TokenClassification") and tokens is not None:
        return {"labels": torch.zeros_like(tokens)}
    if kind.endswith("Classification") and not kind.endswith("FrameClassification"):
        if model.config.problem_type == "multi_label_classification":
            return {"labels": torch.zeros(1, model.config.num_labels)}
        return {"labels": one.to(model.dtype) if model.config.num_labels == 1 else one}
    if kind.endswith("CTC") and "input_values" in inputs:
        seconds = inputs["input_values"].shape[-1] // SAMPLES_A_SECOND
        return {"labels": torch.ones(1, max(1, LETTERS_A_SECOND * seconds), dtype=torch.long)}
    if tokens is not None and (model.can_generate() or kind.endswith(("LM", "LMHeadModel"))):
        return {"labels": tokens}
    return {}


def loss_of(output: Any) -> Tensor:
    if isinstance(output, Mapping) and output.get("loss") is not None:
        return output["loss"].mean() if output["loss"].dim() else output["loss"]
    parts = output.values() if isinstance(output, Mapping) else output
    parts = [output] if isinstance(output, Tensor) else parts
    means = [t.float().mean() for t in parts if isinstance(t, Tensor) and t.requires_grad]
    return torch.stack(means).sum()
