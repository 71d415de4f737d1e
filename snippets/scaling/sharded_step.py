"""Do two processes that each keep half of the state train the same network as one?"""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn

from helpers.device import Skip
from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, as_modelled, byte_size
from shared.gpt import GPT, SMALL, next_token_loss
from shared.spawning import runs_from_a_file

DEVICES = ("cpu",)
PROCESSES, STEPS = 2, 3
Scheme = tuple[Callable[[Tensor], Tensor], list[Any]]  # the network, and what a rank owns


class Gather(torch.autograd.Function):
    """From this rank's rows to the whole tensor, and back again for the gradient."""

    @staticmethod
    def forward(ctx: Any, shard: Tensor) -> Tensor:
        shards = [torch.empty_like(shard) for _ in range(PROCESSES)]
        dist.all_gather(shards, shard)
        return torch.cat(shards)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        pieces = list(gradient.contiguous().chunk(PROCESSES))
        dist.reduce_scatter(own := torch.empty_like(pieces[0]), pieces)
        return own / PROCESSES


def by_hand(model: GPT) -> Scheme:
    shards = {
        name: nn.Parameter(whole.detach().chunk(PROCESSES)[dist.get_rank()].clone())
        for name, whole in model.named_parameters()
    }
    model.to("meta")  # only the shapes remain
    model.lm_head.weight = model.wte.weight  # the move untied them

    def network(tokens: Tensor) -> Tensor:
        weights = {name: Gather.apply(shard) for name, shard in shards.items()}
        return torch.func.functional_call(model, weights, tokens)

    return network, list(shards.values())


def fully_sharded(model: GPT) -> Scheme:
    from torch.distributed.fsdp import fully_shard

    mesh = dist.init_device_mesh("cpu", (PROCESSES,))
    for block in model.h:
        fully_shard(block, mesh=mesh)  # gathered together, and dropped together
    fully_shard(model, mesh=mesh)  # whatever is left
    return model, list(model.parameters())


def unsharded(model: GPT) -> Scheme:
    return model, list(model.parameters())


def train(scheme: Callable[[GPT], Scheme], part: int, parts: int) -> tuple[Tensor, Any]:
    """Train on one part of each batch. Returns logits for a new text, and the optimizer."""
    torch.manual_seed(0)  # the same weights and batches in every process
    network, owned = scheme(GPT(SMALL))
    optimizer = torch.optim.AdamW(owned)
    *batches, probe = torch.randint(SMALL.vocabulary, (STEPS + 1, PROCESSES, 17))
    for batch in batches:
        tokens = batch.chunk(parts)[part]
        optimizer.zero_grad()
        next_token_loss(network(tokens[:, :-1]), tokens[:, 1:]).backward()
        optimizer.step()
    with torch.no_grad():
        return network(probe), optimizer


def held_bytes(optimizer: Any) -> int:
    """This rank's weights, gradients and two averages, as they stood at the last update."""
    kept = [(p, p.grad, s["exp_avg"], s["exp_avg_sq"]) for p, s in optimizer.state.items()]
    return sum(getattr(t, "_local_tensor", t).nbytes for group in kept for t in group)


def join(rank: int, folder: str) -> None:
    """The processes meet through a file, and talk over loopback only."""
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    torch.set_num_threads(1)
    store = dist.FileStore(f"{folder}/meeting", PROCESSES)
    dist.init_process_group(
        "gloo", store=store, rank=rank, world_size=PROCESSES, timeout=timedelta(minutes=5)
    )


def compare(rank: int, folder: str) -> None:
    join(rank, folder)
    alone, _ = train(unsharded, 0, 1)
    for scheme in (by_hand, fully_sharded):
        logits, optimizer = train(scheme, rank, PROCESSES)
        error, held = (logits - alone).norm() / alone.norm(), held_bytes(optimizer) / 1e6
        print(f"rank {rank}, {scheme.__name__}: {held:.1f} MB, off by {error:.0e}\n", end="")
    dist.destroy_process_group()


def main() -> None:
    if sys.platform == "win32" or not dist.is_available():
        print("This needs torch.distributed, on Linux or macOS.")
    elif runs_from_a_file():
        with tempfile.TemporaryDirectory() as folder:
            torch.multiprocessing.spawn(compare, (folder,), PROCESSES)


def replicated(model: GPT) -> Scheme:
    return nn.parallel.DistributedDataParallel(model, init_sync=False), list(model.parameters())


def written_bytes() -> int:
    """All that this process has written, to sockets too, as Linux counts it; else 0."""
    counters = Path("/proc/self/io")
    return int(re.findall(r"wchar: (\d+)", counters.read_text())[0]) if counters.exists() else 0


def run_rank(rank: int, folder: str) -> None:
    from torch.optim.optimizer import register_optimizer_step_post_hook

    join(rank, folder)
    written: list[int] = []
    register_optimizer_step_post_hook(lambda *_: written.append(written_bytes()))
    alone, _ = train(unsharded, 0, 1)
    found = {}
    for scheme in (replicated, by_hand, fully_sharded):
        logits, optimizer = train(scheme, rank, PROCESSES)
        found[scheme.__name__] = {
            "error": ((logits - alone).norm() / alone.norm()).item(),
            "held": held_bytes(optimizer),
            "sent": written[-1] - written[-2],  # between the last two updates
        }
    torch.save(found, f"{folder}/{rank}.pt")
    dist.destroy_process_group()


def measure(device: torch.device) -> Data:
    if sys.platform == "win32" or not (dist.is_available() and dist.is_gloo_available()):
        raise Skip("needs torch.distributed with the gloo backend, on Linux or macOS")
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(run_rank, (folder,), PROCESSES)
        ranks = [torch.load(f"{folder}/{rank}.pt") for rank in range(PROCESSES)]
    model = GPT(SMALL)
    weights, blocks = (sum(p.nbytes for p in m.parameters()) for m in (model, model.h))
    return {"weight_bytes": weights, "block_bytes": blocks, "ranks": ranks}


SCHEMES = ("replicated", "by_hand", "fully_sharded")


def predicted_bytes(data: Data, scheme: str) -> float:
    """Two trips round the ring, and a third for the blocks that are gathered again."""
    again = data["block_bytes"] if scheme == "fully_sharded" else 0
    return (2 * data["weight_bytes"] + again) * (1 - 1 / len(data["ranks"]))


def worst(data: Data, scheme: str, key: str) -> float:
    return max(rank[scheme][key] for rank in data["ranks"])


def summary(data: Data) -> dict[str, Value]:
    return {
        "weights": byte_size(data["weight_bytes"]),
        "trip": as_modelled(byte_size(data["weight_bytes"] / 2)),
        "whole_state": byte_size(worst(data, "replicated", "held")),
        "half_state": byte_size(worst(data, "fully_sharded", "held")),
        "error": Value(max(worst(data, scheme, "error") for scheme in SCHEMES), digits=1),
    }


def claims(data: Data) -> Claims:
    def extra_trips(scheme: str) -> float:
        extra = worst(data, scheme, "sent") - predicted_bytes(data, scheme)
        return extra / (data["weight_bytes"] / 2)

    counted, state = worst(data, "replicated", "sent") > 0, 4 * data["weight_bytes"]
    one_more = all(abs(extra_trips(scheme) - 1) < 0.1 for scheme in SCHEMES[1:])
    return {
        "same_network": all(worst(data, scheme, "error") < 1e-4 for scheme in SCHEMES),
        "half_the_state": [worst(data, s, "held") / state for s in SCHEMES] == [1, 0.5, 0.5],
        "ring_predicts": abs(extra_trips("replicated")) < 0.1 if counted else None,
        "one_trip_more": one_more if counted else None,
    }


TEXT = {
    "vi": {
        "caption": "Số byte mà mỗi tiến trình giữ và gửi trong một bước. Số byte đã gửi do "
        "hệ điều hành đếm, và chỉ có trên Linux.",
        "header": "cách làm|hạng|giữ|gửi, dự đoán|gửi, đo được",
        "names": "DDP|tự chia|`fully_shard`",
    },
    "en": {
        "caption": "The bytes that each process holds, and sends in one step. The operating "
        "system counts what is sent, on Linux only.",
        "header": "scheme|rank|held|sent, predicted|sent, measured",
        "names": "DDP|by hand|`fully_shard`",
    },
}


def show(data: Data, lang: str) -> Result:
    text, rows = TEXT[lang], []
    for scheme, name in zip(SCHEMES, text["names"].split("|"), strict=True):
        for number, rank in enumerate(data["ranks"]):
            held, sent = rank[scheme]["held"], rank[scheme]["sent"]
            sizes = byte_size(held), byte_size(predicted_bytes(data, scheme))
            rows.append((name, number, *sizes, byte_size(sent) if sent else None))
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    if runs_from_a_file():
        report(show, summary, claims, measure, DEVICES)
