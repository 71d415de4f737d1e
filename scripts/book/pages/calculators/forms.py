"""The `calculator` directive: a form that assets/scripts/calculators.js shows and runs."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from book.errors import unknown
from book.pages.calculators import presets
from book.pages.calculators.presets import Start
from book.pages.calculators.words import INPUT_MESSAGES, VERDICTS, label_of
from book.pages.views.markup import escape, tag
from book.pages.views.page_view import PageView
from book.project import LANGUAGES

# What a typed number must be. Any other field is a choice, from its value to its label.
COUNT, POSITIVE, AMOUNT = "count", "positive", "amount"


@dataclass(frozen=True)
class Calculator:
    snippets: list[str]
    fields: dict[str, str | dict[str, str]]
    outputs: list[str]
    start: Callable[[PageView], Start]
    modes: dict[str, str] = field(default_factory=dict)  # of what only some modes show


TRANSFORMER_SHAPE = ["layers", "width", "heads", "kv_heads", "vocabulary", "sequence"]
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
            "mode": {mode: mode for mode in ("network", "training", "generating")},
            **dict.fromkeys(TRANSFORMER_SHAPE, COUNT),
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
            "weight_bytes": {"4": "FP32", "2": "FP16 / BF16", "1": "INT8", "0.5": "INT4"},
            "optimizer": {"0": "SGD", "4": "momentum", "8": "Adam"},
            "attention": {"fused": "fused", "plain": "plain"},
            "gelu": {"fused": "fused", "plain": "written out"},
            "dropout": {"on": "on", "off": "off"},
            "devices": COUNT,
            "sharding": {stage: f"stage {stage}" for stage in "0123"},
            "card": POSITIVE,
            "reserve": AMOUNT,
        },
        ["weights", "gradients", "master", "state", "activations", "logits", "cache", "total"],
        presets.memory_start,
        {
            "example_size": "network",
            **dict.fromkeys(TRANSFORMER_SHAPE, "training generating"),
            **dict.fromkeys(["precision", "optimizer"], "network training"),
            **dict.fromkeys(
                ["gradients", "master", "state", "activations"], "network training"
            ),
            **dict.fromkeys(
                ["attention", "gelu", "dropout", "devices", "sharding"], "training"
            ),
            **dict.fromkeys(["logits", "training note"], "training"),
            **dict.fromkeys(["weight_bytes", "cache", "generating note"], "generating"),
        },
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
        tag("div", control(lang, key, kind), class_="field", data_modes=spec.modes.get(key))
        for key, kind in spec.fields.items()
    )
    outputs = "".join(
        tag(
            "div",
            tag("dt", text(key)) + tag("dd", data_output=key),
            data_modes=spec.modes.get(key),
        )
        for key in spec.outputs
    )
    notes = "".join(
        tag("span", f"{text(key)} ", data_modes=modes)
        for key, modes in spec.modes.items()
        if key.endswith(" note")
    )
    title = f"{label_of(lang, 'calculator')}: {label_of(lang, f'{name} title')}"
    messages = {
        key: pair[LANGUAGES.index(lang)]
        for key, pair in (INPUT_MESSAGES | VERDICTS[name]).items()
    }
    return tag(
        "form",
        tag("p", escape(title), class_="calculator-title")
        + labelled(label_of(lang, "preset"), tag("select", options, name="preset"))
        + tag("div", fields, class_="fields")
        + tag("dl", outputs)
        + tag("p", class_="verdict", role="status")
        + (tag("p", notes + escape(start.note), class_="assumptions") if start.note else ""),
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
