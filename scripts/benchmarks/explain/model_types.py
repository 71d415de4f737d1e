"""The share of transformers' own model types that `book explain` can trace, for each task."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

import transformers
from transformers.models.auto import modeling_auto

from book.errors import BookError
from book.files import write_file
from book.predictor.hardware.catalogue import GPUS
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step

TASKS = {
    "CausalLM": "CAUSAL_LM",
    "MaskedLM": "MASKED_LM",
    "Seq2SeqLM": "SEQ_TO_SEQ_CAUSAL_LM",
    "ImageClassification": "IMAGE_CLASSIFICATION",
    "ImageTextToText": "IMAGE_TEXT_TO_TEXT",
    "SpeechSeq2Seq": "SPEECH_SEQ_2_SEQ",
    "CTC": "CTC",
    "ObjectDetection": "OBJECT_DETECTION",
    "ZeroShotImageClassification": "ZERO_SHOT_IMAGE_CLASSIFICATION",
}
DEPTH = re.compile(
    r"^(num_(hidden_|decoder_|encoder_)?layers|n_layers?|(en|de)coder_layers|depth)$"
)
LAYER_NUMBERS = re.compile(
    r"(layers?|block|visual|attn)_ind(ices|exes)$|^cross_attention_layers$"
)
IMAGE = re.compile("pixel_values|patches")
TOKEN = re.compile(r"_token_(id|index)$")
LAYERS, TOKENS = 2, 16
IDEFICS, BLIPS = ("idefics3", "smolvlm"), ("blip-2", "instructblip")
GLMS = ("glm4v", "glm46v", "glmga")
# The library cannot run these defaults either, or not with two layers and so few tokens.
MENDED: dict[str, dict[str, Any]] = {
    "granitemoehybrid": {"layer_types": ["linear_attention", "full_attention"]},
    "lfm2_moe": {"layer_types": ["conv", "full_attention"]},
    "jamba": {"attn_layer_offset": 1, "attn_layer_period": 2},
    "recurrent_gemma": {"block_types": ["recurrent", "attention"]},
    "xlstm": {"num_blocks": LAYERS},
    "xmod": {"default_language": "en_XX"},
    "esm": {"pad_token_id": 1, "mask_token_id": 2},
    "nemotron": {"num_key_value_heads": 8},
    "reformer": {"axial_pos_shape": [4, 4]},
    **{name: {"head_dim": 128} for name in ("hunyuan_v1_dense", "hunyuan_v1_moe", "ministral")},
    "qwen2_vl": {"vision_config": {"hidden_size": 8192}},
    "aya_vision": {"vision_config": {"num_attention_heads": 16, "image_size": 364}},
    "aria": {"vision_config": {"image_size": 490, "patch_size": 14}},
    "llama4": {"vision_config": {"hidden_size": 1408, "vision_output_dim": 4096}},
    "janus": {"vision_config": {"projection_dim": 4096}},
    "vipllava": {"vision_feature_layers": [-2, -1]},
    **{name: {"vision_config": {"patch_size": 14}} for name in IDEFICS},
    **{
        name: {"text_config": {"rope_parameters": {"partial_rotary_factor": 0.5}}}
        for name in GLMS
    },
    **{name: {"image_token_index": 9} for name in BLIPS},
}
# Some defaults leave these empty, and every published configuration sets them.
REQUIRED: dict[str, Any] = {"num_experts_per_tok": 2, "n_routed_experts": 8, "num_experts": 8}
REQUIRED |= {"n_group": 1, "topk_group": 1, "n_shared_experts": 1, "moe_intermediate_size": 64}
REQUIRED |= {"vocab_size": 1024, "attn_layer_indices": [1], "decoder_start_token_id": 0}


def completed(settings: dict[str, Any]) -> dict[str, Any]:
    parts = {
        key: completed(value) for key, value in settings.items() if isinstance(value, dict)
    }
    empty = {key: value for key, value in REQUIRED.items() if settings.get(key, 0) is None}
    return settings | parts | empty


def matched(settings: dict[str, Any]) -> dict[str, Any]:
    """Each part of a multimodal model has defaults of its own, which need not fit together."""
    text, vision = settings.get("text_config"), settings.get("vision_config")
    if not (isinstance(text, dict) and isinstance(vision, dict)):
        return settings
    ids = [n for key, n in settings.items() if TOKEN.search(key) and isinstance(n, int)]
    if text.get("vocab_size"):
        text = text | {"vocab_size": max([text["vocab_size"], *(n + 1 for n in ids)])}
    if "out_hidden_size" in vision:
        vision = vision | {"out_hidden_size": text["hidden_size"]}
    return settings | {"text_config": text, "vision_config": vision}


def merged(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    parts = {k: merged(settings[k], v) for k, v in changes.items() if isinstance(v, dict)}
    return settings | changes | parts


def shallow(settings: dict[str, Any]) -> dict[str, Any]:
    """With two layers. Widths cost a trace nothing, so they stay as the library has them."""
    depths = {n for key, n in settings.items() if DEPTH.match(str(key)) and isinstance(n, int)}

    def cut(key: str, value: Any) -> Any:
        if key == "per_layer_config":  # it is made again for the new depth
            return None
        if key in ("out_features", "out_indices") and depths and "stage_names" in settings:
            return None
        if isinstance(value, dict):
            return shallow(value)
        if key == "mm_tokens_per_image":  # Gemma's default is more than its image has patches
            return 49
        if LAYER_NUMBERS.search(key) and isinstance(value, list):
            return [min(n, LAYERS - 1) for n in value]
        if key == "depths" and isinstance(value, list):  # of each stage
            return [min(n, LAYERS) if isinstance(n, int) else n for n in value]
        if isinstance(value, list) and len(value) in depths and len(value) > 4:
            return [value[0], next((each for each in value if each != value[0]), value[0])]
        return min(value, LAYERS) if DEPTH.match(key) and isinstance(value, int) else value

    return {key: cut(str(key), value) for key, value in settings.items()}


def failure_of(kind: str, task: str) -> str:
    """Empty if a training step and inference both trace."""
    try:
        default = completed(transformers.CONFIG_MAPPING[kind]().to_dict()) | {
            "model_type": kind
        }
    except Exception as error:
        return f"it has no default configuration: {error}"
    settings = merged(matched(shallow(default)), MENDED.get(kind, {}))
    for train in (True, False):
        recipe = Recipe(train, model_class=f"AutoModelFor{task}", batch=2, length=TOKENS)
        try:
            assumed = hugging_face_step(settings, recipe).trace(GPUS["a100-80"]).assumed
        except BookError as error:
            return f"{'training' if train else 'inference'}: {error}"
        if task == "ImageTextToText" and not IMAGE.search(assumed["inputs"]):
            return "it was given no image"
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS)[:5])
    parser.add_argument("--types", nargs="+", default=[], help="default: all")
    parser.add_argument("--keep", type=Path, help="a file of results, to go on from")
    args = parser.parse_args()
    transformers.logging.set_verbosity_error()
    failures = json.loads(args.keep.read_bytes()) if args.keep and args.keep.exists() else {}
    rows = []
    for task in args.tasks:
        kinds = getattr(modeling_auto, f"MODEL_FOR_{TASKS[task]}_MAPPING_NAMES")
        keys = {f"{task} {kind}": kind for kind in kinds if kind in (args.types or kinds)}
        for key in (key for key in keys if args.types or key not in failures):
            failures[key] = " ".join(failure_of(keys[key], task).split())
            if failures[key]:
                print(f"{key}: {failures[key][:600]}", flush=True)
            if args.keep:
                write_file(args.keep, json.dumps(failures))
        if keys:
            traced = sum(not failures[key] for key in keys)
            rows.append(f"| `{task}` | {len(keys)} | {traced} | {traced / len(keys):.0%} |")
    print(f"\ntransformers {transformers.__version__}\n")
    print("| Task | Types | Traced | Share |", "|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
