"""What graph does PyTorch really record for a small classifier, and what does it hold?"""

from typing import Any

import torch
import torch.nn.functional as F

from helpers.diagrams import Arrow, Box, draw_boxes
from helpers.plots import BLUE, GREEN, ORANGE
from helpers.report import Result, report
from helpers.values import Claims, Data, Value, byte_size

DEVICES = ("cpu",)
BATCH, INPUTS, HIDDEN, CLASSES = 32, 784, 256, 10


def read_graph(node: Any, names: dict[torch.Tensor, str]) -> dict[str, Any]:
    """A node, the bytes of the tensors that it saved, and the nodes that it feeds."""
    saved = [getattr(node, field) for field in dir(node) if field.startswith("_saved_")]
    return {
        "name": type(node).__name__,
        "leaf": names[node.variable] if hasattr(node, "variable") else None,
        "bytes": sum(t.nbytes for t in saved if isinstance(t, torch.Tensor)),
        "next": [read_graph(n, names) for n, _ in node.next_functions if n is not None],
    }


def print_graph(node: dict[str, Any], indent: str = "") -> None:
    print(indent + node["name"], node["leaf"] or f"holds {node['bytes']} bytes")
    for child in node["next"]:
        print_graph(child, indent + "  ")


def main() -> None:
    x, labels = torch.randn(BATCH, INPUTS), torch.randint(CLASSES, (BATCH,))
    w1 = torch.randn(INPUTS, HIDDEN, requires_grad=True)
    w2 = torch.randn(HIDDEN, CLASSES, requires_grad=True)
    loss = F.cross_entropy(torch.relu(x @ w1) @ w2, labels)
    print_graph(read_graph(loss.grad_fn, {w1: "w1", w2: "w2"}))


def measure(device: torch.device) -> Data:
    x, labels = torch.randn(BATCH, INPUTS), torch.randint(CLASSES, (BATCH,))
    w1 = torch.randn(INPUTS, HIDDEN, requires_grad=True)
    w2 = torch.randn(HIDDEN, CLASSES, requires_grad=True)
    loss = F.cross_entropy(torch.relu(x @ w1) @ w2, labels)
    return read_graph(loss.grad_fn, {w1: "w1", w2: "w2"})


def all_nodes(node: Data) -> list[Data]:
    return [node, *(below for child in node["next"] for below in all_nodes(child))]


def summary(data: Data) -> dict[str, Value]:
    nodes = all_nodes(data)
    return {"nodes": Value(len(nodes)), "heaviest": byte_size(max(n["bytes"] for n in nodes))}


def claims(data: Data) -> Claims:
    first_two = [node["name"] for node in all_nodes(data)[:2]]
    return {"loss_is_two_nodes": first_two == ["NllLossBackward0", "LogSoftmaxBackward0"]}


TEXT = {
    "vi": {
        "caption": "Đồ thị mà PyTorch ghi lại khi tính `cross_entropy(relu(x @ w1) @ w2, "
        "labels)`, với kích thước {} → {} → {} và batch {}. Mũi tên là `next_functions`.",
        "alt": "Chuỗi các đỉnh của lượt ngược, đi từ mất mát xuống hai ma trận trọng số.",
        "holds": "giữ {}",
        "adds": "cộng vào {}.grad",
    },
    "en": {
        "caption": "The graph that PyTorch records for `cross_entropy(relu(x @ w1) @ w2, "
        "labels)`, with sizes {} → {} → {} and batch {}. Arrows are `next_functions`.",
        "alt": "A chain of backward nodes, from the loss down to the two weight matrices.",
        "holds": "holds {}",
        "adds": "adds into {}.grad",
    },
}


def show(data: Data, lang: str) -> Result:
    text = TEXT[lang]
    boxes = {"loss": Box("loss", 1, 0, ORANGE)}
    arrows = []

    def place(node: Data, parent: str, column: int, row: int) -> None:
        key, leaf = f"{column},{row}", node["leaf"]
        note = (
            text["adds"].format(leaf)
            if leaf
            else text["holds"].format(byte_size(node["bytes"]))
        )
        boxes[key] = Box(f"{node['name']}\n{note}", column, row, GREEN if leaf else BLUE)
        arrows.append(Arrow(parent, key, "grad_fn" if parent == "loss" else ""))
        for child in node["next"]:
            place(child, key, *((1, row) if child["leaf"] else (0, row + 1)))

    place(data, "loss", 0, 0)
    caption = text["caption"].format(INPUTS, HIDDEN, CLASSES, BATCH)
    return Result(caption, draw_boxes(text["alt"], boxes, arrows, row_height=0.8))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
