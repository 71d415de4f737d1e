"""Stage 6. Run a function once, write down its calls, and know when that record still holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .dispatch import Call, Mode, apply
from .tensors import Tensor

Function = Callable[..., Tensor]


class Node(NamedTuple):
    name: str  # of its result
    op: str
    inputs: tuple[str, ...]
    options: dict[str, Any]

    def __repr__(self) -> str:
        return f"{self.name} = {self.op}({', '.join(self.inputs)})"


@dataclass(frozen=True)
class Graph:
    inputs: list[str]
    constants: dict[str, Tensor]  # what the function used, but was not given: weights, numbers
    nodes: list[Node]
    output: str


class Tracer(Mode):
    def __init__(self) -> None:
        self.names: dict[Tensor, str] = {}
        self.constants: dict[str, Tensor] = {}
        self.nodes: list[Node] = []

    def new_name(self, t: Tensor) -> str:
        self.names[t] = f"v{len(self.names)}"
        return self.names[t]

    def see(self, call: Call) -> None:
        add_node(self, call)


def add_node(tracer: Tracer, call: Call) -> None:
    """Write the call down. An input with no name yet is a constant."""
    # Your turn
    for x in call.inputs:
        if x not in tracer.names:
            tracer.constants[tracer.new_name(x)] = x
    inputs = tuple(tracer.names[x] for x in call.inputs)
    name = tracer.new_name(call.output)
    tracer.nodes.append(Node(name, call.op, inputs, call.options))


def trace(f: Function, *args: Any) -> Graph:
    """The graph's inputs are the tensors among `args`."""
    # A new view of each, so that a tensor that is passed twice is still two inputs.
    args = tuple(replace(x) if isinstance(x, Tensor) else x for x in args)
    with Tracer() as tracer:
        inputs = [tracer.new_name(x) for x in args if isinstance(x, Tensor)]
        output = f(*args)
    if output not in tracer.names:
        tracer.constants[tracer.new_name(output)] = output
    return Graph(inputs, tracer.constants, tracer.nodes, tracer.names[output])


def replay(graph: Graph, *inputs: Tensor) -> Tensor:
    """Run the graph on new inputs."""
    # Your turn
    values = dict(graph.constants)
    values.update(zip(graph.inputs, inputs, strict=True))
    for node in graph.nodes:
        operands = [values[name] for name in node.inputs]
        values[node.name] = apply(node.op, *operands, **node.options)
    return values[graph.output]


def remove_dead_code(graph: Graph) -> Graph:
    """A new graph, with only the nodes that the output depends on."""
    # Your turn
    needed, kept = {graph.output}, []
    for node in reversed(graph.nodes):
        if node.name in needed:
            needed.update(node.inputs)
            kept.append(node)
    return replace(graph, nodes=kept[::-1])


def jit(f: Function) -> Function:
    """Like `f`, but traced once for each kind of arguments, then replayed."""
    # Your turn
    graphs: dict[tuple, Graph] = {}

    def guarded(*args: Any) -> Tensor:
        guard = tuple((x.shape, x.device) if isinstance(x, Tensor) else x for x in args)
        if guard not in graphs:
            graphs[guard] = remove_dead_code(trace(f, *args))
        return replay(graphs[guard], *(x for x in args if isinstance(x, Tensor)))

    return guarded
