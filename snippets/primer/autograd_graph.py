"""What does autograd record for the sum of x² + 3x?"""

import torch
from torch.autograd.graph import Node

from helpers.diagrams import draw_graph
from helpers.plots import GREEN
from helpers.report import Result, report
from helpers.values import Data


def backward_edges(node: Node) -> list[tuple[str, str]]:
    """Every link from this node back towards the leaves."""
    edges = []
    for earlier, _ in node.next_functions:
        if earlier is not None:  # a constant has no node
            edges.append((type(node).__name__, type(earlier).__name__))
            edges += backward_edges(earlier)
    return edges


def recorded_edges() -> list[tuple[str, str]]:
    x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
    loss = (x**2 + 3 * x).sum()
    assert loss.grad_fn is not None
    return backward_edges(loss.grad_fn)


TEXT = {
    "vi": {
        "caption": "Đồ thị mà autograd ghi lại khi tính `(x**2 + 3 * x).sum()`, đọc ra từ "
        "`loss.grad_fn`. Mũi tên chỉ chiều đi của gradient.",
        "alt": "Gradient đi từ phép lấy tổng qua phép cộng, tách thành hai nhánh rồi gặp nhau "
        "ở x.grad.",
        "SumBackward0": "gửi 1 cho mỗi phần tử",
        "AddBackward0": "gửi nguyên vẹn cho hai nhánh",
        "PowBackward0": "nhân với 2x",
        "MulBackward0": "nhân với 3",
        "AccumulateGrad": "cộng 2x + 3 vào x.grad",
    },
    "en": {
        "caption": "The graph that autograd records for `(x**2 + 3 * x).sum()`, read from "
        "`loss.grad_fn`. Arrows show the way that the gradient travels.",
        "alt": "From the sum through the addition, into two branches that meet at x.grad.",
        "SumBackward0": "sends 1 to each element",
        "AddBackward0": "passes it to both branches",
        "PowBackward0": "multiplies by 2x",
        "MulBackward0": "multiplies by 3",
        "AccumulateGrad": "adds 2x + 3 to x.grad",
    },
}


def show(data: Data, lang: str) -> Result:
    text, edges = TEXT[lang], recorded_edges()
    labels = {name: f"{name}\n{text[name]}" for edge in edges for name in edge}
    figure = draw_graph(text["alt"], labels, edges, {"AccumulateGrad": GREEN}, row_height=0.8)
    return Result(text["caption"], figure)


if __name__ == "__main__":
    report(show)
