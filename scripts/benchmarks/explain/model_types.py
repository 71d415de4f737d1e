"""The share of transformers' own model types that `book explain` can trace, for each task."""

import argparse
import re
from collections.abc import Iterator
from typing import Any

import transformers
from transformers.models.auto import modeling_auto

from book.errors import BookError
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
LAYERS = 2


def shallow(settings: dict[str, Any]) -> dict[str, Any]:
    """With two layers. Widths cost a trace nothing, so they stay as the library has them."""
    depths = {n for key, n in settings.items() if DEPTH.match(key) and isinstance(n, int)}

    def cut(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return shallow(value)
        if isinstance(value, list) and len(value) in depths and len(value) > 4:
            return [value[0], value[-1]]  # a setting for each layer
        return min(value, LAYERS) if DEPTH.match(str(key)) and isinstance(value, int) else value

    return {key: cut(str(key), value) for key, value in settings.items()}


def failure_of(kind: str, task: str) -> str:
    """Empty if inference and a training step both trace, with two layers or else with all."""
    try:
        default = transformers.CONFIG_MAPPING[kind]().to_dict() | {"model_type": kind}
    except Exception as error:
        return f"it has no default configuration: {error}"
    for settings in (shallow(default), default):
        try:
            for train in (False, True):
                recipe = Recipe(train, model_class=f"AutoModelFor{task}", batch=2)
                hugging_face_step(settings, recipe).trace(GPUS["a100-80"])
        except BookError as error:
            failure = f"{'training' if train else 'inference'}: {error}"
        else:
            return ""
    return failure


def sweep(task: str, only: list[str]) -> Iterator[tuple[str, str]]:
    for kind in getattr(modeling_auto, f"MODEL_FOR_{TASKS[task]}_MAPPING_NAMES"):
        if kind in only or not only:
            yield kind, failure_of(kind, task)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--types", nargs="+", default=[], help="default: all")
    args = parser.parse_args()
    transformers.logging.set_verbosity_error()
    rows = []
    for task in args.tasks:
        works = []
        for kind, failure in sweep(task, args.types):
            works.append(not failure)
            if failure:
                print(f"{task} {kind}: {' '.join(failure.split())[:500]}", flush=True)
        if works:
            rows.append(
                f"| `{task}` | {len(works)} | {sum(works)} | {sum(works) / len(works):.0%} |"
            )
    print(f"\ntransformers {transformers.__version__}\n")
    print("| Task | Types | Traced | Share |", "|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
