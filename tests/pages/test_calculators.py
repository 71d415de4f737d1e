"""Each calculator, driven through its form, against the snippet that it mirrors."""

import itertools
import json
import math
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from autodiff import training_memory
from book.pages.calculators.forms import CALCULATORS, calculator
from book.pages.source.page import Page
from book.pages.views.page_view import PageView
from book.results.drawn import Drawing, Quantity
from deployment import keyword_spotter
from execution import break_even, dispatch_tax, overhead_law

FILL = """(form, rows) => rows.map((row) => {
    for (const [name, value] of Object.entries(row)) form.elements[name].value = value;
    const last = form.querySelector(".field:last-child input");
    last.dispatchEvent(new Event("input", { bubbles: true }));
    const outputs = [...form.querySelectorAll("[data-output]")];
    return {
        ...Object.fromEntries(outputs.map((o) => [o.dataset.output, Number(o.dataset.value)])),
        verdict: form.querySelector(".verdict").dataset.message,
        problem: form.querySelector(".problem:not(:empty)")?.dataset.message,
    };
})"""
# In each preset: a field says what is wrong, or all results are numbers.
TRY_EVERY_FIELD = """(form, texts) => {
    const faults = { tried: 0 };
    const enter = (field) => field.dispatchEvent(new Event("input", { bubbles: true }));
    const shown = (css) => [...form.querySelectorAll(css)].filter((e) => e.checkVisibility());
    const { preset } = form.elements;
    const load = (i) => [0, i].forEach((i) => { preset.selectedIndex = i; enter(preset); });
    const examples = preset.querySelectorAll("[data-figures]:not([data-machine])");
    for (const { index, text: label } of examples) {
        load(index);
        for (const input of shown("input")) for (const text of texts) {
            load(index);
            input.value = text;
            enter(input);
            faults.tried++;
            const results = shown("dd, .verdict").map((e) => e.textContent).join(" | ");
            const { rule } = input.dataset;
            const isBad = ["", "1e16"].includes(text) || (text === "0" && rule !== "amount") ||
                (rule === "count" && !Number.isInteger(Number(text)));
            const isRefused = input.getAttribute("aria-invalid") === "true";
            if (isBad !== isRefused || /NaN|undefined|Infinity|[{}]/.test(results)) {
                faults[`${label}: ${input.name} = ${text}`] = results;
            }
        }
    }
    return faults;
}"""
# Bytes for a weight, a gradient and a master copy, and the share of FP32's activations.
FORMATS = {
    "4 4 0 4": (4, 4, 0, 1),
    "2 2 4 2": (2, 2, 4, 0.5),
    "2 2 0 2": (2, 2, 0, 0.5),
    "4 4 0 2": (4, 4, 0, 0.5),
}


@pytest.fixture
def form(visit, page_with):
    def opening(name, lang="en", **options):
        selector = f'data-calculator="{name}"'
        return visit(page_with(selector, lang), **options).locator(f"[{selector}]").first

    return opening


def over_grid(form, **axes):
    rows = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
    return zip(rows, form.evaluate(FILL, rows), strict=True)


def shown(form, output):
    return float(form.locator(f"[data-output={output}]").get_attribute("data-value"))


def test_overhead(form):
    form = form("overhead")
    assert shown(form, "ratio") == pytest.approx(overhead_law.summary({})["small_mlp"].number)
    grid = {"operations": [1, 6, 5000], "overhead": [0, 0.8, 15], "work": [0.01, 90, 1e5]}
    for row, got in over_grid(form, **grid):
        ratio = overhead_law.overhead_ratio(**row)
        tax = dispatch_tax.dispatch_tax(row["overhead"], row["work"] / row["operations"])
        assert (got["ratio"], got["tax"], got["ceiling"]) == pytest.approx(
            (ratio, tax, 1 + ratio)
        )
        assert got["verdict"] == ("overhead-bound" if ratio > 1 else "work-bound")


def test_break_even(form):
    form = form("break-even")
    example = str(break_even.summary({})["images"])
    assert form.locator("[data-output=calls]").text_content() == example
    grid = {"compile": [0, 2.5, 30], "eager": [1, 465, 1e5], "compiled": [0.5, 465, 700]}
    for row, got in over_grid(form, **grid):
        calls = break_even.break_even(row["compile"], row["eager"] / 1e6, row["compiled"] / 1e6)
        assert got["calls"] == pytest.approx(calls)
        assert got["verdict"] == ("never" if math.isinf(calls) else "repaid")


def test_memory(form):
    form = form("memory")
    low = training_memory.ASSUMED_ACTIVATIONS[0]
    assert shown(form, "total") == pytest.approx(training_memory.resnet_total(low))
    grid = {
        "millions": [0.1, 25.6, 7000],
        "precision": list(FORMATS),
        "optimizer": [0, 4, 8],
        "batch": [1, 64, 4096],
        "example_size": [0, 125],
        "card": [16, 80],
        "reserve": [0, 9],
    }
    for row, got in over_grid(form, **grid):
        weight, gradient, master, share = FORMATS[row["precision"]]
        fixed = (row["millions"] * 1e6, weight, gradient, row["optimizer"] + master)
        total, least = (
            training_memory.training_bytes(*fixed, batch, row["example_size"] * 1e6 * share)
            for batch in (row["batch"], 1)
        )
        room = (row["card"] - row["reserve"]) * 1e9
        assert (got["total"], got["master"], got["state"]) == pytest.approx(
            (total, fixed[0] * master, fixed[0] * row["optimizer"])
        )
        rows = ("weights", "gradients", "master", "state", "activations")
        assert sum(got[name] for name in rows) == pytest.approx(got["total"])
        assert (got["verdict"] in ("fits", "any-batch")) == (total <= room)
        assert (got["verdict"] == "no-batch") == (least > room)


def test_seven_billion_parameters_do_not_train_on_the_h100(form):
    form = form("memory")
    form.page.select_option("#machine-choice", "h100")
    form.page.wait_for_selector("html[data-machine=h100]")
    assert form.locator("[name=card]").input_value() == "80"
    form.locator("[name=millions]").fill("7000")
    assert shown(form, "activations") == 0  # not ResNet's
    for precision in FORMATS:
        form.locator("[name=precision]").select_option(precision)
        assert form.locator(".verdict").get_attribute("data-message") == "no-batch"
    form.page.select_option("#machine-choice", "cpu-2core")
    form.page.wait_for_selector("html[data-machine=cpu-2core]")
    assert [form.locator(f"[name={n}]").input_value() for n in ("card", "millions")] == [
        "16",
        "7000",
    ]


def test_what_was_typed_outlives_a_machine_a_language_and_the_back_button(form):
    form = form("memory")
    page, typed = form.page, {"example_size": "125", "millions": "7000", "card": "24"}

    def values():
        return {name: form.locator(f"[name={name}]").input_value() for name in typed}

    for name, value in typed.items():
        form.locator(f"[name={name}]").fill(value)
    for machine in ("h100", "cpu-2core"):
        page.select_option("#machine-choice", machine)
        page.wait_for_selector(f"html[data-machine={machine}]")
        assert values() == typed
    page.locator(".language-switch").first.click()
    page.wait_for_selector("html[lang=vi][data-machine]")
    assert values() == typed
    page.go_back()
    page.wait_for_selector("html[lang=en][data-machine]")
    assert values() == typed
    form.locator("[name=example_size]").fill("0")
    assert form.locator("[data-output=total]").inner_text() == "112\u00a0GB"  # as in the text


@pytest.mark.parametrize("name", CALCULATORS)
def test_every_field_takes_empty_zero_huge_and_comma_input(form, name):
    faults = form(name).evaluate(TRY_EVERY_FIELD, ["", "0", "1e15", "1e16", "2,5", "1e-15"])
    assert faults.pop("tried") >= 18
    assert faults == {}


def test_microcontroller(form, results):
    form = form("microcontroller")
    flash, ram = keyword_spotter.footprints()[keyword_spotter.SMALL, "INT8"]
    if runtime := results.quoted("deployment/micro_runtime"):
        flash, ram = (runtime.values[name].in_base_units for name in ("file", "arena"))
    assert (shown(form, "flash"), shown(form, "ram")) == pytest.approx((flash, ram), abs=1)
    assert ("no measurement" in form.locator(".assumptions").inner_text()) == (runtime is None)
    grid = {
        "parameters": [1, 250_000, 250_001, 10**7],
        "live_values": [1, 64_000, 64_001],
        "value_bytes": [4, 2, 1],
        "file_overhead": [0, 19.5],
        "bookkeeping": [0, 8],
        "flash_limit": [128, 1000],
        "ram_limit": [32, 256],
    }
    for row, got in over_grid(form, **grid):
        flash, ram = keyword_spotter.footprint(
            row["parameters"], row["live_values"], row["value_bytes"]
        )
        needs = flash + 1000 * row["file_overhead"], ram + 1000 * row["bookkeeping"]
        limits = row["flash_limit"] * 1000, row["ram_limit"] * 1000
        assert (got["flash"], got["ram"]) == needs
        assert (got["verdict"] == "fits") == keyword_spotter.fits(*needs, *limits)


@pytest.mark.parametrize("lang", ["vi", "en"])
def test_numbers_as_people_type_them(form, lang):
    form = form("overhead", lang)
    readings = {
        **dict.fromkeys(["1,5", "1.5", " 1,50 ", "+1.5", "15e-1", "1,5e0", "1,5000"], 1.5),
        **dict.fromkeys(["0,125", "0.125", ",125"], 0.125),
        **dict.fromkeys(
            ["1 234 567", "1\u00a0234\u00a0567", "1.234.567", "1,234,567"], 1234567
        ),
        **dict.fromkeys(["1.234,5", "1,234.5", "1 234,5"], 1234.5),
        **dict.fromkeys(
            ["abc", "1,2,3", "1 5", "5 µs", "1e", ".", "0x10", "NaN"], "unreadable"
        ),
        **dict.fromkeys(["1e999", "1e-999"], "extreme"),
        "": "empty",
        "-1": "negative",
        "1,500": "ambiguous",
        "1.500": "ambiguous" if lang == "vi" else 1.5,
    }
    for row, got in over_grid(form, operations=[1], work=[1], overhead=readings):
        assert (got["problem"] or got["ratio"]) == readings[row["overhead"]], row
        assert math.isnan(got["ratio"]) == bool(got["problem"])
    impossible = [{"overhead": 1, "work": 0}, {"work": 1, "operations": "2,5"}]
    assert [got["problem"] for got in form.evaluate(FILL, impossible)] == ["zero", "fraction"]
    form.locator("[name=operations]").fill("1,500")
    assert (
        "1500" in (advice := form.locator(".problem").first.inner_text()) and "1,5000" in advice
    )


def test_loading_a_machine_and_going_back(form, results):
    from execution.call_cost import slopes
    from helpers.values import median

    per_call = median(slopes(results.quoted("execution/call_cost").record.data))
    form = form("overhead")
    example = shown(form, "ratio")
    form.locator("[name=preset]").select_option(index=1)
    assert shown(form, "total_overhead") == pytest.approx(6 * per_call, rel=0.01)
    form.locator("[name=work]").fill("7")
    assert form.locator("[name=preset]").input_value() == "Your own figures"
    form.locator("[name=preset]").select_option(index=0)
    assert shown(form, "ratio") == example


def test_without_scripts_no_dead_form_is_shown(form):
    assert not form("overhead", java_script_enabled=False).is_visible()


@pytest.mark.parametrize(
    ("name", "field", "snippet", "value", "unit"),
    [
        ("overhead", "overhead", "execution/call_cost", "per_call", 1e-6),
        ("break-even", "compile", "execution/compile_time", "cold", 1),
    ],
)
def test_presets_follow_the_machine(
    visit, page_with, results, name, field, snippet, value, unit
):
    other = results.available(snippet)[-1]
    page = visit(page_with(f'data-calculator="{name}"', "en") + f"?machine={other.machine}")
    page.wait_for_selector(f"html[data-machine='{other.machine}']")
    form = page.locator(f"[data-calculator={name}]")
    assert form.locator("[name=preset]").input_value().startswith(f"{other.machine} · ")
    measured = other.values[value].in_base_units
    typed = float(form.locator(f"[name={field}]").input_value())
    assert typed * unit == pytest.approx(measured, rel=0.01)


def test_machines_are_offered_as_text_and_only_with_a_result(results):
    results = replace(results, outcomes=dict(results.outcomes))
    one = results.quoted("execution/call_cost")
    two = replace(one, machine=next(m for m in results.machines if m != one.machine))

    def changed(outcome, number):
        facts = outcome.record.machine | {"device_name": '<i>"GPU"</i>'}
        drawing = Drawing({"per_call": Quantity("", number, "ns", False)})
        return replace(outcome, record=replace(outcome.record, machine=facts), drawing=drawing)

    results.outcomes["execution/call_cost"] = [changed(one, 850.0), changed(two, None)]
    view = PageView(Page("en", "a.md", ""), None, results, {})
    options = BeautifulSoup(calculator(view, "overhead"), "html.parser").select("option")
    assert [option.text for option in options[1:-1]] == [f'{one.machine} · <i>"GPU"</i>']
    assert json.loads(options[1]["data-figures"]) == {"overhead": 0.85}
