"""The `book` command."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from book import commands
from book.console import print_message, signals_as_interruptions
from book.errors import BookError
from book.measure.data_sets import DataSets
from book.predictor import command as explain
from book.predictor.hardware.catalogue import save_this_machine
from book.project import Project


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="book", description="Measure and build the book.")
    add = root.add_subparsers(dest="command", required=True).add_parser
    build = add("build", help="measure what is new, then build both languages")
    serve = add("serve", help="build, serve, and reload when a page or snippet changes")
    measure = add("measure", help="measure only")
    status = add(
        "status", help="list each machine's current, earlier, stale and missing results"
    )
    add("data", help="download and check the full data sets")
    add("will-it-fit", help="remake the published tables of the page Will it fit?")
    pdf = add("pdf", help="print a built site to one PDF a language, inside it")
    explain.add_arguments(add("explain", help="predict the time and memory of a model's step"))
    calibrate = add("calibrate", help="measure this machine, for `explain --machine NAME`")
    calibrate.add_argument("name", metavar="NAME", help="it is saved as NAME.json")
    for command in (build, pdf):
        command.add_argument(
            "--out",
            type=Path,
            default=Path("site"),
            metavar="DIR",
            help="the site's folder (default: site)",
        )
    for command in (build, serve, measure, status):
        command.add_argument(
            "--device",
            default="auto",
            metavar="D",
            help="auto (default), cpu, cuda, cuda:N or mps",
        )
    for command in (build, measure):
        command.add_argument("--fresh", action="store_true", help="discard cached measurements")
    for command in (build, serve):
        command.add_argument(
            "--machine", metavar="NAME", help="use its published records; measure nothing"
        )
        command.add_argument(
            "--only",
            action="extend",
            nargs="+",
            default=[],
            metavar="PAGE",
            help="preview the pages whose paths start so",
        )
    serve.add_argument("--port", type=int, default=8000, help="default: 8000")
    measure.add_argument(
        "ids", nargs="*", metavar="ID", help="snippets or topics (default: all)"
    )
    measure.add_argument("--save", metavar="NAME", help="publish into snippets/records/NAME/")
    return root


def run(args: argparse.Namespace) -> None:
    if args.command == "explain":  # it needs no checkout
        return explain.run(args)
    if args.command == "calibrate":
        return print_message(f"saved {save_this_machine(args.name)}")
    project = Project.find()
    if args.command == "measure":
        commands.measure(project, args.ids, args.device, args.fresh, args.save)
    elif args.command == "status":
        commands.status(project, args.device)
    elif args.command == "data":
        DataSets(project).download()
    elif args.command == "will-it-fit":
        from book.will_it_fit.gathering import publish_tables

        publish_tables(project)
    elif args.command == "pdf":
        from book.pdf.printing import print_site

        print_site(args.out)
    else:
        from book import steps  # these import MkDocs, which a measuring machine may lack

        fresh = getattr(args, "fresh", False)
        options = steps.BuildOptions(args.device, args.machine, fresh, tuple(args.only))
        if args.command == "build":
            steps.build(project, options, args.out)
        else:
            steps.serve(project, options, args.port)


def main(argv: Sequence[str] | None = None) -> int:
    args = explain.parse(parser(), sys.argv[1:] if argv is None else argv)
    try:
        with signals_as_interruptions():
            run(args)
    except BrokenPipeError:  # as under `| head`; Python would flush again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (BookError, OSError) as error:
        print_message(f"error: {error}", to_stderr=True)
        return 1
    except ModuleNotFoundError as error:
        print_message(
            f"error: this command needs the package {error.name}: run `pip install -e .`",
            to_stderr=True,
        )
        return 1
    except KeyboardInterrupt as interruption:
        with suppress(OSError):  # after SIGHUP there is no terminal
            print_message(advice_after(interruption, args), to_stderr=True)
        return 128 + getattr(interruption, "signal_number", signal.SIGINT)
    return 0


def advice_after(interruption: KeyboardInterrupt, args: argparse.Namespace) -> str:
    if args.command not in ("build", "measure") or getattr(args, "machine", None):
        return "interrupted"
    usual = [] if args.fresh else ["run it again to resume"]
    advice = getattr(interruption, "__notes__", usual)
    return ", so ".join(["interrupted; finished measurements are kept", *advice])
