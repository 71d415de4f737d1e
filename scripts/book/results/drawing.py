"""Call a snippet's summary, claims and show on raw data. Runs outside the build's process."""

import re
import traceback
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from book.files import write_cached
from book.measure.isolation import import_snippet
from book.project import LANGUAGES, Project
from book.results.drawn import Drawing, DrawnFigure, DrawnTable, Exhibit, Quantity


@dataclass(frozen=True)
class DrawingTask:
    snippet_id: str
    data: dict[str, Any]
    path: Path  # in the cache


def unclaimed(tasks: list[DrawingTask], claims: Path) -> Iterator[DrawingTask]:
    """Processes share out the snippets as they go: only one can make each folder."""
    for number, (_, group) in enumerate(groupby(tasks, lambda task: task.snippet_id)):
        try:
            (claims / str(number)).mkdir()
        except FileExistsError:
            continue
        yield from group


def draw_all(project: Project, tasks: list[DrawingTask], claims: Path) -> None:
    """Write each drawing to the cache, or the traceback of why there is none."""
    import matplotlib.pyplot as plt
    import torch

    torch.set_num_threads(1)  # every core is drawing, so threads would wait for each other
    plt.switch_backend("agg")
    for task in unclaimed(tasks, claims):
        try:
            with plt.rc_context():
                drawing = draw(project, task.snippet_id, task.data)
        except Exception:
            write_cached(task.path, {"error": traceback.format_exc()})
        else:
            write_cached(task.path, asdict(drawing))
        plt.close("all")


def draw(project: Project, snippet_id: str, data: dict[str, Any]) -> Drawing:
    module = import_snippet(project, snippet_id)
    report = import_snippet(project, "helpers/report")
    report.seed_everything()
    values = {}
    for name, value in getattr(module, "summary", lambda _: {})(data).items():
        if not isinstance(value, report.Value):
            raise TypeError(f"summary() must give a Value for '{name}', not {value!r}")
        number = value.number if isinstance(value.number, str | None) else float(value.number)
        values[name] = Quantity(str(value), number, value.unit, value.modelled)
    claims = {}
    for name, held in getattr(module, "claims", lambda _: {})(data).items():
        if held not in (True, False, None):
            raise TypeError(
                f"claims() must give True, False or None for '{name}', not {held!r}"
            )
        claims[name] = None if held is None else bool(held)
    shown = {}
    for lang in LANGUAGES:
        result = module.show(data, lang)
        if not isinstance(result, report.Result):
            raise TypeError(f"show() must return a Result, not {type(result).__name__}")
        parts = [table(p) if isinstance(p, report.Table) else figure(p) for p in result.parts]
        shown[lang] = Exhibit(composed(result.caption), parts)
    return Drawing(values, claims, shown)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def table(part: Any) -> DrawnTable:
    columns = list(zip(part.header, *part.rows, strict=True))
    return DrawnTable(
        header=[composed(str(cell)) for cell in part.header],
        rows=[[composed(cell) for cell in row] for row in part.cells()],
        numeric=[not all(isinstance(cell, str) for cell in column[1:]) for column in columns],
    )


def figure(part: Any) -> DrawnFigure:
    from matplotlib.text import Text

    from book.results.svg import as_svg

    if not part.get_label():
        raise ValueError("a figure needs a text alternative: make it with chart(alt)")
    for text in part.findobj(Text):
        text.set_text(composed(text.get_text()))
    width, height = part.get_size_inches() * 108
    return DrawnFigure(
        svg=re.sub(r"\s*\n\s*", " ", as_svg(part)),
        alt=composed(part.get_label()),
        width=round(width),
        height=round(height),
    )
