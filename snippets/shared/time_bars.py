"""Short times side by side, as bars."""

from matplotlib.axes import Axes

from helpers.values import duration, median


def plot_microseconds(axes: Axes, seconds: dict[str, list[float]], colors: list[str]) -> None:
    """One bar for each label, from the top down, with its median written beside it."""
    bars = axes.barh(list(seconds), [1e6 * median(s) for s in seconds.values()], color=colors)
    axes.bar_label(bars, [str(duration(readings)) for readings in seconds.values()], padding=4)
    axes.margins(x=0.25)
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
