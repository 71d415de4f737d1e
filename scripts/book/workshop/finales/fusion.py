import numpy as np

from ..framework.capture import replay, trace
from ..framework.dispatch import Counter, cos, exp, sin, sqrt
from ..framework.fusion import fuse, fusion_groups, generate_source
from ..framework.tensors import Tensor, tensor


def f(x: Tensor) -> Tensor:
    return sqrt(exp(-cos(sin(exp(-sin(x))))))


x = tensor(np.linspace(0, 1, 250_000))
graph = trace(f, x)
print(generate_source(fusion_groups(graph)[0]))

results = []
for name, version in [("eager", graph), ("fused", fuse(graph))]:
    with Counter() as counter:
        results.append(replay(version, x).numpy())
    print(f"{name}: calls {counter.calls}, bytes {counter.bytes / x.nbytes:g} Nb")
print("the same numbers:", np.allclose(results[0], results[1]))
