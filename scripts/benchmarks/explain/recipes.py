"""Runs the commands of the manual's recipes, times them, and writes their output into it."""

import argparse
import gc
import json
import re
import shlex
import time
from contextlib import chdir
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from book.files import write_atomically
from book.predictor import command
from book.predictor.hardware.catalogue import GPUS
from book.predictor.report import Report
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step
from book.project import LANGUAGES, Project

PAGE = "manual/explain-recipes.md"
BLOCK = re.compile(r"(?m)^\$ book explain (.*?)( --lang vi)?\n(?:(?!```).*\n)+")
CONFIGURATION = re.compile(r"`(\S+\.json)`:\n\n```json\n(.*?)```", re.DOTALL)
EXPERTS = {"model_type": "olmoe", "dtype": "bfloat16", "intermediate_size": 1024}  # 7B
COMPARED = "8b.json --train", "8b.json --generate 256", "experts.json --generate 256"


def opening(text: str) -> str:
    """A table whole; of a report, all before its first table."""
    head, table, _ = re.split(r"(\n\n(?=Phase |Giai đoạn )|\Z)", text, maxsplit=1)
    return head + ("\n…\n" if table else "\n")


def printed_by(arguments: str) -> dict[str, str]:
    command.add_arguments(parser := argparse.ArgumentParser())
    gc.collect()  # what the last command left
    start = time.process_time()
    answer = command.answer_to(parser.parse_args(shlex.split(arguments)))
    english = opening(str(answer.in_language("en")))
    print(f"| `{arguments}` | {time.process_time() - start:.1f} s |", flush=True)
    return {"en": english, "vi": opening(str(answer.in_language("vi")))}


def time_the_searches() -> None:
    """Of the step that does not fit: its plans alone, and every card against one."""
    step = hugging_face_step("8b.json", Recipe(train=True, batch=4, length=1024))
    report = Report(step, GPUS["rtx4090"], step.trace(GPUS["rtx4090"]))
    start = time.process_time()
    plans = len(report.plans)
    print(f"| The search for {plans} plans | {time.process_time() - start:.1f} s |")
    Path("experts.json").write_text(json.dumps(EXPERTS))
    for job, machine in product(COMPARED, ("h200", "all")):
        printed_by(f"{job} --machine {machine}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", action="store_true", help="update the manual's pages")
    saves, docs = parser.parse_args().save, Project.find().root / "docs"
    pages = {language: (docs / language / PAGE).read_text("utf-8") for language in LANGUAGES}
    print("| Arguments | CPU time, without the imports |\n|---|---|")
    with TemporaryDirectory() as folder, chdir(folder):
        for name, content in CONFIGURATION.findall(pages["en"]):
            Path(name).write_text(content)
        printed = {found[1]: printed_by(found[1]) for found in BLOCK.finditer(pages["en"])}
        time_the_searches()
    for language, page in pages.items() if saves else ():
        for found in reversed(list(BLOCK.finditer(page))):
            block = f"{found[0].splitlines()[0]}\n{printed[found[1]][language]}"
            page = page[: found.start()] + block + page[found.end() :]
        write_atomically(docs / language / PAGE, page)


if __name__ == "__main__":
    main()
