"""The sizes at which times are tabulated, and how a row of times is written down."""

from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np

from book.will_it_fit.catalogue import LARGEST_BATCH, MOST_NEW_TOKENS, Model
from book.will_it_fit.polynomials import TRACED_SIZES, Size

# A sequence is looked up at as many tokens in rows up to four times as long, or as short.
BATCHES = [2 ** (half / 2) for half in range(-4, 2 * LARGEST_BATCH.bit_length() + 3)]
# A step of decoding reads a whole number of experts, so its small batches are all listed.
DECODED = [*range(1, 8), *(batch for batch in BATCHES if 8 <= batch <= LARGEST_BATCH)]
GRID = {"step": BATCHES, "prefill": BATCHES, "decode": DECODED}
MOST_TOKENS = 2**17  # beyond so many, time is in proportion to the batch
RANKS = sorted(width for *_, width in TRACED_SIZES)
STEP, ZERO = 0.01, ord("P")  # a time's logarithm is kept in such steps, a step as a letter


class Sheet(NamedTuple):
    part: str  # a key of `timed_apart`
    width: int
    lengths: list[float]  # a row for each
    by_tokens: (
        bool  # at as many tokens, time is a straight line in the length: few rows will do
    )

    @property
    def rows(self) -> list[list[Size]]:
        def is_needed(batch: float, length: float) -> bool:
            if self.by_tokens:
                return round(batch * length) <= MOST_TOKENS
            return batch <= LARGEST_BATCH

        return [
            [
                (batch, length, self.width)
                for batch in GRID[self.part]
                if is_needed(batch, length)
            ]
            for length in self.lengths
        ]


def lengths_between(first: int, last: int, halves: int) -> list[float]:
    """Each is so many half octaves above the one before."""
    lengths = (first * 2 ** (n * halves / 2) for n in count())
    return [*takewhile(lambda length: length < 0.999 * last * 2 ** (halves / 2), lengths)]


def sheets_for(model: Model, method: str) -> list[Sheet]:
    window, longest = model.window or 0, model.longest or 0
    first, last = (window, longest) if model.is_past_window else (32, window or longest)
    lengths, by_tokens = (
        lengths_between(first, last, 4) or [1],
        bool(last) and not model.listens,
    )
    if method != "generate":
        return [
            Sheet("step", r, lengths, by_tokens) for r in (RANKS if "lora" in method else [1])
        ]
    # The head and the sampler work once a sequence, which tells in the shortest prompts.
    prompts: list[float] = lengths if model.is_past_window else [1, 2, 8, *lengths]
    last += MOST_NEW_TOKENS * (last == longest and not model.positions)
    return [
        Sheet("prefill", window, [1] if model.listens else prompts, by_tokens),
        Sheet(
            "decode", window, [1] * (first != window) + lengths_between(first, last, 1), False
        ),
    ]


def letters(steps: np.ndarray) -> str:
    return "".join([chr(ZERO + step) for step in steps.astype(int).tolist()])


def encoded(seconds: np.ndarray, spanned: np.ndarray | None) -> list[Any]:
    """One row: its first time and each rise. Where a range is possible, also the times with a
    fast and a slow host, and how far the share that the range spans falls short of all."""
    usual = np.rint(np.log(seconds[0]) / STEP)
    row = [int(usual[0]), letters(np.diff(usual))]
    if spanned is None:
        return row
    ratios = *np.rint(np.log(seconds[1:] / seconds[0]) / STEP), np.ceil(-np.log(spanned) / STEP)
    return row + [letters(ratio).rstrip(chr(ZERO)) for ratio in ratios]
