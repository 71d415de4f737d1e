"""A backend gets the graph, and returns the function to run in its place."""

from collections.abc import Callable

import torch


def print_source(graph: torch.fx.GraphModule, example_inputs: list) -> Callable:
    for line in graph.code.strip().splitlines():
        print(line.partition(";")[0])  # the rest of a line frees what is no longer needed
    return graph.forward


@torch.compile(backend=print_source)
def f(x: torch.Tensor) -> torch.Tensor:
    return torch.exp(-torch.sin(x))


print(f(torch.zeros(3)))
