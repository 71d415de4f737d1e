from ..framework.dispatch import sin
from ..framework.gradients import Dual, Tape, backward, dual_mul, dual_sin
from ..framework.tensors import assign, tensor

d = Dual(2.0, 1.0)
print(f"forward mode: {dual_mul(dual_mul(d, d), dual_sin(d)).slope:.5f}")

x = tensor(2.0)
with Tape(x) as tape:
    y = x * x * sin(x)
print("the tape:", [entry.op for entry in tape.entries])
print(f"reverse mode: {backward(tape, y, tensor(1))[x].item():.5f}")

with Tape(x) as tape:
    y = x * x * sin(x)
assign(x, 5.0)  # the bug: the tape still needs the old x
try:
    print("wrong, and silently:", backward(tape, y, tensor(1))[x])
except RuntimeError as error:
    print("caught:", error)
