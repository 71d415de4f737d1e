"""A step that a function in the reader's file describes."""

import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb
from typing import Any

import torch

from book.errors import BookError, unknown
from book.predictor.workloads import checkpointing
from book.predictor.workloads.hugging_face.recipe import Recipe
from book.predictor.workloads.module import ModuleStep, module_step
from book.predictor.workloads.optimizers import OPTIMIZERS
from book.predictor.workloads.sharded import Sharded, on_devices

IN_ORDER = ("model", "inputs", "loss", "optimizer", "autocast")
BY_NAME = ("batch_dim", "accumulate", "devices", "sharding")


def function_step(target: str, recipe: Recipe) -> ModuleStep | Sharded:
    """The command's flags go before what the function returns."""
    step = arguments_from(target)
    if recipe.train and step.get("loss") is None:
        raise BookError("to train, the function must return a loss: (model, inputs, loss)")
    if recipe.optimizer or recipe.train and not step.get("optimizer"):
        step["optimizer"] = OPTIMIZERS.get(recipe.optimizer or "adamw")
    if recipe.autocast:
        step["autocast"] = getattr(torch, recipe.autocast)
    if recipe.compile and isinstance(step["model"], torch.nn.Module):
        step["model"] = torch.compile(step["model"])
    for name in BY_NAME[1:]:
        if (value := getattr(recipe, name)) != getattr(Recipe, name):
            step[name] = value
    devices, sharding = step.pop("devices", 1), step.pop("sharding", None)
    workload = module_step(**step)
    if recipe.checkpointing:
        workload = workload.changed(changes=(checkpointing.turn_on,))
    return on_devices(workload, devices, sharding)


@contextmanager
def as_when_python_runs(path: Path) -> Iterator[None]:
    """With no arguments, so that an `argparse` at the top of the file takes its defaults."""
    sys.path.insert(0, str(path.resolve().parent))  # for good: `forward` may import too
    ours, sys.argv = sys.argv, [str(path)]
    try:
        yield
    except BookError:
        raise
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in extract_tb(error.__traceback__) if f.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise BookError(f"{place}: {type(error).__name__}: {error}") from None
    finally:
        sys.argv = ours


def arguments_from(target: str) -> dict[str, Any]:
    """The function returns `explain`'s arguments, as a tuple or as a dictionary."""
    file, _, name = target.rpartition(".py:")
    path = Path(f"{file}.py")
    if not (file and name):
        script = target.rstrip(":")
        raise BookError(f"name a function too, as in {script}:build, or run it: -- {script}")
    if not path.is_file():
        raise BookError(f"there is no file {path}")
    with as_when_python_runs(path):
        functions = {k: v for k, v in runpy.run_path(str(path)).items() if callable(v)}
        if name not in functions:
            raise unknown("function", name, functions)
        made = functions[name]()
    if isinstance(made, tuple) and len(made) <= len(IN_ORDER):
        made = dict(zip(IN_ORDER, made, strict=False))
    if not (isinstance(made, dict) and set(IN_ORDER[:2]) <= set(made) <= {*IN_ORDER, *BY_NAME}):
        raise BookError(
            f"{name}() must return (model, inputs), optionally followed by loss, optimizer and "
            "autocast, or a dictionary of `explain`'s arguments"
        )
    return made
