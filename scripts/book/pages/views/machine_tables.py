"""The `machines` directive: every machine side by side."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from book.errors import unknown
from book.files import digest, read_cached, read_text, write_cached
from book.measure.machine import package_version
from book.pages.views.claim_list import claim_list
from book.pages.views.machine_names import most_telling
from book.pages.views.markup import escape, table, tag
from book.pages.views.page_view import PageView
from book.results import drawing
from book.results.drawn import DrawnFigure
from book.snippets.index import SnippetIndex
from book.snippets.programs import load_helper

CONSTANTS = {
    "call cost": ("execution/call_cost", "per_call"),
    "bandwidth": ("execution/roofline", "bandwidth"),
    "peak": ("execution/roofline", "peak_flops"),
    "compile time": ("execution/compile_time", "cold"),
}


def snippets_of_machines(index: SnippetIndex, part: str) -> list[str]:
    if part not in PARTS:
        raise unknown("part", part, PARTS)
    return (
        [snippet_id for snippet_id, _ in CONSTANTS.values()]
        if part == "constants"
        else index.ids
    )


def machine_list(view: PageView) -> str:
    rows, names = [], view.own.names
    for machine, records in view.results.records.items():
        facts = (record := most_telling(records)).machine
        host = f"{facts['cpu']}, {view.word('cores', facts['cores'])} · "
        tf32 = f" · TF32 matmul: {facts['tf32_matmul']}" if "tf32_matmul" in facts else ""
        details = f"{facts['os']} · Python {facts['python']}{tf32}"
        details = details if facts["device"] == "cpu" else host + details
        hardware = f"{escape(names.hardware(record))}<br>{tag('small', escape(details))}"
        rows.append([escape(names.name(machine)), hardware, str(len(records))])
    header = [view.word(key) for key in ("machine", "hardware", "results")]
    return table(header, rows, [False, False, True])


def constants(view: PageView) -> str:
    cells: dict[str, list[str]] = {view.machine_name(m): [] for m in view.results.choices}
    panels = {}
    for key, (snippet_id, name) in CONSTANTS.items():
        bars = []
        for machine in view.results.choices:
            outcome, label = view.results.on(snippet_id, machine), view.machine_name(machine)
            value = outcome.values.get(name) if outcome else None
            cells[label].append(
                view.value(outcome.snippet, name, machine)
                if outcome
                else view.word("not measured")
            )
            if value and value.number:
                bars.append([label, value.in_base_units, value.text])
        panels[view.word(key)] = bars
    rows = [[escape(label), *values] for label, values in cells.items()]
    numbers = table([view.word("machine"), *panels], rows, [False] + [True] * len(panels))
    return numbers + tag("div", view.own.figure(cached_chart(view, panels)), class_="exhibit")


def cached_chart(view: PageView, panels: dict[str, list[Any]]) -> DrawnFigure:
    plotting, alt = view.index["helpers/plots"], view.word("constants alt")
    code = [read_text(Path(file)) for file in (__file__, drawing.__file__)]
    key = digest(code, plotting.source, package_version("matplotlib"), alt, panels)
    path = view.index.project.cache / "drawings" / key
    if (part := read_cached(path)) is None:
        plots = load_helper(plotting)
        rows = max(len(bars) for bars in panels.values())
        figure, all_axes = plots.chart(
            alt, len(panels) * (0.4 + 0.24 * rows), nrows=len(panels)
        )
        for axes, (title, bars) in zip(all_axes, panels.items(), strict=True):
            drawn = axes.barh([bar[0] for bar in bars], [bar[1] for bar in bars], height=0.7)
            axes.bar_label(drawn, [bar[2] for bar in bars], padding=4, size=9, parse_math=False)
            axes.set_title(title, loc="left", weight="bold")
            axes.set(xticks=[], xmargin=0.35, yinverted=True)
            axes.spines["bottom"].set_visible(False)
            axes.grid(False)
        write_cached(path, part := asdict(drawing.figure(figure)))
        plots.plt.close(figure)
    return DrawnFigure(**part)


PARTS = {"list": machine_list, "constants": constants, "claims": claim_list}
