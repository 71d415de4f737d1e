"""The editor and the reader's work, in a browser. Nothing here starts Python."""

import json

import pytest

from book.workshop.tasks import tasks

expect = pytest.importorskip("playwright.sync_api").expect

STAGE = "en/workshop/1-tensors/"
TASK, KEY = "[data-task=row_major]", "framework-workshop:task/row_major"
MINE, OTHER = "def row_major(shape):\n    return 'của tôi'\n", "# another try\n"


def editor(page):
    return page.locator(f"{TASK} textarea")


def press(page, action):
    page.click(f"{TASK} [data-action={action}]")


def load_work(page, content):
    file = {"name": "work.json", "mimeType": "application/json", "buffer": content}
    page.set_input_files(".saved-work input", file)
    return page.locator(".saved-work [role=status]")


def test_work_outlives_a_reload_the_other_language_and_the_solution(visit, address):
    page = visit(STAGE)
    editor(page).fill(MINE)
    press(page, "solution")
    expect(editor(page)).to_have_value(tasks()["row_major"].solution)
    editor(page).press("x")
    page.goto(address + STAGE.removeprefix("en/"))
    press(page, "restore")
    page.reload()
    expect(editor(page)).to_have_value(MINE)
    press(page, "reset")
    expect(editor(page)).to_have_value(tasks()["row_major"].stub)
    press(page, "restore")
    expect(editor(page)).to_have_value(MINE)


def test_a_second_tab_follows_and_one_that_slept_overwrites_nothing(visit):
    first = visit(STAGE)
    second, sleeper = first.context.new_page(), first.context.new_page()
    sleeper.add_init_script("addEventListener('storage', (e) => e.stopImmediatePropagation())")
    for page in (second, sleeper):
        page.goto(first.url)
    editor(first).fill(MINE)
    expect(editor(second)).to_have_value(MINE)
    sleeper.wait_for_function("(key) => localStorage[key]", arg=KEY)
    editor(sleeper).fill(OTHER)
    expect(editor(first)).to_have_value(OTHER)
    press(first, "restore")
    expect(editor(first)).to_have_value(MINE)


def test_a_new_edition_keeps_the_draft_and_the_work_of_a_task_that_is_gone(visit):
    page = visit(STAGE)
    editor(page).fill(MINE)
    page.fill("[data-task=address] textarea", OTHER)
    html = page.request.get(page.url).text()
    edition = html.replace("row after row", "by rows").replace('"address"', '"place"')
    page.route(page.url, lambda route: route.fulfill(body=edition, content_type="text/html"))
    page.reload()
    expect(page.locator("[data-task=place] textarea")).to_have_value(tasks()["address"].stub)
    expect(editor(page)).to_have_value(MINE)
    assert page.evaluate("SavedWork.everything()")["task/address"]["draft"] == OTHER


def test_downloaded_work_loads_elsewhere_and_bad_files_change_nothing(visit):
    here, there = visit(STAGE), visit(STAGE)
    editor(here).fill(MINE)
    with here.expect_download() as download:
        here.click("[data-action=export]")
    saved = download.value.path().read_bytes()
    editor(there).fill(OTHER)
    before = there.evaluate("SavedWork.everything()")
    for content, said in [
        (saved[:-9], "damaged"),
        (b" " * 5_000_001, "over 5 MB"),
        (saved.replace(b'"kept": []', b'"kept": 3'), "damaged"),
    ]:
        expect(load_work(there, content)).to_contain_text(said)
    assert there.evaluate("SavedWork.everything()") == before
    as_notepad_saves_it = saved.decode().replace("\n", "\r\n").encode("utf-8-sig")
    expect(load_work(there, as_notepad_saves_it)).to_contain_text("loaded: 1")
    expect(editor(there)).to_have_value(MINE)
    press(there, "restore")
    expect(editor(there)).to_have_value(OTHER)


def test_a_browser_that_refuses_to_save_says_so_and_still_gives_the_download(visit):
    page = visit(STAGE)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    editor(page).fill(MINE)
    with page.expect_download() as download:
        page.click(f"{TASK} [role=alert] button")
    assert (
        json.loads(download.value.path().read_bytes())["work"]["task/row_major"]["draft"]
        == MINE
    )


def test_the_index_shows_progress(visit):
    page = visit("en/workshop/")
    work = {
        "task/row_major": {"passed": MINE, "kept": []},
        "task/address": {"helped": True, "kept": []},
        "task/jit": {"draft": OTHER, "kept": []},
    }
    load_work(page, json.dumps({"format": "framework-workshop 1", "work": work}).encode())
    total = f"2 of {len(tasks())} tasks passed. With the solution: 1."
    expect(page.locator(".workshop-progress label")).to_have_text(total)
    expect(page.get_by_label("jit: started")).to_have_count(1)


def test_the_keyboard_alone_indents_and_is_never_trapped(visit):
    page = visit(STAGE)
    check = page.locator(f"{TASK} [data-action=check]")
    editor(page).press("Tab")
    expect(check).to_be_focused()
    editor(page).fill("")
    page.keyboard.type("def f():\nif x:\ny\n")
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("z")
    expect(editor(page)).to_have_value("def f():\n    if x:\n        y\n    z")
    page.keyboard.press("Tab")
    expect(editor(page)).to_have_value("def f():\n    if x:\n        y\n        z")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(check).to_be_focused()


def test_a_phone_gets_the_missing_keys_and_sees_every_line_whole(visit, phone):
    page = visit("en/workshop/8-gpt/", **phone)
    for button in page.locator("[data-action=solution]").all():
        button.tap()
    hidden = """[...document.querySelectorAll("article textarea")].filter((area) =>
        area.scrollWidth > area.clientWidth || area.scrollHeight > area.clientHeight).length"""
    assert page.evaluate(hidden) == 0
    task = page.locator("[data-task=attention]")
    task.locator("textarea").fill("x")
    for key in ("[", "]", "Indent"):
        task.get_by_label(key, exact=True).tap()
    expect(task.locator("textarea")).to_have_value("    x[]")
    expect(task.locator("textarea")).to_be_focused()
    expect(task.locator("textarea")).to_have_css("font-size", "16px")
