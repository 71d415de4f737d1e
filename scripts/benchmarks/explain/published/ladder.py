"""GPT-2 small through the cumulative changes that Raschka timed on an A100."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import pi, sqrt
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from benchmarks.explain.cards import read_rows
from benchmarks.explain.published.run import Run
from book.explain import explain
from book.predictor.passes.fuse import as_compiled
from book.predictor.trace import Trace

WIDTH, HEADS, LENGTH, DROPOUT = 768, 12, 1024, 0.1
RUNGS = {  # the others change nothing in the step, or use several GPUs
    "1": "float32",
    "2": "TF32",
    "3": "fused optimizer",
    "5": "bfloat16",
    "6": "torch's norm and GELU",
    "7": "fused attention",
    "8": "compiled",
    "9": "aligned vocabulary",
    "10": "batch of 32",
}
SETTINGS = ("batch", "dtype", "tf32", "norm_gelu", "attention", "optimizer", "vocab")


class SpelledNorm(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        spread = (x.var(-1, keepdim=True, correction=0) + self.eps).sqrt()
        return self.weight * ((x - x.mean(-1, keepdim=True)) / spread) + self.bias


class SpelledGELU(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return 0.5 * x * (1 + torch.tanh(sqrt(2 / pi) * (x + 0.044715 * x**3)))


class Block(nn.Module):
    def __init__(self, is_spelled: bool, is_fused: bool) -> None:
        super().__init__()
        norm = SpelledNorm if is_spelled else nn.LayerNorm
        self.norm, self.is_fused = norm(WIDTH), is_fused
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.out = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Dropout(DROPOUT))
        self.mlp = nn.Sequential(
            norm(WIDTH),
            nn.Linear(WIDTH, 4 * WIDTH),
            SpelledGELU() if is_spelled else nn.GELU("tanh"),
            nn.Linear(4 * WIDTH, WIDTH),
            nn.Dropout(DROPOUT),
        )
        self.future = nn.Buffer(torch.empty(LENGTH, LENGTH, dtype=torch.bool))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        if self.is_fused:
            y = F.scaled_dot_product_attention(q, k, v, dropout_p=DROPOUT, is_causal=True)
        else:
            scores = (q @ k.mT).masked_fill_(self.future, -torch.inf)
            y = F.dropout((scores / sqrt(q.shape[-1])).softmax(-1), DROPOUT) @ v
        x = x + self.out(y.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


def rung(
    batch: str, dtype: str, tf32: str, norm: str, attention: str, adam: str, vocab: str
) -> Trace:
    with torch.device("meta"):
        blocks = [Block(norm == "hand-written", attention == "sdpa") for _ in range(12)]
        ends = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, int(vocab), bias=False)
        model = nn.Sequential(nn.Embedding(int(vocab), WIDTH), *blocks, *ends)
    x = torch.ones(int(batch), LENGTH, dtype=torch.long)

    def loss(logits: Tensor) -> Tensor:
        return F.cross_entropy(logits.flatten(0, 1), x.flatten())

    optimizer = partial(torch.optim.AdamW, fused="fused" in adam or None)
    matmul = torch.backends.cuda.matmul
    before, matmul.fp32_precision = matmul.fp32_precision, "tf32" if tf32 == "yes" else "ieee"
    try:
        return explain(
            model.to(getattr(torch, dtype)), x, loss, optimizer, machine="a100-80"
        ).trace
    finally:
        matmul.fp32_precision = before


def runs(folder: Path) -> Iterator[Run]:
    follows = ""
    for row in read_rows(folder / "gpu-steps" / "gpt2_ladder.csv"):
        if row["metric"] == "throughput" and row["rung"] in RUNGS:
            make, name = partial(rung, *(row[name] for name in SETTINGS)), RUNGS[row["rung"]]
            seconds = int(row["batch"]) * LENGTH / float(row["value"])
            run = Run("ladder", "gpt", name, "a100-80", make, seconds, is_relative=True)
            run, follows = replace(run, follows=follows, examples=int(row["batch"])), name
            yield replace(run, after=as_compiled) if row["compiled"] == "yes" else run
