"""How far "Will it fit?" is from `explain` on the whole model, at random sizes.

python -m benchmarks.will_it_fit [CASES_A_MODEL] [MODEL ...]
"""

import gc
import json
import math
import random
import sys

from playwright.sync_api import sync_playwright

from book.files import read_text
from book.pdf.browser import launch
from book.predictor.hardware.catalogue import GPUS
from book.predictor.report import Report
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step
from book.project import Project
from book.will_it_fit.catalogue import CARDS, LARGEST_BATCH, MODELS
from book.will_it_fit.gathering import PUBLISHED

ANSWER = """([choices, batch, length]) => {
    const table = FitTable.of(model, choices);
    return [table.peak(batch, length), table.seconds(batch, length)];
}"""


def main(cases: int, names: list[str]) -> None:
    gc.freeze()
    worst, count = [0.0, 0.0], 0
    with sync_playwright() as playwright, launch(playwright) as browser:
        page = browser.new_page()
        page.add_script_tag(path=Project.find().docs / "assets/scripts/fit-tables.js")
        for name in names:
            model, chance = MODELS[name], random.Random(name)
            page.evaluate(
                "(table) => void (model = table)",
                json.loads(read_text(PUBLISHED / f"{name}.json")),
            )
            for number in range(cases):
                method = model.methods[number % len(model.methods)]
                jobs, span = list(model.jobs(method)), model.lengths(method)
                job = chance.choices(jobs, [1 / each.devices for each in jobs])[0]
                batch = int(LARGEST_BATCH ** (chance.random() ** 2))
                length = span and int(math.exp(chance.uniform(*map(math.log, span))))
                card = chance.choice(["t4", chance.choice(CARDS)])
                recipe = Recipe(batch=batch, length=length, **job.flags)
                step = hugging_face_step(model.config, recipe)
                report = Report(step, GPUS[card], step.trace(GPUS[card]))
                choices = {**job._asdict(), "gpus": job.devices, "card": card}
                peak, seconds = page.evaluate(ANSWER, [choices, batch, length or 1])
                misses = [peak / report.peak_bytes - 1, seconds / report.seconds - 1]
                worst = [max(a, abs(b)) for a, b in zip(worst, misses, strict=True)]
                count += 1
                print(f"peak {misses[0]:+6.1%}  time {misses[1]:+6.1%}  {name} {card}", end=" ")
                print(recipe.flags(), flush=True)
    print(f"worst of {count}: peak {worst[0]:.1%}, time {worst[1]:.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 8, sys.argv[2:] or list(MODELS))
