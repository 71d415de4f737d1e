"""Six ways to make the GPT's training step smaller, each behind a switch."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from shared.gpt import GPT, Config, next_token_loss


@dataclass(frozen=True)
class Recipe:
    fused: bool = False
    half: bool = False  # autocast to 16 bits
    chunks: int = 1  # of the loss
    checkpoints: bool = False
    microbatches: int = 1
    rank: int = 0  # of the adapters; 0 trains every weight


RECIPES = {
    "plain": Recipe(),
    "fused": Recipe(fused=True),
    "half": Recipe(half=True),
    "accumulated": Recipe(microbatches=4),
    "checkpointed": Recipe(checkpoints=True),
    "chunked": Recipe(chunks=8),
    "adapters": Recipe(rank=8),
    "combined": Recipe(fused=True, half=True, chunks=8),
}


def chunked_loss(head: nn.Module, features: Tensor, targets: Tensor, chunks: int) -> Tensor:
    """The mean cross-entropy, with the logits of only one chunk alive at a time."""

    def summed(x: Tensor, y: Tensor) -> Tensor:
        return F.cross_entropy(head(x), y, reduction="sum")

    pieces = features.flatten(0, -2).chunk(chunks), targets.flatten().chunk(chunks)
    sums = [checkpoint(summed, x, y, use_reentrant=False) for x, y in zip(*pieces, strict=True)]
    return torch.stack(sums).sum() / targets.numel()


class Checkpointed(nn.Module):
    def __init__(self, block: nn.Module) -> None:
        super().__init__()
        self.block = block

    def forward(self, x: Tensor) -> Tensor:
        return checkpoint(self.block, x, use_reentrant=False)


class Adapted(nn.Module):
    """A frozen layer, plus a correction of low rank that starts at zero."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen.requires_grad_(False)
        self.down = nn.Linear(frozen.in_features, rank, bias=False)
        self.up = nn.Linear(rank, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        return self.frozen(x) + self.up(self.down(x))


class Trainee(nn.Module):
    """The GPT and its loss. Autocast and accumulation belong to the loop that calls it."""

    def __init__(self, config: Config, recipe: Recipe) -> None:
        super().__init__()
        self.gpt, self.chunks = GPT(replace(config, fused=recipe.fused)), recipe.chunks
        self.gpt.requires_grad_(recipe.rank == 0)
        for index, block in enumerate(self.gpt.h):
            if recipe.rank:
                attention = block.get_submodule("attn")
                attention.c_attn = Adapted(attention.c_attn, recipe.rank)  # type: ignore[arg-type]
            if recipe.checkpoints:
                self.gpt.h[index] = Checkpointed(block)

    def forward(self, text: Tensor) -> Tensor:
        tokens, targets = text[:, :-1], text[:, 1:]
        if self.chunks == 1:
            return next_token_loss(self.gpt(tokens), targets)
        return chunked_loss(self.gpt.lm_head, self.gpt.features(tokens), targets, self.chunks)


RECIPE_NAMES = {
    "vi": "ban đầu|attention hợp nhất|autocast 16 bit|4 microbatch|lưu điểm kích hoạt|"
    "mất mát chia 8 khúc|adapter hạng 8|hợp nhất + 16 bit + chia khúc",
    "en": "none|fused attention|16-bit autocast|4 microbatches|checkpointing|"
    "loss in 8 chunks|adapters of rank 8|fused + 16 bits + chunks",
}
