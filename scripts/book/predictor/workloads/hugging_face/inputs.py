"""Inputs for a model, by the names of its arguments, with sizes from its configuration."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from book.errors import BookError
from book.predictor.workloads.hugging_face.recipe import Recipe

TOKENS, TARGET_TOKENS, IMAGE_SIDE, SECONDS = 512, 128, 224, 10
DETECTION_SIDE = 800  # these take any size, and DETR's processor makes the shorter side this
SAMPLES_A_SECOND, FRAMES_A_SECOND = 16_000, 100
DOCUMENT_PATCHES = 2048  # Pix2Struct's processor pads every image to so many
MOST_KNOWN = 2**22  # a larger batch of tokens is not made, so that it takes no memory

MAIN_INPUTS = (
    "input_ids",
    "input_values",
    "input_features",
    "pixel_values",
    "pixel_values_videos",
    "flattened_patches",
)

Arguments = dict[str, Any]


def setting(configs: Any, *names: str, default: Any = None) -> Any:
    """The first of these settings that one of the configurations has."""
    found = (getattr(config, name, None) for config in configs for name in names)
    return next(filter(None, found), default)


def repeated(example: Tensor, batch: int) -> Tensor:
    """One example's tensor, whose first dimension may be longer than 1, for a whole batch."""
    if example.is_meta or example.numel() * batch > MOST_KNOWN:
        shape = len(example) * batch, *example.shape[1:]
        return torch.empty(shape, dtype=example.dtype, device="meta")
    return torch.cat([example]).repeat(batch, *[1] * (example.dim() - 1))


@dataclass
class Example:
    """Makes the parts of one example, each with a batch of 1."""

    model: Any
    recipe: Recipe

    @cached_property
    def accepted(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(type(self.model).forward).parameters)

    def configs(self, *parts: str) -> list[Any]:
        config = self.model.config
        return [*filter(None, (getattr(config, part, None) for part in parts)), config]

    def floats(self, *shape: int) -> Tensor:
        return torch.empty(shape, dtype=self.model.dtype, device="meta")

    @cached_property
    def text_configs(self) -> list[Any]:
        return self.configs("text_config", "decoder")

    @cached_property
    def position_limit(self) -> int:
        names = "max_position_embeddings", "max_target_positions", "max_seq_len"
        limit = setting(self.text_configs, *names, default=TOKENS)
        tables = (m for name, m in self.model.named_modules() if "position_embed" in name)
        padding = setting(tables, "padding_idx")  # RoBERTa counts its positions from after it
        return limit - (padding + 1 if padding else 0) if limit > 0 else TOKENS

    def tokens(self, length: int) -> Tensor:
        """An ordinary token, and at the end the one by which some models find the end."""
        ids = {
            token
            for config in self.text_configs
            for key, value in vars(config).items()
            if key.endswith(("_token_id", "_token_index"))
            for token in (value if isinstance(value, list) else [value])
            if isinstance(token, int)
        }
        row = torch.full((1, length), min(set(range(len(ids) + 2)) - ids - {0}))
        end = setting(self.text_configs, "eos_token_id")
        if isinstance(end, int) and 0 <= end < setting(
            self.text_configs, "vocab_size", default=0
        ):
            row[0, -1] = end
        return row

    def text(self, default: int = TOKENS) -> Tensor:
        return self.tokens(self.recipe.length or min(default, self.position_limit))

    @cached_property
    def image_configs(self) -> list[Any]:
        return self.configs("vision_config", "encoder", "visual")

    @cached_property
    def image_sides(self) -> tuple[int, int]:
        detects = type(self.model).__name__.endswith(("Detection", "Segmentation"))
        usual = DETECTION_SIDE if detects else IMAGE_SIDE
        if "image_position_ids" in self.accepted:  # Gemma's processor makes about this
            usual = 48 * setting(self.image_configs, "patch_size", default=16)
        if "image_grid_thw" in self.accepted:  # a whole number of merged patches
            usual = 32 * setting(self.image_configs, "patch_size", default=14)
        side = setting(self.image_configs, "image_size", "img_size", default=usual)
        side = self.recipe.image_size or side
        return (side[-2], side[-1]) if isinstance(side, list | tuple) else (side, side)

    def image(self) -> Tensor:
        channels = setting(self.image_configs, "num_channels", "in_channels", default=3)
        frames = setting(self.image_configs, "num_frames", "frames_per_clip")
        is_video = frames and "video" in str(getattr(self.model, "input_modalities", ""))
        is_video = is_video or frames and "Video" in type(self.model).__name__
        return self.floats(1, *[frames] * bool(is_video), channels, *self.image_sides)

    def image_layouts(self) -> Iterator[Arguments]:
        """Each with what the model wants beside it."""
        beside = {}
        if "qformer_input_ids" in self.accepted:  # InstructBLIP's queries read the prompt too
            beside["qformer_input_ids"] = self.text()[:, :TARGET_TOKENS]
        if "image_merge_sizes" in self.accepted:
            beside["image_merge_sizes"] = torch.ones(1, dtype=torch.long)
        if "high_res_pixel_values" in self.accepted:
            side = self.model.config.high_res_vision_config.image_size
            beside["high_res_pixel_values"] = self.floats(1, 3, side, side)
        return (layout | beside for layout in self.pixel_layouts())

    def pixel_layouts(self) -> Iterator[Arguments]:
        """The ways in which processors hand a language model an image, the likeliest first."""
        image, configs = self.image(), self.image_configs
        sizes = torch.tensor([self.image_sides])
        more = {"image_sizes": sizes} if "image_sizes" in self.accepted else {}
        patch = setting(configs, "patch_size", default=14)
        patch = patch if isinstance(patch, int) else patch[-1]
        rows, columns = (side // patch for side in self.image_sides)
        if "image_grid_thw" in self.accepted:  # its processor rounds to whole merged patches
            merge = setting(configs, "spatial_merge_size", default=2)
            sides = (max(1, round(side / patch / merge)) for side in self.image_sides)
            rows, columns = (merge * side for side in sides)
        values = image.shape[-3] * patch**2
        patches = self.floats(1, rows * columns, values)
        if "image_grid_thw" in self.accepted:
            depth = setting(configs, "temporal_patch_size", "patch_temporal", default=1)
            grid = {"image_grid_thw": torch.tensor([[1, rows, columns]])}
            yield {"pixel_values": self.floats(rows * columns, depth * values)} | grid
            squares = self.floats(rows * columns, image.shape[-3], patch, patch)
            yield {"pixel_values": squares} | grid
        if "image_position_ids" in self.accepted:
            places = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).flip(1)
            yield {"pixel_values": patches, "image_position_ids": places[None]}
        if "spatial_shapes" in self.accepted:
            more = {"pixel_attention_mask": torch.ones(1, rows * columns, dtype=torch.int32)}
            more["spatial_shapes"] = torch.tensor([[rows, columns]])
            yield {"pixel_values": patches} | more
        if "aspect_ratio_ids" in self.accepted:  # Llama 3.2, which always pads to all its tiles
            tiles, length = setting(configs, "max_num_tiles"), self.text().shape[1]
            yield {
                "pixel_values": self.floats(1, 1, tiles, *image.shape[1:]),
                "aspect_ratio_ids": torch.ones(1, 1, dtype=torch.long),
                "aspect_ratio_mask": torch.ones(1, 1, tiles, dtype=torch.long),
                "cross_attention_mask": torch.ones(1, length, 1, tiles, dtype=torch.long),
            }
        if "image_attention_mask" in self.accepted:  # Idefics: which images each token sees
            seen = torch.ones(1, self.text().shape[1], 1, dtype=torch.bool)
            yield {"pixel_values": image[None], "image_attention_mask": seen}
        yield {"pixel_values": image} | more
        if more:  # LLaVA takes sizes only for some towers
            yield {"pixel_values": image}
        for tiles in (1, 2, 3, 5):  # the whole image, and perhaps its parts
            yield {"pixel_values": self.floats(1, tiles, *image.shape[1:])} | more
        yield {"pixel_values": patches}
        if "pixel_attention_mask" in self.accepted:  # which says that a tile is no padding
            is_real = torch.ones(1, 1, dtype=torch.bool)
            yield {"pixel_values": image[None], "pixel_attention_mask": is_real}

    def audio_layouts(self) -> Iterator[Arguments]:
        """For a language model. A spectrogram's time may come first or last."""
        if "input_features" in self.accepted:
            sound = self.audio("input_features")
            masks = {"input_features_mask", "feature_attention_mask"} & set(self.accepted)
            whole = torch.ones(1, max(sound.shape), dtype=torch.long)
            for features in (sound, sound.mT.contiguous()):
                yield {"input_features": features}
                yield {"input_features": features} | dict.fromkeys(masks, whole)
        elif "input_values" in self.accepted:
            yield {"input_values": self.audio("input_values")}

    def audio(self, name: str) -> Tensor:
        configs = self.configs("audio_config", "encoder_config", "encoder")
        seconds = self.recipe.seconds or SECONDS
        is_wave = setting(configs, "conv_dim") or not hasattr(self.model.config, "num_mel_bins")
        if name == "input_values" and is_wave:
            samples = seconds * setting(configs, "sampling_rate", default=SAMPLES_A_SECOND)
            channels = setting(configs, "audio_channels")
            return self.floats(1, *[channels] * bool(channels), samples)
        names = "num_mel_bins", "input_feat_per_channel", "feature_projection_input_dim"
        bins = setting(configs, *names, "input_dim", "feature_size", default=80)
        positions = setting(configs, "max_source_positions")
        if positions and setting(configs, "num_mel_bins"):  # Whisper's window is always whole
            return self.floats(1, bins, 2 * positions)
        fixed = setting(configs, "max_length") if name == "input_values" else None
        return self.floats(1, fixed or seconds * FRAMES_A_SECOND, bins)

    def noisy_sample(self) -> Arguments:
        """For a denoiser of diffusers, or its autoencoder."""
        config = self.model.config
        side = self.recipe.image_size or config.get("sample_size") or 64
        sides = side if isinstance(side, list | tuple) else (side, side)
        inputs: Arguments = {"sample": self.floats(1, config["in_channels"], *sides)}
        if "timestep" in self.accepted:
            inputs["timestep"] = torch.ones(1, dtype=torch.long)
        if "encoder_hidden_states" in self.accepted:
            width = config.get("encoder_hid_dim") or config["cross_attention_dim"]
            inputs["encoder_hidden_states"] = self.floats(1, self.recipe.length or 77, width)
        if (
            config.get("addition_embed_type") == "text_time"
        ):  # SDXL: a pooled text, and six sizes
            width = config["projection_class_embeddings_input_dim"]
            pooled = self.floats(1, width - 6 * config["addition_time_embed_dim"])
            inputs["added_cond_kwargs"] = {"text_embeds": pooled, "time_ids": self.floats(1, 6)}
        return inputs

    def token_for(self, medium: str) -> int | None:
        """That stands for a piece of an "image" or of "audio" in a language model's text."""
        parts = self.model, getattr(self.model, "base_model", None)
        has_tower = any(hasattr(part, f"get_{medium}_features") for part in parts)
        tower = "vision_config" if medium == "image" else "audio_config"
        has_tower = has_tower and getattr(self.model.config, tower, True) is not None
        if not (has_tower and "input_ids" in self.accepted):
            return None
        return setting([self.model.config], f"{medium}_token_id", f"{medium}_token_index")

    def arguments(self) -> Arguments:
        """All but the labels, and what a language model reads as tokens."""
        accepted = self.accepted
        if "sample" in accepted and isinstance(self.model.config, dict):  # as in diffusers
            return self.noisy_sample()
        main = getattr(self.model, "main_input_name", "")
        main = main if isinstance(main, str) else main[0]
        if main not in MAIN_INPUTS or main not in accepted:  # left at its default, or vague
            main = next((name for name in accepted if name in MAIN_INPUTS), main)
        inputs: Arguments = {}
        if main in ("input_values", "input_features"):
            inputs[main] = self.audio(main)
        elif main == "pixel_values_videos":
            inputs[main] = self.image()
        elif main == "flattened_patches":  # each with its row and its column
            values = setting(self.image_configs, "patch_embed_hidden_size", default=768)
            inputs[main] = self.floats(1, DOCUMENT_PATCHES, 2 + values)
        elif main == "pixel_values":
            inputs |= next(self.image_layouts())
        elif main != "input_ids" or main not in accepted:
            raise BookError(
                f"cannot guess the shape of `{main}`: build it in a FILE.py:FUNCTION"
            )
        if "input_ids" in accepted:
            inputs["input_ids"] = self.text()
            wants_image = "pixel_values" in accepted and self.recipe.images != 0
            has_tower = getattr(self.model.config, "vision_config", True) is not None
            if wants_image and has_tower and self.token_for("image") is None:
                inputs |= next(self.image_layouts())
        if self.recipe.image_size and "interpolate_pos_encoding" in accepted:
            inputs["interpolate_pos_encoding"] = True
        is_decoder_only = getattr(self.model.config, "use_decoder_only_language_model", False)
        if "decoder_input_ids" in accepted and not is_decoder_only:
            inputs["decoder_input_ids"] = self.text(
                TOKENS if "input_ids" in inputs else TARGET_TOKENS
            )
        return inputs
