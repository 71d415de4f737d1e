"""Stage 7. Elementwise operations, merged so that their intermediates never fill a buffer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .capture import Graph, Node
from .dispatch import ELEMENTWISE, OPS, Op, elementwise_shape

Group = list[Node]  # in the graph's order; only the last node's result leaves the group
STRIP = 4096  # numbers at a time: few enough to stay in the processor's cache


def fusion_groups(graph: Graph) -> list[Group]:
    """Every node in one group; the groups in the order of their last nodes."""
    # Your turn
    groups: list[Group] = []
    for node in reversed(graph.nodes):
        users = [g for g in groups if any(node.name in n.inputs for n in g)]
        is_private = len(users) == 1 and node.name != graph.output
        if is_private and node.op in ELEMENTWISE and users[0][-1].op in ELEMENTWISE:
            users[0].insert(0, node)
        else:
            groups.append([node])
    return groups[::-1]


def group_inputs(group: Group) -> tuple[str, ...]:
    """What the group reads from outside: each name once, as first used."""
    # Your turn
    inside = {node.name for node in group}
    used = [name for node in group for name in node.inputs]
    return tuple(dict.fromkeys(name for name in used if name not in inside))


def generate_source(group: Group) -> str:
    """The source of a Python function, `fused`, that computes the group."""
    # Your turn
    lines = [f"def fused({', '.join(group_inputs(group))}):"]
    for node in group:
        lines.append(f"    {node.name} = {node.op}({', '.join(node.inputs)})")
    lines.append(f"    return {group[-1].name}")
    return "\n".join(lines)


def compile_source(source: str) -> Callable[..., Any]:
    names = dict(ELEMENTWISE)
    exec(source, names)
    return names["fused"]


def in_strips(*arrays: np.ndarray, function: Callable[..., Any]) -> np.ndarray:
    """A group's kernel. A real one keeps a number in a register; ours, a strip in cache."""
    roles: Any = [["readonly"]] * len(arrays) + [["writeonly", "allocate"]]
    with np.nditer(
        [*arrays, None], ["external_loop", "buffered"], roles, buffersize=STRIP
    ) as it:
        for *strips, out in it:
            out[...] = function(*strips)
        return it.operands[-1]


OPS["fused"] = Op(in_strips, elementwise_shape)


def fuse(graph: Graph) -> Graph:
    """For inference: a fused node has no gradient rule."""

    def merged(group: Group) -> Node:
        options = {"function": compile_source(generate_source(group))}
        return Node(group[-1].name, "fused", group_inputs(group), options)

    groups = fusion_groups(graph)
    return replace(graph, nodes=[merged(g) if len(g) > 1 else g[0] for g in groups])
