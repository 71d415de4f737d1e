"""A figure as SVG. `savefig` draws it twice and measures every label anew each time."""

import io
from functools import cache
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

POINTS_PER_INCH = 72
Size = tuple[float, float, float]  # width, height and descent


@cache
def text_size(text: str, font: FontProperties, is_maths: bool) -> Size:
    return text_to_path.get_text_width_height_descent(text, font, is_maths)


class Renderer(RendererSVG):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Size:
        return text_size(s, prop.copy(), ismath)


class Canvas(FigureCanvasSVG):
    renderer: Renderer

    def get_renderer(self) -> Renderer:
        """The layout engine measures with this one."""
        return self.renderer


def as_svg(figure: Figure) -> str:
    svg, image_dpi = io.StringIO(), figure.dpi
    figure.dpi = POINTS_PER_INCH
    for patch in [figure.patch, *(axes.patch for axes in figure.axes)]:
        patch.set(facecolor="none", edgecolor="none")
    width, height = figure.get_size_inches() * POINTS_PER_INCH
    with rc_context({"svg.hashsalt": "book"}):  # the same ids in every build
        renderer = Canvas(figure).renderer = Renderer(
            width, height, svg, image_dpi=image_dpi, metadata={"Date": None, "Creator": None}
        )
        figure.draw(renderer)
        renderer.finalize()
    return svg.getvalue()
