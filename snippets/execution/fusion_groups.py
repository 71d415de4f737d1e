"""Which operations of a graph could share one kernel?"""

from helpers.diagrams import draw_graph
from helpers.plots import BLUE, GREEN, GREY, ORANGE, PURPLE
from helpers.report import Result, report
from helpers.values import Data, Value
from shared.fx_graphs import edges_of, fusion_groups, live_block, operations_of


def main() -> None:
    for number, group in enumerate(fusion_groups(live_block().graph), 1):
        print(f"kernel {number}:", group)


def summary(data: Data) -> dict[str, Value]:
    graph = live_block().graph
    return {
        "operations": Value(len(operations_of(graph))),
        "groups": Value(len(fusion_groups(graph))),
    }


TEXT = {
    "vi": {
        "caption": "`Block` sau khi loại bỏ mã chết. Các phép toán mang cùng số và cùng màu "
        "thì thuộc một nhóm.",
        "alt": "Các nhóm: {}.",
    },
    "en": {
        "caption": "`Block` without its dead code. Each number and colour is one fusion group.",
        "alt": "The groups: {}.",
    },
}


def show(data: Data, lang: str) -> Result:
    graph = live_block().graph
    labels = {node.name: node.name for node in graph.nodes}
    colors = dict.fromkeys(labels, GREY)
    for index, group in enumerate(fusion_groups(graph)):
        for node in group:
            labels[node.name] = f"{index + 1}: {node.name}"
            colors[node.name] = [BLUE, ORANGE, PURPLE, GREEN][index % 4]
    groups = "; ".join(", ".join(map(str, group)) for group in fusion_groups(graph))
    alt = TEXT[lang]["alt"].format(groups)
    figure = draw_graph(alt, labels, edges_of(graph), colors, row_height=0.68)
    return Result(TEXT[lang]["caption"], figure)


if __name__ == "__main__":
    report(show, summary)
