"""The `fit` directive: the form of "Will it fit?", or a table of common cases on one card."""

import json
from collections.abc import Mapping
from typing import Any

from book.errors import unknown
from book.pages.calculators.fit_words import LABELS, MESSAGES
from book.pages.calculators.words import INPUT_MESSAGES
from book.pages.views.markup import escape, table, tag
from book.pages.views.page_view import PageView
from book.project import Words

METHODS = ("full", "lora", "qlora", "generate")
MARKS = {"fits": "✓", "tight": "≈", "no": "✗"}
# From the bottom of the picture to its top.
TAUGHT_IN = {
    "weights": "chapter/05-differentiation/budget/#four-components",
    "optimizer": "chapter/05-differentiation/budget/#adam",
    "inputs": "chapter/06-abstraction/pipeline/",
    "cache": "your-model/6-generating/#cache",
    "gradients": "chapter/05-differentiation/budget/#large-models",
    "activations": "chapter/05-differentiation/memory-wave/#predict",
    "temporaries": "your-model/3-out-of-memory/#peak",
}


def label(view: PageView, key: str) -> str:
    return escape(Words(LABELS)(view.lang, key))


def fit(view: PageView, part: str) -> str:
    models = {name: json.loads(text) for name, text in view.results.fit_tables.items()}
    cards = next(iter(models.values()))["cards"]
    if part == "form":
        return page_form(view, models, cards)
    if part not in cards:
        raise unknown("part or card", part, ["form", *cards])
    return common_cases(view, models, part)


def page_form(view: PageView, models: Mapping[str, Any], cards: Mapping[str, str]) -> str:
    for name, text in view.results.fit_tables.items():
        view.link_to(f"will-it-fit/models/{name}.js", f'WillItFit.offer("{name}", {text});\n')
    words = Words(INPUT_MESSAGES | MESSAGES).every(view.lang)
    command = tag("p", label(view, "command") + tag("samp", data_fit="command"))
    return tag(
        "div",
        choices(view, models, cards)
        + answer(view)
        + tag("div", picture(view) + command, class_="needs-answer"),
        class_="calculator will-it-fit",
        data_messages=json.dumps(words, ensure_ascii=False),
        data_script=f"{view.page.to_site}will-it-fit/models/{{}}.js",
        hidden="",
    )


def choices(view: PageView, models: Mapping[str, Any], cards: Mapping[str, str]) -> str:
    def field(name: str, start: str | Mapping[str, str]) -> str:
        shared = {"name": name, "aria_describedby": f"fit-{name}-problem"}
        if isinstance(start, str):
            control = tag("input", value=start, inputmode="numeric", **shared)
        else:
            options = (tag("option", text, value=value) for value, text in start.items())
            control = tag("select", "".join(options), **shared)
        problem = tag("p", class_="problem", id=f"fit-{name}-problem", aria_live="polite")
        named = tag("label", tag("span", label(view, name)) + control)
        return tag("div", named + problem, class_="field")

    names = {name: escape(model["name"]) for name, model in models.items()}
    usual = [
        field("model", {"": label(view, "none"), **names}),
        field("card", {card: escape(name) for card, name in cards.items()}),
        field("method", {method: label(view, method) for method in METHODS}),
        field("batch", "1"),
        field("length", "256"),
    ]
    folded = [
        field("checkpointing", {"0": label(view, "off"), "1": label(view, "on")}),
        field("gpus", {count: count for count in "1248"}),
        field("rank", "16"),
        field("tokens", "256"),
    ]
    more = tag("summary", label(view, "more")) + tag("div", "".join(folded), class_="fields")
    fields = tag("div", "".join(usual), class_="fields") + tag("details", more)
    return tag("form", fields, autocomplete="off")


def answer(view: PageView) -> str:
    terms = {
        "peak": tag("dt", label(view, "peak")),
        "time": tag("dt", data_fit="time-label"),
        "largest": tag("dt", label(view, "largest")),
    }
    figures = "".join(tag("div", dt + tag("dd", data_fit=key)) for key, dt in terms.items())
    change = tag("span") + " " + tag("button", label(view, "apply"), type="button")
    sentences = (tag("span", data_fit=key) for key in ("unmeasured", "assumed"))
    assumed = " ".join([label(view, "assumed"), *sentences])
    details = tag("dl", figures) + tag("p", change, class_="change")
    details += tag("p", assumed, class_="assumptions")
    verdict = tag("p", class_="verdict", role="status")
    content = verdict + tag("div", details, class_="needs-answer")
    return tag("div", content, class_="answer", data_kind="modelled", tabindex=-1)


def picture(view: PageView) -> str:
    paths = items = ""
    for role, page in TAUGHT_IN.items():
        colour = {"data_role": role, "style": f"--colour: var(--{role})"}
        paths += tag("path", **colour)
        link = tag("a", label(view, role), href=view.page.to_edition + page)
        items += tag("li", link + tag("b"), **colour)
    plot = tag("svg", paths, preserveAspectRatio="none", aria_hidden="true")
    plot += tag("div", tag("span"), class_="limit") + tag("div", class_="cursor")
    slider = tag("input", type="range", aria_label=Words(LABELS)(view.lang, "slider"))
    caption = tag("figcaption", label(view, "picture"))
    parts = (
        tag("div", plot, class_="plot") + slider + tag("p", class_="moment") + tag("ul", items)
    )
    return tag("figure", caption + parts)


def common_cases(view: PageView, models: Mapping[str, Any], card: str) -> str:
    def cell(case: tuple[float, str] | None) -> str:
        if case is None:
            return "–"
        peak, verdict = case
        digits = f"{peak / 1e9:.{1 if peak < 1e11 else 0}f}"
        return (
            f"{tag('span', digits, class_='value', data_kind='modelled')}\u00a0{MARKS[verdict]}"
        )

    rows = [
        [escape(model["name"]), " × ".join(map(str, model["common"]["size"]))]
        + [cell(model["common"][card].get(method)) for method in METHODS]
        for model in models.values()
    ]
    header = [label(view, key) for key in ("model", "size", *METHODS)]
    return table(header, rows, [False] + [True] * (len(header) - 1))
