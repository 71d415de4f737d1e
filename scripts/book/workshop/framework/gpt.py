"""Stage 8. Attention, a ring of ranks that agree on a gradient, and a GPT that uses both."""

import math

import numpy as np
from numpy import ndarray

from .dispatch import exp, maximum, relu, sqrt
from .gradients import Tape, backward
from .modules import AdamW, Linear, Module, cross_entropy, one_hot, parameters
from .tensors import Tensor, tensor

HIDDEN = -1e9  # a score whose exponential is 0
TILE = 8  # keys at a time


def causal_mask(length: int) -> Tensor:
    """Added to the scores, it hides from each position all those after it."""
    return tensor(np.triu(np.full((length, length), HIDDEN), 1))


def attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Tensor:
    """softmax(q kᵀ / √d + mask) v, for tensors of shape (..., length, d)."""
    # Your turn
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1]) + mask
    weights = exp(scores - scores.max(-1))
    return weights @ v / weights.sum(-1)


def tiled_attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor, tile: int) -> Tensor:
    """The same result, from the scores of `tile` keys at a time."""
    top, total, out = tensor(HIDDEN), tensor(0), tensor(0)
    # Your turn
    q = q / math.sqrt(q.shape[-1])
    for start in range(0, k.shape[-2], tile):
        n = min(tile, k.shape[-2] - start)
        keys, values = k.narrow(-2, start, n), v.narrow(-2, start, n)
        scores = q @ keys.transpose(-2, -1) + mask.narrow(-1, start, n)
        new_top = maximum(top, scores.max(-1))
        weights, shrink = exp(scores - new_top), exp(top - new_top)
        total = total * shrink + weights.sum(-1)
        out = out * shrink + weights @ values
        top = new_top
    return out / total


class Ring:
    """Simulated ranks. Each can send only to the next, and the last to the first."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.rounds = self.numbers_sent = 0

    def shift(self, messages: list[ndarray]) -> list[ndarray]:
        """Rank r sends `messages[r]`. Item r of the result is what rank r receives."""
        self.rounds += 1
        self.numbers_sent += sum(message.size for message in messages)
        return [messages[rank - 1].copy() for rank in range(self.size)]


def all_reduce(ring: Ring, chunks: list[list[ndarray]]) -> None:
    """Leave in each `chunks[rank][i]` the sum of every rank's chunk i."""
    n = ring.size
    # Your turn
    for step in range(2 * (n - 1)):
        received = ring.shift([chunks[r][(r - step) % n] for r in range(n)])
        for r, message in enumerate(received):
            i = (r - 1 - step) % n
            chunks[r][i] = chunks[r][i] + message if step < n - 1 else message


def rms_norm(x: Tensor) -> Tensor:
    return x * (1 / sqrt((x * x).sum(-1) / x.shape[-1] + 1e-5))


class Block(Module):
    def __init__(self, width: int, heads: int, rng: np.random.Generator) -> None:
        self.heads = heads
        self.qkv = [Linear(width, width, rng) for _ in "qkv"]
        self.mix = Linear(width, width, rng)
        self.up, self.down = Linear(width, 2 * width, rng), Linear(2 * width, width, rng)

    def __call__(self, x: Tensor) -> Tensor:
        batch, length, width = x.shape
        normed, by_head = rms_norm(x), (batch, length, self.heads, width // self.heads)
        q, k, v = (layer(normed).reshape(by_head).transpose(1, 2) for layer in self.qkv)
        mask = causal_mask(length)
        seen = (
            tiled_attention(q, k, v, mask, TILE) if length > TILE else attention(q, k, v, mask)
        )
        x = x + self.mix(seen.transpose(1, 2).reshape(x.shape))
        return x + self.down(relu(self.up(rms_norm(x))))


class GPT(Module):
    """From one-hot tokens, (batch, length, vocabulary), to the logits of each next token."""

    def __init__(
        self, vocabulary: int, context: int, width: int, layers: int, rng: np.random.Generator
    ) -> None:
        self.vocabulary, self.context = vocabulary, context
        self.tokens = tensor(rng.normal(0, 0.3, (vocabulary, width)))
        self.positions = tensor(rng.normal(0, 0.3, (context, width)))
        self.blocks = [Block(width, 4, rng) for _ in range(layers)]
        self.head = Linear(width, vocabulary, rng)

    def __call__(self, x: Tensor) -> Tensor:
        x = x @ self.tokens + self.positions.narrow(0, 0, x.shape[1])
        for block in self.blocks:
            x = block(x)
        return self.head(rms_norm(x))

    def loss(self, windows: ndarray) -> Tensor:
        """Each token of a window is asked for the one after it."""
        return cross_entropy(self(one_hot(windows[:, :-1], self.vocabulary)), windows[:, 1:])

    def sample(self, tokens: list[int], temperature: float, rng: np.random.Generator) -> int:
        logits = self(one_hot(np.array([tokens[-self.context :]]), self.vocabulary)).numpy()
        # Adding Gumbel noise and taking the largest draws from the softmax.
        return int(np.argmax(logits[0, -1] / temperature + rng.gumbel(size=self.vocabulary)))


def data_parallel_step(model: GPT, optimiser: AdamW, ring: Ring, windows: ndarray) -> float:
    """Each rank takes a share of the batch. Their weights stay equal, so one copy serves."""
    params, losses, chunks = parameters(model), [], []
    for share in np.split(windows, ring.size):
        with Tape(*params) as tape:
            loss = model.loss(share)
        grads = backward(tape, loss, tensor(1 / ring.size))
        bucket = np.concatenate([grads[p].numpy().ravel() for p in params])
        chunks.append(np.array_split(bucket, ring.size))
        losses.append(loss.item())
    all_reduce(ring, chunks)
    ends = np.cumsum([math.prod(p.shape) for p in params])
    pieces = zip(params, np.split(np.concatenate(chunks[0]), ends[:-1]), strict=True)
    optimiser.step({p: tensor(piece.reshape(p.shape)) for p, piece in pieces})
    return sum(losses) / ring.size
