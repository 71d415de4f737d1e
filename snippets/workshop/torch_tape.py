"""The same derivative both ways, and the same bug caught."""

import torch


def f(x: torch.Tensor) -> torch.Tensor:
    return x * x * x.sin()


x = torch.tensor(2.0, requires_grad=True)
print(f"forward mode: {torch.func.jvp(f, (x,), (torch.tensor(1.0),))[1]:.5f}")
print(f"reverse mode: {torch.autograd.grad(f(x), x)[0]:.5f}")

y = f(x)
x.detach().fill_(5.0)
try:
    y.backward()
except RuntimeError as error:
    print("caught:", str(error).partition(":")[0])
