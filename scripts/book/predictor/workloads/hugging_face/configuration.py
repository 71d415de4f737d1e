"""Read a configuration, refuse one that is too large, and choose the class to build."""

import importlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from book.errors import BookError, unknown

LARGEST_FILE = 2**23
# Settings that a library turns into as many Python objects. Llama 3.1 405B has 126 layers.
LIMITS = {
    re.compile(r"(^|_)(layers?|depths?|blocks)$|^layers_per_block$"): 1000,
    re.compile(r"^(num|n)_\w*experts$"): 65_536,
    re.compile(r"^num_(labels|classes)$"): 200_000,
}
DTYPES = ("float32", "float16", "bfloat16")
# Without a class in the configuration, the first of these tasks that the model has.
TASKS = """ImageTextToText Seq2SeqLM SpeechSeq2Seq MaskedLM CausalLM
    ZeroShotImageClassification ImageClassification CTC ObjectDetection"""


@dataclass(frozen=True)
class Configuration:
    source: str
    settings: dict[str, Any]

    @property
    def is_diffusers(self) -> bool:
        return "model_type" not in self.settings

    @property
    def dtype(self) -> str:
        """A multimodal model may give it only for its parts."""
        parts = self.settings, self.settings.get("text_config"), *self.settings.values()
        keys = "dtype", "torch_dtype"
        named = (part.get(key) for part in parts if isinstance(part, dict) for key in keys)
        return next((name for name in named if name in DTYPES), "float32")

    @property
    def quantization(self) -> dict[str, Any]:
        parts = self.settings, self.settings.get("text_config") or {}
        return next(filter(None, (part.get("quantization_config") for part in parts)), {})


def library(name: str) -> Any:
    try:
        module = importlib.import_module(name)
    except ImportError:
        raise BookError(
            f"this model needs `pip install {name}`; "
            "for a model of your own, give FILE.py:FUNCTION"
        ) from None
    module.logging.set_verbosity_error()
    return module


@contextmanager
def building(source: str) -> Iterator[None]:
    try:
        yield
    except BookError:
        raise
    except Exception as error:  # the libraries and their hub raise errors of many classes
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        raise BookError(f"cannot build a model from '{source}': {reason}") from None


def read_configuration(source: str | Mapping[str, Any]) -> Configuration:
    """From a mapping, a file, a folder or a name on the hub."""
    name = "the configuration" if isinstance(source, Mapping) else source
    with building(name):
        settings = dict(source) if isinstance(source, Mapping) else read_json(file_of(source))
        if not isinstance(settings, dict) or not {"model_type", "_class_name"} & set(settings):
            raise BookError(f"{name} has no `model_type`, so it is not a model's configuration")
        check_sizes(settings)
    return Configuration(name, settings)


def file_of(source: str) -> Path:
    path = Path(source).expanduser()
    if path.is_dir() or path.is_file() or path.suffix == ".json":
        path = path / "config.json" if path.is_dir() else path
        if not path.is_file():
            raise BookError(f"there is no file {path}")
        return path
    owner, _, rest = source.partition("/")
    name, _, folder = rest.partition("/")  # a part of a pipeline, such as its `unet`
    repository = f"{owner}/{name}".rstrip("/")
    return Path(
        library("transformers").utils.cached_file(repository, "config.json", subfolder=folder)
    )


def read_json(path: Path) -> Any:
    if path.stat().st_size > LARGEST_FILE:
        raise BookError(f"{path} is larger than the limit of {LARGEST_FILE // 2**20} MiB")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise BookError(f"{path} cannot be read as JSON: {reason}") from None


def check_sizes(settings: dict[str, Any]) -> None:
    for key, value in settings.items():
        if isinstance(value, dict):
            check_sizes(value)
        numbers = value if isinstance(value, list) else [value]
        count = max((n for n in numbers if isinstance(n, int)), default=0)
        for pattern, limit in LIMITS.items():
            if count > limit and pattern.search(str(key)):
                raise BookError(f"`{key}` is {count}, and the limit is {limit}")


def config_of(configuration: Configuration) -> Any:
    """A fresh one each time, since building a model changes it."""
    transformers, settings = (
        library("transformers"),
        json.loads(json.dumps(configuration.settings)),
    )
    kind = str(settings["model_type"])
    if kind not in transformers.CONFIG_MAPPING:
        if "auto_map" in settings:
            raise BookError(
                f"'{kind}' brings its own code, which is never run here: "
                "build the model in a FILE.py:FUNCTION"
            )
        raise unknown("model_type", kind, transformers.CONFIG_MAPPING.keys())
    for part in (settings, *filter(lambda value: isinstance(value, dict), settings.values())):
        part.pop("quantization_config", None)  # a pass applies it, without its library
    return transformers.CONFIG_MAPPING[kind].from_dict(settings)


def class_of(config: Any, wanted: str | None, generates: bool) -> Any:
    """By its name, or by an Auto class's; else the configuration's own, or the likeliest."""
    transformers = library("transformers")

    def for_task(task: str) -> Any:
        auto = getattr(transformers, f"AutoModelFor{task}" if task else "AutoModel", None)
        found = auto and auto._model_mapping.get(type(config), None)
        return found[0] if isinstance(found, tuple) else found

    def named(name: str) -> Any:
        found = None if name.startswith("Auto") else getattr(transformers, name, None)
        return found if isinstance(config, getattr(found, "config_class", None) or ()) else None

    if wanted:
        task = wanted.removeprefix("AutoModel").removeprefix("For")
        if found := named(wanted) or for_task(task):
            return found
        autos = (name for name in dir(transformers) if name.startswith("AutoModelFor"))
        known = [name for name in autos if for_task(name.removeprefix("AutoModelFor"))]
        raise unknown(f"{config.model_type} class", wanted, [*known, "AutoModel"])
    own = str((config.architectures or [""])[0])
    candidates: list[Callable[[], Any]] = [
        lambda: named(own),
        lambda: "For" in own and for_task(own.partition("For")[2]),
    ]
    candidates += [partial(for_task, task) for task in (*TASKS.split(), "")]
    for found in filter(None, (candidate() for candidate in candidates)):
        if not generates or found.can_generate():
            return found
    if generates:
        raise BookError(f"a model of type '{config.model_type}' does not generate text")
    raise BookError(f"name the class for this '{config.model_type}' with --class")
