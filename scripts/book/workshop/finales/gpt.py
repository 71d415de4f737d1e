import textwrap
import time

import numpy as np

from ..framework.gpt import GPT, Ring, data_parallel_step
from ..framework.modules import AdamW, parameters
from ..text import Text

STEPS, SECONDS = 1000, 40  # it stops at whichever comes first
CONTEXT, WIDTH, LAYERS, BATCH, RATE = 12, 32, 1, 32, 0.02

rng, text, ring = np.random.default_rng(0), Text(CONTEXT), Ring(2)
model = GPT(len(text.alphabet), CONTEXT, WIDTH, LAYERS, rng)
optimiser = AdamW(parameters(model), RATE)
start, step, done = time.monotonic(), 0, 0.0
while done < 1:
    optimiser.lr = RATE * min((step + 1) / 10, 1 - done)
    loss = data_parallel_step(model, optimiser, ring, text.batch(BATCH, rng))
    if step % 50 == 0:
        print(f"step {step:3}  loss {loss:.2f}", "#" * round(4 * loss))
    step += 1
    done = max(step / STEPS, (time.monotonic() - start) / SECONDS)

print(f"{step} steps in {time.monotonic() - start:.0f} s. On held-out text:")
print(f"  GPT loss    {model.loss(text.held_out).item():.3f}")
print(f"  bigram loss {text.bigram_loss():.3f}")
tokens = text.encode("tensor ")
for _ in range(200):
    tokens.append(model.sample(tokens, 0.6, rng))
print(textwrap.fill(text.decode(tokens), 40))
