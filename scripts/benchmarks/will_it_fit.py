"""What "Will it fit?" costs, and how far it is from `explain` on the whole model.

python -m benchmarks.will_it_fit costs
python -m benchmarks.will_it_fit [CASES_A_MODEL] [MODEL ...]
"""

import gc
import math
import random
import subprocess
import sys
import tempfile
import time
from os import environ
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.editing import copy_book, free_port, wait_for
from benchmarks.stopwatch import run_python
from book.files import read_text, write_file
from book.pdf.browser import launch
from book.predictor.hardware.catalogue import GPUS
from book.predictor.report import Report
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step
from book.project import LANGUAGES, REFERENCE_MACHINE, Project
from book.will_it_fit.catalogue import CARDS, LARGEST_BATCH, MODELS, MOST_NEW_TOKENS, Job, Model
from book.will_it_fit.gathering import PUBLISHED
from book.will_it_fit.sheets import RANKS

ANSWER = """(choices) => {
    const [table, { batch, length }] = [FitTable.of(model, choices), choices];
    return ["peak", "seconds", "secondsRange"].map((name) => table[name](batch, length));
}"""
# Too large for any card, so the search for a change that fits tries all that it has.
SLOWEST = "model=mixtral-8x7b&card=rtx4060&method=full&length=32768"
EDIT = """(batch) => {
    const [field, start] = [document.querySelector("[name=batch]"), performance.now()];
    field.value = batch;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    document.body.getBoundingClientRect();
    return performance.now() - start;
}"""
MAKE_TABLES = """from book.project import Project
from book.will_it_fit.gathering import made_tables
made_tables(Project.find())"""


def random_case(model: Model, method: str, chance: random.Random) -> tuple[Job, Recipe]:
    def up_to(most: int, least: int = 1) -> int:
        return round(math.exp(chance.uniform(math.log(least), math.log(most))))

    jobs, longest = list(model.jobs(method)), model.longest_for(method)
    job = chance.choices(jobs, [1 / each.devices for each in jobs])[0]
    batch = int(LARGEST_BATCH ** (chance.random() ** 2))
    length = longest and up_to(longest - 1, 65 if method == "qlora" else chance.choice([1, 99]))
    tokens = up_to(model.positions - (length or 1) if model.positions else MOST_NEW_TOKENS)
    return job, Recipe(batch=batch, length=length, **job.flags(up_to(RANKS[-1]), tokens))


def agreement(cases: int, names: list[str]) -> None:
    gc.freeze()
    worst, count, more_ranges, fewer_ranges = [0.0, 0.0], 0, 0, 0
    with sync_playwright() as playwright, launch(playwright) as browser:
        page = browser.new_page()
        page.add_script_tag(path=Project.find().docs / "assets/scripts/fit-tables.js")
        for name in names:
            model, chance = MODELS[name], random.Random(name)
            table = read_text(PUBLISHED / f"{name}.json")
            page.evaluate("(table) => void (model = JSON.parse(table))", table)
            for number in range(cases):
                job, recipe = random_case(
                    model, model.methods[number % len(model.methods)], chance
                )
                card = chance.choice(["t4", chance.choice(CARDS)])
                step = hugging_face_step(model.config, recipe)
                report = Report(step, GPUS[card], step.trace(GPUS[card]))
                choices = job._asdict() | {"gpus": job.devices, "card": card}
                choices |= {"batch": recipe.batch, "length": recipe.length or 1}
                choices |= {"rank": recipe.lora or 1, "tokens": recipe.generate}
                peak, seconds, ends = page.evaluate(ANSWER, choices)
                misses = [peak / report.peak_bytes - 1, seconds / report.seconds - 1]
                worst = [max(a, abs(b)) for a, b in zip(worst, misses, strict=True)]
                count += 1
                more_ranges += bool(ends and not report.seconds_range)
                fewer_ranges += bool(report.seconds_range and not ends)
                ranges = "/".join("yes" if r else "no" for r in (ends, report.seconds_range))
                print(
                    f"peak {misses[0]:+6.1%}  time {misses[1]:+6.1%}  range {ranges:7}", end=" "
                )
                print(name, card, recipe.flags(), flush=True)
    print(f"worst of {count}: peak {worst[0]:.1%}, time {worst[1]:.1%}")
    print(f"a range on the page alone: {more_ranges}; in explain alone: {fewer_ranges}")


def slowest_edit(url: str) -> float:
    """In milliseconds, with the layout that follows."""
    with sync_playwright() as playwright, launch(playwright) as browser:
        page = browser.new_page()
        page.goto(f"{url}will-it-fit/?{SLOWEST}")
        page.wait_for_selector("[data-peak-bytes]")
        return max(page.evaluate(EDIT, str(batch)) for batch in range(1015, 1025))


def first_serve(has_page: bool) -> tuple[float, float]:
    """The seconds until a page is served, from an empty cache; and the slowest edit there."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        copy_book(Project.find(), copy := Path(folder))
        for lang in () if has_page else LANGUAGES:  # its text stays, since others link to it
            page = copy / "docs" / lang / "will-it-fit.md"
            lines = read_text(page).splitlines(keepends=True)
            write_file(page, "".join(line for line in lines if not line.startswith("{{ fit")))
        command = [sys.executable, "-m", "book", "serve", "--machine", REFERENCE_MACHINE]
        url, start = f"http://127.0.0.1:{port}/", time.perf_counter()
        with subprocess.Popen(
            [*command, "--port", str(port)],
            cwd=copy,
            env=environ | {"BOOK_CACHE": str(copy / "cache")},
            stdout=subprocess.DEVNULL,
        ) as server:
            try:
                wait_for(url, "</html>")
                return time.perf_counter() - start, slowest_edit(url) if has_page else 0
            finally:
                server.terminate()


def costs() -> None:
    with tempfile.TemporaryDirectory() as cache:
        cost = run_python("-c", MAKE_TABLES, folder=Project.find().root, BOOK_CACHE=cache)
    print(f"making the tables, as a cold build does: {cost}", flush=True)
    (without, _), (with_page, edit) = map(first_serve, (False, True))
    print(f"a first serve: {with_page:.1f} s, and {without:.1f} s without the form and tables")
    print(f"the slowest edit: {edit:.0f} ms")


if __name__ == "__main__":
    if sys.argv[1:] == ["costs"]:
        costs()
    else:
        agreement(int(sys.argv[1]) if sys.argv[1:] else 8, sys.argv[2:] or list(MODELS))
