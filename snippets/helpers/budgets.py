"""Count what a reader's program costs, and hold it to a budget. No count depends on the CPU."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from helpers.checks import fault_of, verdicts
from helpers.report import Result
from helpers.values import Value, byte_size
from shared.instrument import Log

# Python gets a value from these, or a shape that depends on values.
READING_METHODS = {"tolist", "numpy", "__array__", "__repr__", "__format__"}
READING_OPERATIONS = {"_local_scalar_dense", "nonzero", "masked_select", "_unique2", "equal"}
BUDGET_WORDS = {
    "vi": {
        "output": "Đầu ra không đổi",
        "budget": "{}: tối đa {}",
        "calls": "Số lần gọi",
        "reads": "Số lần đọc giá trị về Python",
        "graphs": "Số đồ thị",
        "flops": "Lượng tính toán",
        "moved": "Số byte đọc và ghi",
        "peak": "Mức bộ nhớ cao nhất",
    },
    "en": {
        "output": "The same output",
        "budget": "{}: at most {}",
        "calls": "Calls",
        "reads": "Reads of a value by Python",
        "graphs": "Graphs",
        "flops": "Arithmetic",
        "moved": "Bytes read and written",
        "peak": "Peak memory",
    },
}


class ValueReads(TorchFunctionMode):
    """Counts the reads that a `Log` cannot tell from other work."""

    count = 0

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name = getattr(func, "__name__", "")
        if name == "__getitem__":
            indices = args[1] if isinstance(args[1], tuple) else [args[1]]
            self.count += any(getattr(i, "dtype", None) == torch.bool for i in indices)
        self.count += name in READING_METHODS
        return func(*args, **(kwargs or {}))


def run_logged(program: Callable, inputs: Sequence[Any], counts: dict[str, int]) -> Any:
    with ValueReads() as reads, Log() as log:
        output = program(*inputs)
    operations = log.operations
    counts["calls"] = sum(op.moved > 0 for op in operations)  # a view does no work
    counts["reads"] = reads.count + sum(op.name in READING_OPERATIONS for op in operations)
    counts["flops"] = sum(op.flops for op in operations)
    counts["moved"] = sum(op.moved for op in operations)
    counts["peak"] = max((op.alive for op in operations), default=0)
    return output


def run_compiled(program: Callable, inputs: Sequence[Any], counts: dict[str, int]) -> Any:
    """Once for each input, with a backend that counts graphs and so needs no C++ compiler."""
    graphs = []

    def backend(graph: torch.fx.GraphModule, examples: Any) -> Callable:
        graphs.append(graph)
        return graph.forward

    torch.compiler.reset()
    # Without fullgraph, a program that cannot be captured would pass, with no graph at all.
    compiled = torch.compile(program, backend=backend, dynamic=True, fullgraph=True)
    outputs = [compiled(x) for x in inputs]
    counts["graphs"] = len(graphs)
    return outputs


def check_budget(
    program: Callable,
    reference: Callable,
    make_inputs: Callable[[], Sequence[Any]],
    budget: dict[str, float],
    lang: str,
) -> Result:
    def inputs() -> Sequence[Any]:
        torch.manual_seed(0)  # made afresh, since a program may write to them
        return make_inputs()

    def amount(kind: str, count: float) -> Value:
        if kind == "flops":
            return Value(count / 1e6, "MFLOP")
        return byte_size(count) if kind in ("moved", "peak") else Value(int(count))

    words, counts = BUDGET_WORDS[lang], dict[str, int]()
    run = run_compiled if "graphs" in budget else run_logged
    fault = fault_of(lambda: run(program, inputs(), counts), run(reference, inputs(), {}), lang)
    rows = [(words["output"], not fault, fault)]
    for kind, limit in budget.items():
        name, count = words["budget"].format(words[kind], amount(kind, limit)), counts.get(kind)
        is_met = count is not None and count <= limit
        rows.append((name, is_met, "" if count is None else str(amount(kind, count))))
    return verdicts(rows, lang)
