"""`book explain`: the same report from the command line. Importing this imports no torch."""

import argparse
import contextlib
import json
import runpy
import sys
from pathlib import Path
from traceback import extract_tb
from typing import Any

from book.console import print_message
from book.errors import BookError, unknown
from book.explain import explain
from book.project import LANGUAGES

OPTIMIZERS = {"adamw": "AdamW", "adam": "Adam", "sgd": "SGD"}
HALVES = ["float16", "bfloat16"]
FOR_CONFIGURATIONS = ("batch", "length", "dtype", "attention")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="FILE.py:FUNCTION, or a Hugging Face config.json, folder or model name")
    add("--machine", metavar="NAME", help="such as t4, or a JSON file (default: this machine)")
    add("--train", action="store_true", help="a training step, by default with AdamW")
    add("--optimizer", choices=[*OPTIMIZERS, "none"], help="implies --train")
    add("--autocast", choices=HALVES)
    add("--measure", action="store_true", help="also run the step here")
    add("--lang", choices=LANGUAGES, default="en", help="default: en")
    add("--json", action="store_true", help="print JSON instead of the report")
    add = parser.add_argument_group("for a Hugging Face model").add_argument
    add("--batch", type=int, metavar="N", help="default: 1")
    add("--length", type=int, metavar="N", help="tokens (default: 512, or the model's limit)")
    add("--dtype", choices=["float32", *HALVES], help="default: the configuration's")
    add("--attention", choices=["sdpa", "eager"], help="default: the model's")


def run(args: argparse.Namespace) -> None:
    import torch

    from book.predictor.hardware.catalogue import find_machine
    from book.predictor.workloads import hugging_face

    machine = find_machine(constants_in(args.machine))
    training = args.train or args.optimizer is not None
    options = {name: getattr(args, name) for name in FOR_CONFIGURATIONS}
    if args.model.endswith(".py") or ".py:" in args.model:
        if given := [name for name, value in options.items() if value is not None]:
            raise BookError(f"--{given[0]} is for Hugging Face models: set it in your function")
        step = step_from_function(args.model)
    else:
        step = hugging_face.step_for(args.model, training, **options)
    if training and step.get("loss") is None:
        raise BookError("to train, the function must return a loss: (model, inputs, loss)")
    if args.optimizer == "none":
        step["optimizer"] = None
    elif args.optimizer or (training and not step.get("optimizer")):
        step["optimizer"] = getattr(torch.optim, OPTIMIZERS[args.optimizer or "adamw"])
    if args.autocast:
        step["autocast"] = getattr(torch, args.autocast)
    report = explain(**step, machine=machine, measure=args.measure)
    print_message(report.to_json() if args.json else str(report.in_language(args.lang)))


def constants_in(machine: str | None) -> Any:
    if machine is None or not machine.endswith(".json"):
        return machine
    try:
        return json.loads(Path(machine).read_bytes())
    except ValueError as error:
        raise BookError(f"{machine} is not JSON: {error}") from None


def step_from_function(target: str) -> dict[str, Any]:
    """The function returns `explain`'s arguments, as a tuple or as a dictionary."""
    file, _, name = target.rpartition(".py:")
    path = Path(f"{file}.py")
    if not (file and name):
        raise BookError(f"name a function too, as in {target.rstrip(':')}:build")
    if not path.is_file():
        raise BookError(f"there is no file {path}")
    sys.path.insert(0, str(path.resolve().parent))  # as when Python runs the file
    try:
        with contextlib.redirect_stdout(sys.stderr):  # its prints would spoil --json
            functions = {k: v for k, v in runpy.run_path(str(path)).items() if callable(v)}
            if name not in functions:
                raise unknown("function", name, functions)
            made = functions[name]()
    except BookError:
        raise
    except Exception as error:
        lines = [f.lineno for f in extract_tb(error.__traceback__) if f.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else target
        raise BookError(f"{place}: {type(error).__name__}: {error}") from None
    names = ("model", "inputs", "loss", "optimizer", "autocast")
    if isinstance(made, tuple) and len(made) <= len(names):
        made = dict(zip(names, made, strict=False))
    if not (isinstance(made, dict) and set(names[:2]) <= set(made) <= set(names)):
        raise BookError(
            f"{name}() must return (model, inputs), optionally followed by loss, optimizer and "
            "autocast, or a dictionary with those keys"
        )
    return made
