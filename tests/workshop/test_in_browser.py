"""Pyodide in the page, served from loopback. Each start takes seconds, so tests share a tab."""

import hashlib
import json
import re
import shutil

import pytest

from book.workshop.running import MOST_PRINTED
from book.workshop.tasks import STAGES, finale, tasks

expect = pytest.importorskip("playwright.sync_api").expect

STAGE = "en/workshop/1-tensors/"
TASKS = tasks()
MINE = "# mine\n" + TASKS["row_major"].solution
PATIENCE = {"timeout": 120_000}
RUN = """async (job) => {
    let printed = "";
    const { outcome } = Python.run(job, () => {}, (text) => (printed += text));
    return { ...(await outcome).verdict, printed };
}"""


@pytest.fixture(scope="module", autouse=True)
def runtime(site):
    """Without it the pages would call Pyodide's own host."""
    if not (site / "pyodide").is_dir():
        pytest.skip("the browser's Python is absent: set BOOK_PYODIDE (see .ci/fetch-pyodide)")
    return site / "pyodide"


@pytest.fixture(scope="module")
def page(browser, address, runtime):
    faults = []
    with browser.new_page() as tab:
        tab.on("pageerror", faults.append)
        tab.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
        tab.goto(address + STAGE)
        yield tab
    assert not faults


def run(block, code, state):
    block.locator("textarea").fill(code)
    block.locator("textarea").press("Control+Enter")
    expect(block).to_have_attribute("data-state", state, **PATIENCE)


def task(page, name="row_major"):
    return page.locator(f"[data-task={name}]")


def test_a_wrong_answer_gets_its_hint_and_a_right_one_serves_the_next_task(page):
    run(task(page), "def row_major(shape):\n    return shape", "failed")
    expect(task(page).locator(".report pre")).to_have_text(
        ["row_major((2, 3))", "(2, 3)", "(3, 1)"]
    )
    expect(task(page).locator(".hint")).to_contain_text("The next column is 1 number away")
    run(task(page), MINE, "passed")
    for action in ("solution", "check"):
        task(page, "address").locator(f"[data-action={action}]").click()
    expect(task(page, "address")).to_have_attribute("data-state", "passed")
    expect(task(page, "address")).to_contain_text("Every earlier task ran on your own code")


def test_a_syntax_error_points_at_its_line(page):
    run(task(page), "def row_major(shape):\n    a = 1\n    return a +* 2\n", "failed")
    expect(task(page).locator(".at-fault")).to_have_text("    return a +* 2")
    task(page).get_by_text("Go to line 3").click()
    selected = "(area) => area.value.slice(area.selectionStart, area.selectionEnd)"
    assert task(page).locator("textarea").evaluate(selected) == "return a +* 2"


def test_what_is_printed_or_raised_stays_text_and_is_cut(page):
    markup = "<img src=x onerror=alert(1)>"
    run(task(page), f"print({markup!r} * 9999)\nraise ValueError({markup!r})", "failed")
    printed = task(page).locator(".printed").text_content()
    assert printed[:MOST_PRINTED] == (markup * 9999)[:MOST_PRINTED]
    assert printed[MOST_PRINTED:].strip() == "[The output is cut after 20000 characters.]"
    expect(task(page).locator(".report")).to_contain_text(markup)
    expect(task(page).locator("img")).to_have_count(0)


def test_endless_recursion_is_an_error_like_any_other(page):
    run(task(page), "def row_major(shape):\n    return row_major(shape)", "failed")
    expect(task(page).locator(".report")).to_contain_text("RecursionError")


def test_an_answer_that_a_new_edition_fails_is_kept_but_no_longer_counted(page):
    old = "def expand(t, shape):\n    return t"
    page.evaluate("(old) => SavedWork.update('task/expand', (e) => (e.passed = old))", old)
    run(task(page, "expand"), old, "failed")
    assert page.evaluate("SavedWork.read('task/expand')") == {"draft": old, "kept": []}


def test_every_stub_fails_every_solution_passes_and_every_stage_ends(page):
    job = {"lang": "en", "work": {task.id: task.solution for task in TASKS.values()}}
    for name, each in TASKS.items():
        for source, passes in [(each.stub, False), (each.solution, True)]:
            verdict = page.evaluate(RUN, job | {"kind": "task", "id": name, "source": source})
            assert verdict["passed"] == passes and bool(verdict["facts"]) != passes, verdict
    for stage in STAGES:
        source = re.sub(r"STEPS, SECONDS = .*", "STEPS, SECONDS = 150, math.inf", finale(stage))
        verdict = page.evaluate(RUN, job | {"kind": "finale", "id": stage, "source": source})
        assert verdict["passed"] and "Every earlier task" in verdict["note"], verdict
    ours, bigram = re.findall(r"(?:GPT|bigram) loss +(\S+)", verdict["printed"])
    assert float(ours) < float(bigram)


def test_an_endless_loop_shows_its_output_is_stopped_and_loses_nothing(page):
    endless = "print('so far')\nwhile True:\n    pass"
    run(task(page), endless, "running")
    expect(task(page).locator(".printed")).to_have_text("so far", **PATIENCE)
    task(page).locator("[data-action=stop]").click()
    expect(task(page)).to_contain_text("Stopped.")
    expect(task(page).locator("textarea")).to_have_value(endless)
    with page.expect_worker():  # typing starts it again, which must not disturb the next run
        task(page).locator("textarea").fill(MINE)
    run(task(page), MINE, "passed")


@pytest.mark.parametrize("missing", ["pyodide.mjs", "pyodide.asm.wasm"])
def test_nothing_loads_before_the_press_and_a_failed_load_offers_the_notebook(visit, missing):
    page = visit(STAGE)
    page.context.route(f"**/{missing}", lambda route: route.abort())
    task(page).locator("textarea").fill(MINE)
    expect(task(page).locator("[data-action=check]")).to_contain_text("19 MB")
    assert not [worker for worker in page.workers if "workshop" in worker.url]
    run(task(page), MINE, "failed")
    expect(task(page)).to_contain_text("Python could not be loaded")
    with page.expect_download() as download:
        task(page).get_by_text("notebook").click()
    assert json.loads(download.value.path().read_bytes())["cells"]


def test_numpy_also_loads_by_name_as_it_does_from_the_cdn(
    visit, site, runtime, serve, tmp_path
):
    for folder in ("en/assets", "en/search", "en/workshop", "pyodide"):
        shutil.copytree(site / folder, tmp_path / folder)
    (wheel,) = runtime.glob("numpy-*.whl")
    lock = json.loads((runtime / "pyodide-lock.json").read_text("utf-8"))
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    lock["packages"]["numpy"].update(file_name=wheel.name, sha256=digest)
    (tmp_path / "pyodide/pyodide-lock.json").write_text(json.dumps(lock))
    html = (tmp_path / STAGE / "index.html").read_text("utf-8")
    assert wheel.name in html
    (tmp_path / STAGE / "index.html").write_text(html.replace(wheel.name, ""), "utf-8")
    shutil.copy(site / "404.html", tmp_path)
    with serve(tmp_path) as address:
        run(task(visit(address + STAGE)), MINE, "passed")


def test_on_a_phone_a_lesson_of_the_primer_runs_with_a_changed_number(visit, phone):
    page = visit("primer/mini-framework/", **phone)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    block = page.locator(".runnable").first
    block.locator("[data-action=edit]").tap()
    code = block.locator("textarea").input_value()
    block.locator("textarea").fill(code.replace("(0.1, 0.3)", "(0.125,)"))
    block.locator("[data-action=run]").tap()
    expect(block).to_have_attribute("data-state", "passed", **PATIENCE)
    expect(block.locator(".printed")).to_contain_text("w  3.000   loss   0.000")
    assert any("pyodide" in url for url in asked) and not any("numpy" in url for url in asked)
