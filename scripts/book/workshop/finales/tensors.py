from ..framework.tensors import arange, contiguous, expand, transpose

x = arange(1000, 1000)
results = {
    "x": x,
    "transposed": transpose(x, 0, 1),
    "broadcast": expand(x, (500, 1000, 1000)),
    "transposed, contiguous": contiguous(transpose(x, 0, 1)),
}
for name, t in results.items():
    copied = 0 if t.storage is x.storage else t.nbytes
    print(f"{name}: strides {t.strides}")
    print(f"  shows {t.nbytes:,} bytes, copied {copied:,}")
