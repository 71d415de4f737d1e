"""A step for a Hugging Face model, from its configuration alone: no weights are fetched."""

import inspect
import json
from pathlib import Path
from typing import Any

import torch

from book.errors import BookError, unknown


def step_for(
    source: str,
    training: bool,
    batch: int | None = None,
    length: int | None = None,
    dtype: str | None = None,
    attention: str | None = None,
) -> dict[str, Any]:
    if min(n for n in (batch, length, 1) if n is not None) < 1:
        raise BookError("--batch and --length must be 1 or more")
    try:
        import transformers
    except ImportError:
        raise BookError(
            "a Hugging Face model needs `pip install transformers`; "
            "for a model of your own, give FILE.py:FUNCTION"
        ) from None
    transformers.logging.set_verbosity_error()
    try:
        config = configuration(transformers, source)
        model = empty_model(transformers, config, dtype, attention).train(training)
    except BookError:
        raise
    except Exception as error:  # transformers and its hub raise errors of many classes
        reason = " ".join(str(error).split())[:300]
        raise BookError(f"cannot build a model from '{source}': {reason}") from None
    inputs = inputs_for(model, batch or 1, length)
    if not training:
        return {"model": model, "inputs": inputs}
    if (labels := labels_for(model, inputs)) is None:
        return {"model": model, "inputs": inputs, "loss": lambda out: out[0].float().mean()}
    return {"model": model, "inputs": inputs | {"labels": labels}, "loss": lambda out: out.loss}


def configuration(transformers: Any, source: str) -> Any:
    file = Path(source, "config.json") if Path(source).is_dir() else Path(source)
    if file.suffix != ".json":
        return transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    settings = json.loads(file.read_bytes())
    if "model_type" not in settings:
        raise BookError(f"{file} has no `model_type`, so it is not a model's configuration")
    if settings["model_type"] not in transformers.CONFIG_MAPPING:
        raise unknown("model_type", str(settings["model_type"]), transformers.CONFIG_MAPPING)
    return transformers.AutoConfig.for_model(**settings)


def empty_model(
    transformers: Any, config: Any, dtype: str | None, attention: str | None
) -> Any:
    """Of the class that the configuration names, on the `meta` device."""
    if getattr(config, "quantization_config", None):
        raise BookError("quantised weights are not modelled: use the model's 16-bit release")
    named = getattr(transformers, (config.architectures or [""])[0], None)
    for table in ("SEQ_TO_SEQ_CAUSAL_LM", "MASKED_LM", "CAUSAL_LM"):
        named = named or getattr(transformers, f"MODEL_FOR_{table}_MAPPING").get(
            type(config), None
        )
    named = named or transformers.MODEL_MAPPING[type(config)]
    with torch.device("meta"):
        model = named(config)
    if attention:
        model.set_attn_implementation(attention)
    return model.to(getattr(torch, dtype) if dtype else config.dtype or torch.float32)


def inputs_for(model: Any, batch: int, length: int | None) -> dict[str, Any]:
    config, name = model.config, model.main_input_name
    text, accepted = config.get_text_config(), inspect.signature(model.forward).parameters
    limit = getattr(text, "max_position_embeddings", None) or getattr(
        text, "max_target_positions", 512
    )
    tokens = torch.ones(batch, length or min(512, limit), dtype=torch.long)
    if name == "input_ids":
        inputs = {name: tokens}
    elif name == "pixel_values":
        side = getattr(config, "image_size", 224)
        sides = side if isinstance(side, list | tuple) else (side, side)
        shape = batch, getattr(config, "num_channels", 3), *sides
        inputs = {name: torch.empty(shape, dtype=model.dtype, device="meta")}
    elif name == "input_features" and hasattr(config, "max_source_positions"):
        shape = batch, config.num_mel_bins, 2 * config.max_source_positions
        inputs = {name: torch.empty(shape, dtype=model.dtype, device="meta")}
    else:
        raise BookError(f"cannot guess the shape of `{name}`: build it in a FILE.py:FUNCTION")
    if "decoder_input_ids" in accepted:
        inputs["decoder_input_ids"] = tokens.clone()
    return inputs | ({"use_cache": False} if model.training and "use_cache" in accepted else {})


def labels_for(model: Any, inputs: dict[str, Any]) -> torch.Tensor | None:
    """One for each example or for each token; None for a model without such a loss."""
    kind, first = type(model).__name__, next(iter(inputs.values()))
    if kind.endswith(("SequenceClassification", "ImageClassification")):
        is_regression = model.config.num_labels == 1
        return torch.zeros(len(first), dtype=model.dtype if is_regression else torch.long)
    if kind.endswith(("LM", "LMHeadModel", "ConditionalGeneration", "TokenClassification")):
        return torch.zeros_like(inputs.get("decoder_input_ids", first))
    return None
