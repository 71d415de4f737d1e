"""The way in for a notebook: cells that start with `%%task ID` or `%%finale STAGE`."""

from typing import Any

from .checking import check, run_finale
from .running import printing
from .tasks import tasks


def add_magics(shell: Any, lang: str) -> None:
    work: dict[str, str] = shell.user_ns.setdefault("passed_tasks", {})

    # Each puts a blank line for the magic's own, so that an error's line is the cell's.
    def task(line: str, cell: str) -> None:
        with printing(lang):
            verdict = check(line.strip(), "\n" + cell, work, lang)
        if verdict.passed:
            work[line.strip()] = "\n" + cell
        print(verdict)

    def finale(line: str, cell: str) -> None:
        with printing(lang):
            verdict = run_finale(line.strip(), "\n" + cell, work, lang)
        print(verdict)

    def solution(line: str) -> None:
        print(tasks()[line.strip()].solution)

    shell.register_magic_function(task, "cell")
    shell.register_magic_function(finale, "cell")
    shell.register_magic_function(solution, "line")
