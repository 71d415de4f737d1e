"""Make a model's forward pass into the prefill and one step of greedy decoding."""

import inspect
from functools import partial
from typing import Any

import torch
from torch import Tensor

from book.errors import BookError
from book.predictor.passes.decode import SAMPLER


class Sampler(torch.nn.Module):
    def forward(self, logits: Tensor) -> Tensor:
        return logits[:, -1].to(torch.float32, copy=True).argmax(-1, keepdim=True)


def make_generating(model: Any, static_length: int | None) -> None:
    """With `static_length` the cache is made at that size, as CUDA graphs need."""
    model.add_module(SAMPLER, Sampler())
    model.forward = partial(two_tokens, model, static_length)


def two_tokens(model: Any, static_length: int | None, **prompt: Any) -> Any:
    import transformers  # which a function or a script does without

    forward, sample = partial(type(model).forward, model), model.get_submodule(SAMPLER)
    accepted = inspect.signature(forward).parameters
    options: dict[str, Any] = {"use_cache": True}
    if "logits_to_keep" in accepted:
        options["logits_to_keep"] = 1
    name = next(
        (n for n in ("cache", "past_key_values", "cache_params") if n in accepted), None
    )
    if name is None:
        raise BookError(
            f"{type(model).__name__} keeps no cache, so its decoding is not modelled"
        )
    if static_length and not model.config.is_encoder_decoder:
        prompt[name] = transformers.StaticCache(model.config, max_cache_len=static_length)
    output = forward(**prompt, **options)
    state = {name: getattr(output, name)}
    if model.config.is_encoder_decoder:
        state["encoder_outputs"] = transformers.modeling_outputs.BaseModelOutput(
            output.encoder_last_hidden_state
        )
    logits = output.logits
    del output
    token = sample(logits)
    del logits
    state["decoder_input_ids" if model.config.is_encoder_decoder else "input_ids"] = token
    return sample(forward(**state, **options).logits), state
