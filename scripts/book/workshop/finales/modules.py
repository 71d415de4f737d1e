import numpy as np

from ..framework.modules import MLP, AdamW, load_state_dict, parameters, state_dict, train_step
from ..framework.tensors import tensor

rng = np.random.default_rng(0)
labels = rng.integers(2, size=400)  # two arms of a spiral
radius = rng.uniform(0.1, 1, 400)
angle = 7 * radius + np.pi * labels
points = np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1)

model = MLP([2, 24, 24, 2], rng)
optimiser = AdamW(parameters(model), lr=0.02)
for step in range(201):
    loss = train_step(model, optimiser, tensor(points[:300]), labels[:300])
    if step % 50 == 0:
        print(f"step {step:3}  loss {loss:.3f}")

copy = MLP([2, 24, 24, 2], rng)
load_state_dict(copy, state_dict(model))
guesses = copy(tensor(points[300:])).numpy().argmax(1)
print(f"right on {np.mean(guesses == labels[300:]):.0%} of new points")
for y in np.linspace(1, -1, 15):
    row = copy(tensor([(x, y) for x in np.linspace(-1, 1, 32)]))
    print("".join(".#"[label] for label in row.numpy().argmax(1)))
