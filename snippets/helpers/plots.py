"""One look for every chart, at a size that can be read on a phone."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

# The site swaps these two for its dark theme; the others suit both themes.
INK = "#1f2430"
PAPER = "#ffffff"
BLUE = "#3b82d6"
ORANGE = "#e07b1a"
GREEN = "#1fa078"
RED = "#dc4f5c"
PURPLE = "#9a6fd8"
GREY = "#8a909c"


def chart(alt: str, height: float = 3.1, **grid: Any) -> tuple[Figure, Any]:
    """A figure and its axes. `alt` describes it in words; `grid` goes to plt.subplots."""
    style: Any = {
        "font.family": "DejaVu Sans",  # has every Vietnamese letter
        "font.size": 10,
        "text.color": INK,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.titlesize": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.prop_cycle": f"cycler(color={[BLUE, ORANGE, GREEN, RED, PURPLE, GREY]})",
        "grid.color": GREY,
        "grid.alpha": 0.25,
        "xtick.color": INK,
        "ytick.color": INK,
        "patch.edgecolor": INK,
        "legend.frameon": False,
        "legend.fontsize": 9,
        "lines.markersize": 4.5,
    }
    plt.rcParams.update(style)
    figure, axes = plt.subplots(figsize=(5.2, height), layout="constrained", **grid)
    figure.set_label(alt)
    return figure, axes


class LogTicks(LogLocator):
    """At powers of ten, and also at two and five times them if the axis spans few."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        if max(vmin, vmax) > 300 * min(vmin, vmax):
            return super().tick_values(vmin, vmax)
        return LogLocator(subs=(1, 2, 5), numticks=9).tick_values(vmin, vmax)


def log_label(value: float, _position: object = None) -> str:
    if 1e-3 <= value < 1e4:
        return f"{value:g}"
    digits, power = f"{value:e}".split("e")
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{float(digits):g}×10{raised}".removeprefix("1×")


def logarithmic(axes: Axes, which: str = "xy") -> None:
    """Matplotlib's own log ticks are many, in small print, and slow to draw."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        ticks = {"major_locator": LogTicks(), "minor_locator": NullLocator()}
        getattr(axes, f"{name}axis").set(major_formatter=log_label, **ticks)


def plot_samples(
    axes: Axes, x: Sequence[float], samples: Sequence[Any], scale: float = 1.0, **style: Any
) -> None:
    """A line through the median at each x, in a band from the first to the third quartile."""
    low, middle, high = np.array([np.percentile(s, [25, 50, 75]) for s in samples]).T * scale
    (line,) = axes.plot(x, middle, **{"marker": "o", **style})
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)


def legend_above(figure: Figure, columns: int = 2) -> None:
    """A legend outside the axes, where no machine's data can run into it."""
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=columns
    )
