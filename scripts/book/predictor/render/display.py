"""An outline drawn for a terminal, or for a notebook."""

from collections.abc import Iterable
from html import escape
from itertools import pairwise

import numpy as np

from book.predictor.render.outline import Part, Picture, Table
from book.predictor.render.units import size

COLOURS = ("#8c8c8c", "#56b4e9", "#cc79a7", "#009e73", "#0072b2", "#e69f00", "#d55e00")


def sampled(picture: Picture, columns: int) -> np.ndarray:
    """Each role's bytes at the fullest moment of each slice of time, so no peak is lost."""
    layers = np.array(list(picture.layers.values()), dtype=float)
    totals = layers.sum(0)
    ends = np.cumsum(picture.seconds)
    running = np.searchsorted(ends, np.linspace(0, ends[-1], columns + 1))
    return layers[:, [a + totals[a : b + 1].argmax() for a, b in pairwise(running)]]


def as_text(parts: Iterable[Part]) -> str:
    drawn = [
        text_table(p)
        if isinstance(p, Table)
        else text_picture(p)
        if isinstance(p, Picture)
        else p
        for p in parts
    ]
    blocks = ("\n".join(printable(line).rstrip() for line in lines) for lines in drawn if lines)
    return "\n\n".join(blocks)


def printable(text: str) -> str:
    """A module's name may hold anything, such as codes that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def text_table(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    columns = []
    for index, cells in enumerate(zip(*rows, strict=True)):
        pad = str.ljust if index in (0, len(table.header) - 1) else str.rjust
        columns.append([pad(cell, max(map(len, cells))) for cell in cells])
    lines = ["  ".join(cells) for cells in zip(*columns, strict=True)]
    links = zip(columns[0][1:], table.links, strict=False)
    return lines + [f"  {name}  {link}" for name, link in links if link]


def text_picture(picture: Picture, columns: int = 64, height: int = 5) -> list[str]:
    eighths = np.ceil(sampled(picture, columns).sum(0) / max(picture.peak, 1) * height * 8)
    lines = [picture.title]
    for row in reversed(range(height)):
        label = size(picture.peak) if row == height - 1 else "" if row else "0"
        bars = "".join(" ▁▂▃▄▅▆▇█"[int(n)] for n in np.clip(eighths - 8 * row, 0, 8))
        lines.append(f"{label:>8} {bars}")
    axis = ""
    for name, start in picture.phases.items():
        axis = f"{axis:<{int(start * columns)}}|{name}"
    return [*lines, " " * 9 + axis]


def as_html(parts: Iterable[Part]) -> str:
    """Everything passes through `escape`, and dollars are kept from a notebook's MathJax."""
    drawn = []
    for part in parts:
        if isinstance(part, Table):
            drawn.append(html_table(part))
        elif isinstance(part, Picture):
            drawn.append(html_picture(part))
        elif part:
            drawn.append(f"<p>{'<br>'.join(map(escape, part))}</p>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(drawn)}</div>'


def html_table(table: Table) -> str:
    def row(tag: str, cells: list[str], link: str = "") -> str:
        first, *middle, last = map(escape, cells)
        last = f'<a href="{escape(link)}">{last}</a>' if link else last
        sides = [(first, "left"), *((cell, "right") for cell in middle), (last, "left")]
        style = "padding:.15em .6em;text-align:"
        return "".join(f'<{tag} style="{style}{side}">{cell}</{tag}>' for cell, side in sides)

    links = table.links or [""] * len(table.rows)
    body = "".join(
        f"<tr>{row('td', r, a)}</tr>" for r, a in zip(table.rows, links, strict=True)
    )
    head = f"<thead><tr>{row('th', table.header)}</tr></thead>"
    return f'<table style="margin:1em 0">{head}<tbody>{body}</tbody></table>'


def html_picture(picture: Picture, width: int = 560, height: int = 150) -> str:
    tops = height * (1 - sampled(picture, width).cumsum(0) / max(picture.peak, 1))
    shapes: list[str] = []
    legend = []
    for (role, counts), top, colour in zip(picture.layers.items(), tops, COLOURS, strict=True):
        if any(counts):
            steps = "".join(f"V{y:.0f}h1" for y in top)
            shapes.insert(0, f'<path d="M0 {height}{steps}V{height}z" fill="{colour}"/>')
            legend.append(f'<span style="color:{colour}">■</span>&nbsp;{escape(role)}')
    for name, start in picture.phases.items():
        x = int(start * width)
        shapes.append(
            f'<path d="M{x} 0V{height + 16}" stroke="currentColor" stroke-width=".5"/>'
        )
        shapes.append(f'<text x="{x + 3}" y="{height + 14}">{escape(name)}</text>')
    for y, label in ((10, size(picture.peak)), (height, "0")):
        shapes.append(f'<text x="-5" y="{y}" text-anchor="end">{label}</text>')
    title = escape(picture.title)
    return (
        f'<p><b>{title}</b></p><svg role="img" aria-label="{title}" width="{width + 120}" '
        f'viewBox="-60 0 {width + 120} {height + 20}" style="max-width:100%" font-size="12" '
        f'fill="currentColor">{"".join(shapes)}</svg><p>{" &ensp;".join(legend)}</p>'
    )
