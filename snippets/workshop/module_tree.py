"""Where does a parameter's name come from?"""

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import GREEN, GREY, ORANGE
from helpers.report import Result, report
from helpers.values import Data

TEXT = {
    "vi": {
        "caption": "Một MLP hai tầng. Tham số là các lá; đường đi màu cam cho ra tên "
        "`layers.1.weight`.",
        "alt": "Cây gồm một MLP, một list, hai tầng Linear và bốn tensor.",
    },
    "en": {
        "caption": "An MLP of two layers. The parameters are the leaves, and the orange path"
        " spells the name `layers.1.weight`.",
        "alt": "A tree of an MLP, a list, two Linear layers and four tensors.",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {"model": Box("MLP", 1.5, 0), "list": Box("list", 1.5, 1, GREY)}
    edges = [("model", "list", "layers")]
    for n in range(2):
        boxes[f"{n}"] = Box("Linear", 0.5 + 2 * n, 2)
        edges.append(("list", f"{n}", f"{n}"))
        for column, name in enumerate(["weight", "bias"]):
            boxes[f"{n}.{name}"] = Box("Tensor", 2 * n + column, 3, GREEN)
            edges.append((f"{n}", f"{n}.{name}", name))
    path = ("list", "1", "1.weight")
    arrows = [Arrow(*edge, color=ORANGE if edge[1] in path else GREY) for edge in edges]
    return Result(text["caption"], draw_boxes(text["alt"], boxes, arrows, row_height=0.8))


if __name__ == "__main__":
    report(show)
