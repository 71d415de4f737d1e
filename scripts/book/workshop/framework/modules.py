"""Stage 4. Layers that find their own parameters, an optimiser, and a training step."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from .dispatch import exp, log, relu
from .gradients import Tape, backward
from .tensors import Tensor, assign, tensor

Layer = Callable[[Tensor], Tensor]
BETA1, BETA2, EPSILON = 0.9, 0.99, 1e-8


class Module:
    """Its parameters are the tensors among its attributes, at any depth."""

    def __init__(self, **attributes: object) -> None:
        vars(self).update(attributes)

    def __call__(self, x: Tensor) -> Tensor:
        raise NotImplementedError


class Linear(Module):
    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        self.weight = tensor(rng.uniform(-1, 1, (inputs, outputs)) / inputs**0.5)
        self.bias = tensor(np.zeros(outputs))

    def __call__(self, x: Tensor) -> Tensor:
        return x @ self.weight + self.bias


class MLP(Module):
    def __init__(self, sizes: list[int], rng: np.random.Generator) -> None:
        self.layers = [Linear(m, n, rng) for m, n in zip(sizes, sizes[1:], strict=False)]

    def __call__(self, x: Tensor) -> Tensor:
        for layer in self.layers[:-1]:
            x = relu(layer(x))
        return self.layers[-1](x)


def named_parameters(thing: object, path: str = "") -> dict[str, Tensor]:
    """Every tensor inside `thing`, by its dotted path."""
    # Your turn
    if isinstance(thing, Tensor):
        return {path: thing}
    children = vars(thing) if isinstance(thing, Module) else {}
    if isinstance(thing, list):
        children = {str(i): item for i, item in enumerate(thing)}
    found = {}
    for name, child in children.items():
        found.update(named_parameters(child, f"{path}.{name}" if path else name))
    return found


def parameters(model: Module) -> list[Tensor]:
    """A tensor that two layers share is listed once."""
    return list(dict.fromkeys(named_parameters(model).values()))


def state_dict(model: Module) -> dict[str, ndarray]:
    return {name: p.numpy().copy() for name, p in named_parameters(model).items()}


def load_state_dict(model: Module, state: dict[str, ndarray]) -> None:
    """Load all of `state` in place, or raise a ValueError and load none."""
    # Your turn
    named = named_parameters(model)
    if named.keys() != state.keys():
        raise ValueError(f"these names differ: {named.keys() ^ state.keys()}")
    for name, p in named.items():
        if p.shape != state[name].shape:
            raise ValueError(f"{name} is {p.shape}, not {state[name].shape}")
    for name, p in named.items():
        assign(p, state[name])


def adamw(
    w: ndarray, g: ndarray, m: ndarray, v: ndarray, t: int, lr: float, decay: float
) -> tuple[ndarray, ndarray, ndarray]:
    """The new w, m and v after step number `t`, which counts from 1."""
    # Your turn
    m = BETA1 * m + (1 - BETA1) * g
    v = BETA2 * v + (1 - BETA2) * g * g
    m_hat, v_hat = m / (1 - BETA1**t), v / (1 - BETA2**t)
    w = w - lr * (m_hat / (np.sqrt(v_hat) + EPSILON) + decay * w)
    return w, m, v


class AdamW:
    def __init__(self, params: list[Tensor], lr: float, decay: float = 0.01) -> None:
        self.lr, self.decay, self.steps = lr, decay, 0
        self.moments = {p: [np.zeros_like(p.numpy()) for _ in "mv"] for p in params}

    def step(self, grads: dict[Tensor, Tensor]) -> None:
        self.steps += 1
        for p, (m, v) in self.moments.items():
            if p in grads:
                g = grads[p].numpy()
                w, *self.moments[p] = adamw(p.numpy(), g, m, v, self.steps, self.lr, self.decay)
                assign(p, w)


def one_hot(labels: ndarray, classes: int) -> Tensor:
    return tensor(np.eye(classes, dtype=np.float32)[labels])


def cross_entropy(logits: Tensor, labels: ndarray) -> Tensor:
    """The mean of -log(the probability that softmax gives the right class)."""
    shifted = logits - logits.max(-1)
    right = (shifted * one_hot(labels, logits.shape[-1])).sum(-1)
    return (log(exp(shifted).sum(-1)) - right).sum() / labels.size


def train_step(model: Module, optimiser: AdamW, x: Tensor, labels: ndarray) -> float:
    """One update of the model. Gives the loss from before it."""
    # Your turn
    with Tape(*parameters(model)) as tape:
        loss = cross_entropy(model(x), labels)
    optimiser.step(backward(tape, loss, tensor(1)))
    return loss.item()
