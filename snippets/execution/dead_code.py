"""Which nodes of a graph can go without changing its result?"""

from torch import fx

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value
from shared.fx_graphs import capture_block, operations_of


def remove_dead_code(module: fx.GraphModule) -> list[str]:
    """Erase every operation that nothing reads, and name them. Assumes no side effects."""
    removed = []
    for node in reversed(module.graph.nodes):  # erasing a node may leave its inputs unread
        if node.op not in ("placeholder", "output") and not node.users:
            removed.append(node.name)
            module.graph.erase_node(node)
    module.recompile()  # write a new forward() from the graph
    return removed


def main() -> None:
    module = capture_block()
    print("removed:", remove_dead_code(module))
    print(module.code.strip())


def summary(data: Data) -> dict[str, Value]:
    module = capture_block()
    before = len(operations_of(module.graph))
    removed = remove_dead_code(module)
    return {
        "before": Value(before),
        "removed": Value(len(removed)),
        "after": Value(len(operations_of(module.graph))),
    }


def claims(data: Data) -> Claims:
    ours, theirs = capture_block(), capture_block()
    remove_dead_code(ours)
    theirs.graph.eliminate_dead_code()
    return {"matches_torch": str(ours.graph) == str(theirs.graph)}


TEXT = {
    "vi": {
        "caption": "Các phép toán của `Block`, liệt kê từ cuối lên đầu.",
        "header": "phép toán|các đỉnh đọc kết quả của nó|kết luận",
        "kept": "giữ",
        "removed": "loại bỏ",
    },
    "en": {
        "caption": "The operations of `Block`, listed from last to first.",
        "header": "operation|read by|verdict",
        "kept": "kept",
        "removed": "removed",
    },
}


def show(data: Data, lang: str) -> Result:
    text, module = TEXT[lang], capture_block()
    readers = {
        node.name: ", ".join(f"`{user.name}`" for user in node.users)
        for node in reversed(operations_of(module.graph))
    }
    removed = remove_dead_code(module)
    rows = [
        [f"`{name}`", users or None, text["removed" if name in removed else "kept"]]
        for name, users in readers.items()
    ]
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims)
