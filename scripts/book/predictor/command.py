"""`book explain`: the same report from the command line. Importing this imports no torch."""

import argparse
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import fields
from math import inf
from typing import TYPE_CHECKING, Any

from book.console import print_message
from book.errors import BookError
from book.project import LANGUAGES

if TYPE_CHECKING:
    from book.predictor.hardware.machine import Machine
    from book.predictor.render.cards import Cards
    from book.predictor.report import Report
    from book.predictor.workload import Workload

HALVES = ["float16", "bfloat16"]
OPTIMIZERS = ["adamw", "adamw_8bit", "adam", "sgd", "none"]
FOR_ANY_MODEL = "train optimizer autocast checkpointing accumulate compile devices sharding"
PATIENCE_SECONDS = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] (MODEL | -- SCRIPT.py [its arguments])"
    parser.set_defaults(script=None)
    add = parser.add_argument
    add(
        "model",
        nargs="?",
        metavar="MODEL",
        help="FILE.py:FUNCTION, or a Hugging Face config.json, folder or model name",
    )
    add(
        "--machine",
        metavar="NAME",
        help="such as t4; t4,h100; all; a JSON file (default: this)",
    )
    add("--measure", action="store_true", help="also run the step here")
    add("--lang", choices=LANGUAGES, default="en", help="default: en")
    add("--json", action="store_true", help="print JSON instead of the report")
    add = parser.add_argument_group("the step").add_argument
    add("--train", action="store_true", help="a training step, by default with AdamW")
    add("--optimizer", choices=OPTIMIZERS, help="implies --train")
    add("--autocast", choices=HALVES)
    add("--checkpointing", action="store_true", help="recompute each block's activations")
    add("--accumulate", type=int, metavar="N", help="micro-batches in one update")
    add("--compile", action="store_true", help="as under torch.compile")
    add("--devices", type=int, metavar="N", help="GPUs in the machine, each with its own batch")
    add("--sharding", choices=["ddp", "fsdp"], help="default: ddp")
    add = parser.add_argument_group("for a Hugging Face model").add_argument
    add("--class", dest="model_class", metavar="NAME", help="such as AutoModelForMaskedLM")
    add("--batch", type=int, metavar="N", help="default: 1")
    add("--length", type=int, metavar="N", help="tokens (default: 512, or the model's limit)")
    add("--images", type=int, metavar="N", help="0 for text alone (default: 1 an example)")
    add("--image-size", type=int, metavar="N", help="a side (default: the configuration's)")
    add("--seconds", type=int, metavar="N", help="of audio (default: 10)")
    add("--dtype", choices=["float32", *HALVES], help="default: the configuration's")
    add("--attention", choices=["sdpa", "eager"], help="default: the model's")
    add("--lora", type=int, metavar="RANK", help="train adapters, and freeze the rest")
    add("--lora-targets", type=names_in, metavar="A,B", help="default: all in the blocks")
    add("--quantize", choices=["nf4", "int8", "int4"], help="the blocks' linear layers")
    add("--generate", type=int, metavar="N", help="new tokens, after a prompt of --length")
    add = parser.add_argument_group("for a script").add_argument
    add("--patience", type=float, metavar="SECONDS", help="for each update (default: 120)")
    add = parser.add_argument_group("for a table of cards").add_argument
    add("--examples", type=int, metavar="N", help="in the whole job, over all its epochs")
    add("--price", action="extend", type=names_in, metavar="CARD=PRICE", help="for an hour")


def names_in(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def parse(parser: argparse.ArgumentParser, argv: Sequence[str]) -> argparse.Namespace:
    """After `explain`, all that follows `--` is a script's. argparse would drop that mark."""
    if "--" not in argv or argv[0] != "explain":
        return parser.parse_args(argv)
    args = parser.parse_args(argv[: argv.index("--")])
    args.script = list(argv[argv.index("--") + 1 :])
    return args


def run(args: argparse.Namespace) -> None:
    if bool(args.model) == bool(args.script):
        raise BookError("name one thing to explain: a MODEL, or `-- SCRIPT.py`")
    with redirect_stdout(sys.stderr), signs_of_life():  # the reader's prints would spoil --json
        answer = answer_to(args)
        text = answer.to_json() if args.json else str(answer.in_language(args.lang))
    print_message(text)


def answer_to(args: argparse.Namespace) -> "Report | Cards":
    machines = machines_in(args.machine)
    is_table = len(machines) > 1 or args.examples is not None or args.price
    return table(args, machines) if is_table else report(args, machines[0])


@contextmanager
def signs_of_life() -> Iterator[None]:
    done = threading.Event()

    def keep_saying() -> None:
        seconds = 0
        while not done.wait(PATIENCE_SECONDS):
            seconds += PATIENCE_SECONDS
            print_message(f"still tracing, after {seconds} s; Ctrl-C stops it", to_stderr=True)

    threading.Thread(target=keep_saying, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def machines_in(names: str | None) -> "list[Machine]":
    from book.predictor.hardware.catalogue import GPUS, find_machine

    if names == "all":
        return list(GPUS.values())
    return [find_machine(name) for name in dict.fromkeys(names_in(names or "") or [None])]


def workload_for(args: argparse.Namespace) -> "Workload":
    from book.predictor.workloads.function import function_step
    from book.predictor.workloads.hugging_face import Recipe, hugging_face_step
    from book.predictor.workloads.hugging_face.recipe import flag
    from book.predictor.workloads.script import script_step

    values = {each.name: getattr(args, each.name) for each in fields(Recipe)}
    given: dict[str, Any] = {
        name: v for name, v in values.items() if v is not None and v is not False
    }
    if args.script:
        if given:
            raise BookError(
                f"{flag(next(iter(given)))} is not for a script, which decides that"
            )
        return script_step(args.script, args.patience)
    if args.patience is not None:
        raise BookError("--patience is for a script, which comes after `--`")
    given["train"] = args.train or args.optimizer is not None
    recipe = Recipe(**given)
    if not (args.model.endswith(".py") or ".py:" in args.model):
        return hugging_face_step(args.model, recipe)
    for name in (name for name in given if name not in FOR_ANY_MODEL.split()):
        raise BookError(f"{flag(name)} is for Hugging Face models: set it in your function")
    return function_step(args.model, recipe)


def report(args: argparse.Namespace, machine: "Machine") -> "Report":
    from book.predictor.report import Report
    from book.predictor.workloads.real_run import compared_here

    workload = workload_for(args)
    trace = workload.trace(machine)
    measured = compared_here(workload, machine) if args.measure else None
    return Report(workload, machine, trace, measured)


def table(args: argparse.Namespace, machines: "list[Machine]") -> "Cards":
    from book.predictor.advice.cards import Job, compare
    from book.predictor.render.cards import Cards

    if args.measure:
        raise BookError("--measure is for the report on one machine")
    if args.examples is not None and not 1 <= args.examples <= 10**15:
        raise BookError("--examples must be 1 or more, and at most 10^15")
    if args.price and not args.examples:
        raise BookError("--price needs the size of the job: add --examples")
    prices = dict(price_in(text, machines) for text in args.price or ())
    workload = workload_for(args)
    together = getattr(workload, "devices", 1), getattr(workload, "accumulate", 1)
    job = Job(args.examples, prices, *together, keeps_batch=args.batch is not None)
    return Cards(compare(workload, machines, job), job)


def price_in(text: str, machines: "list[Machine]") -> tuple[str, float]:
    from book.predictor.hardware.catalogue import card_named

    name, _, number = text.partition("=")
    try:
        price = float(number)
    except ValueError:
        price = -1
    if not 0 <= price < inf:
        raise BookError(f"write a price as h100=3.00, with a decimal point, not as '{text}'")
    name = card.name if (card := card_named(name)) else name
    if name not in [machine.name for machine in machines]:
        raise BookError(f"there is a price for '{name}', which --machine does not name")
    return name, price
