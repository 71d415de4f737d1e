"""Draw where a mini network answers "inside", against the true circle."""

import numpy as np
from matplotlib.axes import Axes

from helpers.plots import BLUE, INK, ORANGE


def draw_answers(plane: Axes, ticks: list[float], margins: list[float], radius: float) -> None:
    """A margin is the logit of "inside" minus that of "outside", at a point of the grid."""
    grid = np.reshape(margins, (len(ticks), -1))
    top = np.abs(grid).max() + 1
    plane.contourf(ticks, ticks, grid, [-top, 0, top], colors=[ORANGE, BLUE], alpha=0.35)
    angles = np.linspace(0, 2 * np.pi, 120)
    plane.plot(radius * np.cos(angles), radius * np.sin(angles), "--", color=INK)
    plane.set(aspect="equal", xlabel="x₁", ylabel="x₂", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
