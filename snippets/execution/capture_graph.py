"""What does a small block look like once it has been captured as a graph?"""

from helpers.diagrams import draw_graph
from helpers.plots import BLUE, GREY
from helpers.report import Result, report
from helpers.values import Data, Value
from shared.fx_graphs import capture_block, edges_of, operations_of


def main() -> None:
    for node in capture_block().graph.nodes:
        print(node.name, "<-", node.all_input_nodes)


def summary(data: Data) -> dict[str, Value]:
    graph = capture_block().graph
    return {"nodes": Value(len(graph.nodes)), "operations": Value(len(operations_of(graph)))}


TEXT = {
    "vi": {
        "caption": "Đồ thị của `Block` do `torch.fx` bắt được. Các đỉnh màu xanh lam là phép "
        "toán.",
        "alt": "Đồ thị đi từ x qua hai tầng tuyến tính tới đầu ra, với nhánh cụt abs và mean.",
    },
    "en": {
        "caption": "The graph of `Block`, captured by `torch.fx`. Blue nodes are operations.",
        "alt": "From x through two linear layers to the output; abs and mean lead nowhere.",
    },
}


def show(data: Data, lang: str) -> Result:
    graph = capture_block().graph
    colors = {node.name: BLUE if node in operations_of(graph) else GREY for node in graph.nodes}
    figure = draw_graph(TEXT[lang]["alt"], {n: n for n in colors}, edges_of(graph), colors)
    return Result(TEXT[lang]["caption"], figure)


if __name__ == "__main__":
    report(show, summary)
