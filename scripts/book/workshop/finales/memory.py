import numpy as np

from ..framework.dispatch import sin
from ..framework.gradients import Tape, backward
from ..framework.memory import Meter, Pool, allocate, chain, in_segments
from ..framework.modules import Layer
from ..framework.tensors import tensor

layers: list[Layer] = [sin] * 64
x = tensor(np.ones(250))  # 1 kB, like each layer's result

for length in (0, 8):  # layers in a segment; 0 for no checkpoints
    with Meter() as meter:
        with Tape(x) as tape:
            y = in_segments(tape, layers, x, length) if length else chain(layers, x)
        backward(tape, y, x)
    print(f"segments of {length}: peak {meter.peak // 1000} kB, {len(meter.history)} calls")
    for part in np.array_split(meter.history, 12):  # time runs downwards
        print("  " + "#" * (max(part) // 2000))

pool = Pool()
for _ in range(100):
    for block in [allocate(pool, x.nbytes) for _ in layers]:
        pool.free(block)
print(f"{100 * len(layers)} allocations, {pool.driver_calls} from the driver")
