"""Keep small images in a record, and draw them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from torch import Tensor

from helpers.plots import BLUE, chart


def pixels_as_hex(image: Tensor) -> str:
    return bytes((image * 255).round().int().tolist()).hex()


def draw_images(alt: str, images: Sequence[str], titles: Sequence[str], columns: int) -> Figure:
    """Ink as opacity, so that the page's own background shows in either theme."""
    rows = -(-len(images) // columns)
    figure, axes = chart(alt, rows * (5.2 / columns + 0.25))
    width, height = 1.1, 1.45  # of a cell, with room for a title
    for number, (image, title) in enumerate(zip(images, titles, strict=True)):
        x, y = number % columns * width, number // columns * height
        picture = np.tile(to_rgba(BLUE), (28, 28, 1))
        picture[..., 3] = np.frombuffer(bytes.fromhex(image), np.uint8).reshape(28, 28) / 255
        axes.imshow(picture, interpolation="nearest", extent=(x, x + 1, y + 1, y))
        axes.text(x + 0.5, y - 0.1, title, ha="center")
    axes.set(xlim=(0, columns * width - 0.1), ylim=(rows * height - 0.4, -0.4))
    axes.axis("off")
    return figure
