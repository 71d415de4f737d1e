"""The `calculator` directive: a form that assets/scripts/calculators.js shows and runs."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from book.errors import unknown
from book.pages.calculators import presets
from book.pages.calculators.presets import Start
from book.pages.calculators.words import INPUT_MESSAGES, VERDICTS, label_of
from book.pages.views.markup import escape, tag
from book.pages.views.page_view import PageView
from book.project import Words

# What a typed number must be. Any other field is a choice, from its value to its label.
COUNT, POSITIVE, AMOUNT = "count", "positive", "amount"


@dataclass(frozen=True)
class Calculator:
    snippets: list[str]
    fields: dict[str, str | dict[str, str]]
    outputs: list[str]
    start: Callable[[PageView], Start]


CALCULATORS = {
    "overhead": Calculator(
        [presets.TAX, presets.LAW, presets.CALL_COST],
        {"operations": COUNT, "overhead": AMOUNT, "work": POSITIVE},
        ["total_overhead", "ratio", "tax", "ceiling"],
        presets.overhead_start,
    ),
    "break-even": Calculator(
        [presets.BREAK_EVEN, presets.COMPILE_TIME],
        {"compile": AMOUNT, "eager": POSITIVE, "compiled": POSITIVE},
        ["saved", "speedup", "calls", "payback"],
        presets.break_even_start,
    ),
    "memory": Calculator(
        [presets.MEMORY, presets.CALL_COST],
        {
            "millions": POSITIVE,
            "example_size": AMOUNT,
            "batch": COUNT,
            # Bytes for a weight, a gradient, a master weight and an activation.
            "precision": {
                "4 4 0 4": "FP32",
                "2 2 4 2": "mixed",
                "2 2 0 2": "FP16 / BF16",
                "4 4 0 2": "autocast",
            },
            "optimizer": {"0": "SGD", "4": "momentum", "8": "Adam"},
            "card": POSITIVE,
            "reserve": AMOUNT,
        },
        ["weights", "gradients", "master", "state", "activations", "total"],
        presets.memory_start,
    ),
    "microcontroller": Calculator(
        [presets.SPOTTER, presets.MICRO_RUNTIME],
        {
            "parameters": COUNT,
            "live_values": COUNT,
            "value_bytes": {"4": "FP32", "2": "FP16", "1": "INT8"},
            "file_overhead": AMOUNT,
            "bookkeeping": AMOUNT,
            "flash_limit": POSITIVE,
            "ram_limit": POSITIVE,
        },
        ["flash", "flash_share", "ram", "ram_share"],
        presets.microcontroller_start,
    ),
}


def snippets_of_calculator(name: str) -> list[str]:
    """The snippets whose results the calculator offers."""
    if name not in CALCULATORS:
        raise unknown("calculator", name, CALCULATORS)
    return CALCULATORS[name].snippets


def calculator(view: PageView, name: str) -> str:
    spec, lang = CALCULATORS[name], view.lang
    start = spec.start(view)

    def text(key: str) -> str:
        return escape(label_of(lang, key))

    options = "".join(
        tag(
            "option",
            escape(p.label),
            data_figures=json.dumps(p.figures),
            data_machine=p.machine,
        )
        for p in start.presets
    ) + tag("option", text("own"), hidden="")
    fields = "".join(
        tag("div", control(lang, key, kind), class_="field")
        for key, kind in spec.fields.items()
    )
    outputs = "".join(
        tag("div", tag("dt", text(key)) + tag("dd", data_output=key)) for key in spec.outputs
    )
    title = f"{label_of(lang, 'calculator')}: {label_of(lang, f'{name} title')}"
    messages = Words(INPUT_MESSAGES | VERDICTS[name]).every(lang)
    return tag(
        "form",
        tag("p", escape(title), class_="calculator-title")
        + labelled(label_of(lang, "preset"), tag("select", options, name="preset"))
        + tag("div", fields, class_="fields")
        + tag("dl", outputs)
        + tag("p", class_="verdict", role="status")
        + (tag("p", escape(start.note), class_="assumptions") if start.note else ""),
        class_="calculator",
        data_calculator=name,
        data_messages=json.dumps(messages, ensure_ascii=False),
        aria_label=title,
        autocomplete="off",
        hidden="",
    )


def control(lang: str, name: str, kind: str | dict[str, str]) -> str:
    label = label_of(lang, name)
    if isinstance(kind, dict):
        options = (tag("option", escape(label_of(lang, k)), value=v) for v, k in kind.items())
        return labelled(label, tag("select", "".join(options), name=name))
    box = tag("input", name=name, inputmode="decimal", data_rule=kind)
    return labelled(label, box) + tag("p", class_="problem", aria_live="polite")


def labelled(label: str, control: str) -> str:
    return tag("label", tag("span", escape(label)) + control)
