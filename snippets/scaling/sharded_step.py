"""Do two processes that each keep half of the state train the same network as one?"""

import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn

from helpers.report import Result, Table, report
from helpers.values import Claims, Data, Value, as_modelled, byte_size
from shared.process_group import HAS_GLOO, join, require_gloo
from shared.spawning import runs_from_a_file

DEVICES = ("cpu",)
VERSION = 2
PROCESSES, STEPS, WIDTH = 2, 3, 256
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


def my_model() -> nn.Sequential:
    return nn.Sequential(*(nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU()) for _ in range(4)))


def by_hand(model: nn.Sequential) -> Scheme:
    shards = {
        name: nn.Parameter(whole.detach().chunk(PROCESSES)[dist.get_rank()].clone())
        for name, whole in model.named_parameters()
    }
    model.to("meta")  # only the shapes remain

    def network(x: Tensor) -> Tensor:
        weights = {name: Gather.apply(shard) for name, shard in shards.items()}
        return torch.func.functional_call(model, weights, x)

    return network, list(shards.values())


def fully_sharded(model: nn.Sequential, wire: torch.dtype | None = None) -> Scheme:
    from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard

    mesh = dist.init_device_mesh("cpu", (PROCESSES,))
    for unit in [*model, model]:  # a unit is gathered together, and dropped together
        fully_shard(unit, mesh=mesh, mp_policy=MixedPrecisionPolicy(param_dtype=wire))
    return model, list(model.parameters())


def unsharded(model: nn.Sequential) -> Scheme:
    return model, list(model.parameters())


def train(scheme: Callable[[nn.Sequential], Scheme], part: int, parts: int) -> Tensor:
    """Train on one part of each batch. Returns the outputs for a new one."""
    torch.manual_seed(0)  # the same weights and batches in every process
    network, owned = scheme(my_model())
    optimizer = torch.optim.AdamW(owned)
    *batches, probe = torch.randn(STEPS + 1, 8, WIDTH)
    for batch in batches:
        optimizer.zero_grad()
        network(batch.chunk(parts)[part]).square().mean().backward()
        optimizer.step()
    return network(probe).detach()


def compare(rank: int, folder: str) -> None:
    join(rank, PROCESSES, folder)
    alone = train(unsharded, 0, 1)
    for scheme in (by_hand, fully_sharded):
        error = (train(scheme, rank, PROCESSES) - alone).norm() / alone.norm()
        print(f"rank {rank}, {scheme.__name__}: off by {error:.0e}\n", end="")
    dist.destroy_process_group()


def main() -> None:
    if not HAS_GLOO:
        print("This needs torch.distributed, on Linux or macOS.")
    elif runs_from_a_file():
        with tempfile.TemporaryDirectory() as folder:
            torch.multiprocessing.spawn(compare, (folder,), PROCESSES)


def replicated(model: nn.Sequential) -> Scheme:
    return nn.parallel.DistributedDataParallel(model, init_sync=False), list(model.parameters())


def under_autocast(model: nn.Sequential) -> Scheme:
    network, owned = fully_sharded(model)
    return torch.autocast("cpu", torch.bfloat16)(network), owned


SCHEMES: dict[str, Callable[[nn.Sequential], Scheme]] = {
    "replicated": replicated,
    "by_hand": by_hand,
    "fully_sharded": fully_sharded,
    "autocast": under_autocast,
    "policy": partial(fully_sharded, wire=torch.bfloat16),
}


def written_bytes() -> int:
    """All that this process has written, to sockets too, as Linux counts it; else 0."""
    counters = Path("/proc/self/io")
    return int(re.findall(r"wchar: (\d+)", counters.read_text())[0]) if counters.exists() else 0


def run_rank(rank: int, folder: str) -> None:
    from torch.optim.optimizer import register_optimizer_step_post_hook

    join(rank, PROCESSES, folder)
    written: list[int] = []
    register_optimizer_step_post_hook(lambda *_: written.append(written_bytes()))
    alone, found = train(unsharded, 0, 1), {}
    for name, scheme in SCHEMES.items():
        error = (train(scheme, rank, PROCESSES) - alone).norm() / alone.norm()
        found[name] = {"error": error.item(), "sent": written[-1] - written[-2]}  # in one step
    torch.save(found, f"{folder}/{rank}.pt")
    dist.destroy_process_group()


def measure(device: torch.device) -> Data:
    require_gloo()
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(run_rank, (folder,), PROCESSES)
        ranks = [torch.load(f"{folder}/{rank}.pt") for rank in range(PROCESSES)]
    return {"weight_bytes": sum(p.nbytes for p in my_model().parameters()), "ranks": ranks}


# Trips of float32 weights. Three trips in 16 bits are worth one and a half.
TRIPS = {"replicated": 2, "by_hand": 2, "fully_sharded": 3, "autocast": 3, "policy": 1.5}
IN_FLOAT32 = ("replicated", "by_hand", "fully_sharded")


def trip_bytes(data: Data) -> float:
    return data["weight_bytes"] * (1 - 1 / len(data["ranks"]))


def worst(data: Data, scheme: str, key: str) -> float:
    return max(rank[scheme][key] for rank in data["ranks"])


def summary(data: Data) -> dict[str, Value]:
    return {
        "weights": byte_size(data["weight_bytes"]),
        "trip": as_modelled(byte_size(trip_bytes(data))),
        "error": Value(max(worst(data, scheme, "error") for scheme in IN_FLOAT32), digits=1),
    }


def claims(data: Data) -> Claims:
    trips = {scheme: worst(data, scheme, "sent") / trip_bytes(data) for scheme in TRIPS}
    on_the_wire = {
        "ring_predicts": abs(trips["replicated"] - 2) < 0.1,
        "one_trip_more": all(abs(trips[s] - TRIPS[s] - 1) < 0.1 for s in IN_FLOAT32[1:]),
        "autocast_sends_32": abs(trips["autocast"] - trips["fully_sharded"]) < 0.1,
        "policy_sends_16": abs(trips["policy"] - trips["fully_sharded"] / 2) < 0.1,
    }
    return {
        "same_network": all(worst(data, scheme, "error") < 1e-4 for scheme in IN_FLOAT32),
        **{name: held if trips["replicated"] else None for name, held in on_the_wire.items()},
    }


TEXT = {
    "vi": {
        "caption": "Số byte mà mỗi tiến trình gửi trong một bước. Số đo do hệ điều hành đếm, "
        "và chỉ có trên Linux.",
        "header": "cách làm|số byte gửi (dự đoán)|số byte gửi (đo được)",
        "names": "DDP|bản tự viết|`fully_shard`|`fully_shard` và autocast|"
        "`fully_shard` và `MixedPrecisionPolicy`",
    },
    "en": {
        "caption": "The bytes that each process sends in one step. The operating system "
        "counts them, on Linux only.",
        "header": "scheme|sent, predicted|sent, measured",
        "names": "DDP|by hand|`fully_shard`|`fully_shard`, autocast|"
        "`fully_shard`, `MixedPrecisionPolicy`",
    },
}


def show(data: Data, lang: str) -> Result:
    text, rows = TEXT[lang], []
    for scheme, name in zip(TRIPS, text["names"].split("|"), strict=True):
        predicted, sent = TRIPS[scheme] * trip_bytes(data), worst(data, scheme, "sent")
        rows.append((name, byte_size(predicted), byte_size(sent) if sent else None))
    return Result(text["caption"], Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    if runs_from_a_file():
        report(show, summary, claims, measure, DEVICES)
