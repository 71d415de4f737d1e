"""Build the model on the `meta` device, where it takes no memory."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import torch
from torch.nn.modules.module import register_module_module_registration_hook

from book.errors import BookError, unknown
from book.predictor.workloads.hugging_face.configuration import (
    Configuration,
    building,
    class_of,
    config_of,
    library,
)
from book.predictor.workloads.hugging_face.recipe import Recipe

TIMM_RESNETS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}
MOST_MODULES = 20_000  # Llama 3.1 405B has 1,644


@contextmanager
def limited_modules() -> Iterator[None]:
    """Whatever a configuration calls its depth, building stops at the limit."""
    made, builder = count(1), threading.get_ident()

    def check(*_: Any) -> None:
        if threading.get_ident() == builder and next(made) > MOST_MODULES:
            raise BookError(f"the model has more modules than the limit of {MOST_MODULES}")

    with register_module_module_registration_hook(check):
        yield


def empty_model(configuration: Configuration, recipe: Recipe, dtype: torch.dtype) -> Any:
    with building(configuration.source), warnings.catch_warnings(action="ignore"):
        build = diffusers_model if configuration.is_diffusers else transformers_model
        model = build(configuration, recipe, dtype).train(recipe.train)
        if recipe.checkpointing:
            enable_checkpointing(model)
    return model


def transformers_model(configuration: Configuration, recipe: Recipe, dtype: torch.dtype) -> Any:
    config = config_of(configuration)
    named = class_of(config, recipe.model_class, generates=bool(recipe.generate))
    # A type may borrow another's class whole, or use only a multimodal model's language model.
    sees = "vision_config" in named.config_class.sub_configs
    if not (sees or isinstance(config, named.config_class)):
        config = config.get_text_config(decoder=True)
    has_stand_in = replace_timm_resnet(config)
    attention = {"attn_implementation": recipe.attention} if recipe.attention else {}
    with torch.device("meta"), limited_modules():
        model = named._from_config(config, dtype=dtype, **attention)
    if has_stand_in:  # DETR freezes this ResNet, and not timm's
        model.requires_grad_(True)
    # As `from_pretrained` does, for layers that overflow in 16 bits.
    wide = set(getattr(model, "_keep_in_fp32_modules_strict", None) or ())
    if dtype == torch.float16:
        wide |= set(getattr(model, "_keep_in_fp32_modules", None) or ())
    for name, parameter in model.named_parameters():
        if any(f".{part}." in f".{name}." for part in wide):
            parameter.data = parameter.data.float()
    return model


def replace_timm_resnet(config: Any) -> bool:
    """transformers has the same network, so a detector's backbone needs no other library."""
    backbone: Any = getattr(config, "backbone_config", None)
    depths = TIMM_RESNETS.get(getattr(backbone, "backbone", ""))
    if not depths or backbone.output_stride:
        return False
    config.backbone_config = library("transformers").ResNetConfig(
        num_channels=backbone.num_channels, depths=depths, out_indices=backbone.out_indices
    )
    return True


def diffusers_model(configuration: Configuration, recipe: Recipe, dtype: torch.dtype) -> Any:
    diffusers = library("diffusers")
    name = recipe.model_class or str(configuration.settings["_class_name"])
    if not hasattr(diffusers, name):
        raise unknown("diffusers class", name, dir(diffusers))
    with torch.device("meta"), limited_modules():
        return getattr(diffusers, name).from_config(configuration.settings).to(dtype)


def supports_checkpointing(model: Any) -> bool:
    names = "supports_gradient_checkpointing", "_supports_gradient_checkpointing"
    return any(getattr(model, name, False) for name in names)


def enable_checkpointing(model: Any) -> None:
    if not supports_checkpointing(model):
        raise BookError(f"{type(model).__name__} does not support checkpointing")
    if hasattr(model, "enable_gradient_checkpointing"):  # diffusers
        return model.enable_gradient_checkpointing()
    enable = getattr(model, "activation_checkpointing_enable", None)
    (enable or model.gradient_checkpointing_enable)({"use_reentrant": False})
