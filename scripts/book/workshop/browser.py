"""The way in for the page's worker."""

import json
from collections.abc import Callable
from dataclasses import asdict

from .running import printing, run_program
from .tasks import tasks


def prepare(request: str) -> None:
    """Check the saved work ahead of the reader's press, which then finds the verdicts kept."""
    from .checking import usable

    usable(json.loads(request), list(tasks()))


def answer(request: str, show: Callable[[str], object]) -> str:
    job = json.loads(request)
    with printing(job["lang"], show):
        if job["kind"] == "program":
            verdict = run_program(job["source"], job["lang"])
        else:
            from .checking import check, run_finale  # a lesson of the primer loads no NumPy

            run = check if job["kind"] == "task" else run_finale
            verdict = run(job["id"], job["source"], job["work"], job["lang"])
    return json.dumps(asdict(verdict))
