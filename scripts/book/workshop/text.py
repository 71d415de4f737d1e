"""The book's own text, as tokens for the GPT, and the bigram model that it has to beat."""

from pathlib import Path

import numpy as np

TEXT_FILE = Path(__file__).with_name("text.txt")  # the build puts it into the reader's copy


class Text:
    """One token a character. Every tenth paragraph is held out of training."""

    def __init__(self, context: int) -> None:
        text = TEXT_FILE.read_text("utf-8")
        self.context, self.alphabet = context, sorted(set(text.replace("\n", " ")))
        self.token_of = {letter: token for token, letter in enumerate(self.alphabet)}
        paragraphs = text.splitlines()
        held_out = self.encode(" ".join(paragraphs[::10]))
        del paragraphs[::10]
        self.training = np.array(self.encode(" ".join(paragraphs)))
        whole = len(held_out) // (context + 1) * (context + 1)
        self.held_out = np.reshape(held_out[:whole], (-1, context + 1))

    def encode(self, text: str) -> list[int]:
        return [self.token_of[letter] for letter in text]

    def decode(self, tokens: list[int]) -> str:
        return "".join(self.alphabet[token] for token in tokens)

    def batch(self, size: int, rng: np.random.Generator) -> np.ndarray:
        starts = rng.integers(len(self.training) - self.context, size=(size, 1))
        return self.training[starts + np.arange(self.context + 1)]

    def bigram_loss(self) -> float:
        """On the held-out text, of a model that counts which character follows which."""
        counts = np.full((len(self.alphabet),) * 2, 0.1)  # so that no pair is impossible
        np.add.at(counts, (self.training[:-1], self.training[1:]), 1)
        chances = counts / counts.sum(1, keepdims=True)
        return float(-np.log(chances[self.held_out[:, :-1], self.held_out[:, 1:]]).mean())
