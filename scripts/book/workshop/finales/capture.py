from ..framework.capture import jit, remove_dead_code, replay, trace
from ..framework.dispatch import exp
from ..framework.tensors import Tensor, tensor


def mean(x: Tensor) -> Tensor:
    print("  (Python runs, on the shape", x.shape, end=")\n")
    exp(x)  # left over from debugging
    return x.sum(0) / x.shape[0]


two, four = tensor([1, 3]), tensor([5, 5, 5, 5])
graph = trace(mean, two)
print("traced:", graph.nodes)
print("pruned:", remove_dead_code(graph).nodes)
print("stale: the mean of four fives is", replay(graph, four))

guarded = jit(mean)
for x in (two, two + 1, four):
    print("guarded: the mean of", x, "is", guarded(x))
