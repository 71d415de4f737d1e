"""Time the workshop in Chromium, on a site that was built with BOOK_PYODIDE."""

import argparse
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from playwright.sync_api import Locator, Page, sync_playwright

from book.console import print_message
from book.pages.source.page import edition_url
from book.pdf.browser import launch
from book.project import LANGUAGES
from book.workshop.tasks import STAGES, Task, tasks_of


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass


def seconds_to_pass(block: Locator) -> float:
    start = time.perf_counter()
    block.locator("textarea").press("Control+Enter")
    ended = block.page.locator(":is([data-state=passed], [data-state=failed])")
    block.and_(ended).wait_for(timeout=120_000)
    if block.get_attribute("data-state") != "passed":
        raise SystemExit(block.inner_text())
    return time.perf_counter() - start


def seconds_to_solve(page: Page, task: Task) -> float:
    """The comment makes it count as the reader's own answer."""
    block = page.locator(f"[data-task={task.id}]")
    block.locator("textarea").fill(f"# mine\n{task.solution}")
    return seconds_to_pass(block)


def time_checks(page: Page, address: str) -> None:
    """A page's first press also loads Python, and checks all the earlier answers again."""
    loads: list[float] = []
    checks: dict[str, float] = {}
    for number, stage in enumerate(STAGES, 1):
        page.goto(f"{address}workshop/{number}-{stage}/")
        loads.append(seconds_to_solve(page, tasks_of(stage)[0]))
        checks |= {task.id: seconds_to_solve(page, task) for task in tasks_of(stage)}
    slowest = max(checks, key=lambda name: checks[name])
    print_message(f"== a page's first check: {min(loads):.1f} to {max(loads):.1f} s")
    print_message(f"== the slowest later check: {checks[slowest]:.2f} s, {slowest}")


def time_training(page: Page, address: str, lang: str) -> None:
    page.goto(f"{address}{edition_url(lang)}workshop/8-gpt/")
    seconds_to_solve(page, tasks_of("gpt")[0])
    seconds = seconds_to_pass(block := page.locator("[data-runs=finale]"))
    report = block.locator(".printed").inner_text().rpartition("#")[2]
    print_message(f"== the GPT, {lang}: {seconds:.0f} s in all{report}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.workshop", description=__doc__)
    parser.add_argument("site", type=Path)
    site = parser.parse_args().site
    if not (site / "pyodide").is_dir():
        parser.error(f"{site} was not built with BOOK_PYODIDE")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site))
    Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"
    with sync_playwright() as playwright, launch(playwright) as browser:
        time_checks(page := browser.new_page(), address)
        for lang in LANGUAGES:
            time_training(page, address, lang)
