from ..framework.dispatch import Counter, relu
from ..framework.tensors import empty

WIDTH, LAYERS = 16384, 48
weights = [empty((WIDTH, WIDTH), "meta") for _ in range(LAYERS)]
print(f"{sum(w.nbytes for w in weights) / 1e9:.1f} GB of weights, none allocated")

for batch in (1, 64, 4096):
    x = empty((batch, WIDTH), "meta")
    with Counter() as counter:
        for w in weights:
            x = relu(x @ w)
    print(f"batch {batch}: {counter.calls} calls, {counter.bytes / 1e9:.1f} GB moved")
