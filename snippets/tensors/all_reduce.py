"""Do two processes, each with half a batch, arrive at the gradient of the whole batch?"""

import os
import socket
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn

from helpers.device import Skip
from helpers.report import Result, Table, report
from helpers.timing import cpu_threads, time_once
from helpers.values import Claims, Data, Value, byte_size, duration
from shared.spawning import runs_from_a_file

DEVICES = ("cpu",)
PROCESSES = 2


def gradient_of(part: int, parts: int) -> torch.Tensor:
    """The flattened gradient of the mean loss on one part of a batch of 64."""
    torch.manual_seed(0)  # every process builds the same weights and the same batch
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10))
    x, y = torch.rand(64, 784), torch.randint(10, (64,))
    loss = nn.functional.cross_entropy(model(x.chunk(parts)[part]), y.chunk(parts)[part])
    gradients = torch.autograd.grad(loss, list(model.parameters()))
    return torch.cat([gradient.flatten() for gradient in gradients])


def averaged(own: torch.Tensor) -> torch.Tensor:
    """Every process must call this, and every process gets the same answer."""
    total = own.clone()
    dist.all_reduce(total, dist.ReduceOp.SUM)
    return total / dist.get_world_size()


def run_rank(rank: int, folder: Path, interface: str) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = interface  # never listen on a real network
    torch.set_num_threads(1)
    store = dist.FileStore(str(folder / "meeting"), PROCESSES)
    patience = timedelta(seconds=120)
    dist.init_process_group(
        "gloo", store=store, rank=rank, world_size=PROCESSES, timeout=patience
    )
    own = gradient_of(rank, PROCESSES)
    mean = averaged(own)
    # A fixed count: a timer that chose its own would leave one process waiting for ever.
    seconds = [time_once(lambda: averaged(own), own.device, 5) for _ in range(9)]
    torch.save({"own": own, "mean": mean, "seconds": seconds}, folder / f"{rank}.pt")
    dist.destroy_process_group()


def compare_gradients(rank: int, folder: str) -> None:
    """What each process runs. They meet through a file, and talk over loopback only."""
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    dist.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=PROCESSES)
    own, whole = gradient_of(rank, PROCESSES), gradient_of(0, 1)
    before, after = ((g - whole).norm() / whole.norm() for g in (own, averaged(own)))
    line = f"rank {rank}: off by {before:.0%} before the all-reduce, {after:.0e} after\n"
    sys.stdout.write(line)  # in one piece, or the ranks' lines could mingle
    dist.destroy_process_group()


def main() -> None:
    if sys.platform == "win32" or not dist.is_available():
        print("This needs torch.distributed, on Linux or macOS.")
    elif runs_from_a_file():
        with tempfile.TemporaryDirectory() as folder:
            torch.multiprocessing.spawn(compare_gradients, (folder,), PROCESSES)


def measure(device: torch.device) -> Data:
    if not (dist.is_available() and dist.is_gloo_available()):
        raise Skip("needs torch.distributed with the gloo backend")
    loopback = [name for _, name in socket.if_nameindex() if name in ("lo", "lo0")]
    if not loopback:
        raise Skip("needs a loopback interface named lo or lo0")
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(run_rank, (Path(folder), loopback[0]), PROCESSES)
        ranks = [torch.load(Path(folder, f"{rank}.pt")) for rank in range(PROCESSES)]
    with cpu_threads(1):
        whole = gradient_of(0, 1)
    errors = {
        stage: [((rank[stage] - whole).norm() / whole.norm()).item() for rank in ranks]
        for stage in ("own", "mean")
    }
    identical = torch.equal(ranks[0]["mean"], ranks[1]["mean"])
    seconds = ranks[0]["seconds"]
    return {**errors, "identical": identical, "bytes": whole.nbytes, "seconds": seconds}


def summary(data: Data) -> dict[str, Value]:
    return {
        "before": Value(100 * max(data["own"]), "%", digits=2),
        "after": Value(max(data["mean"]), digits=2),
        "size": byte_size(data["bytes"]),
        "time": duration(data["seconds"]),
    }


def claims(data: Data) -> Claims:
    return {
        "equals_whole_batch": max(data["mean"]) < 1e-5 and min(data["own"]) > 0.1,
        "replicas_identical": data["identical"],
    }


TEXT: Data = {
    "vi": {
        "caption": "Độ lệch giữa gradient ở mỗi tiến trình và gradient của cả batch. Ta lấy "
        "chuẩn (norm) của hiệu hai gradient, rồi chia cho chuẩn của gradient của cả batch.",
        "header": ["hạng (rank)", "trước all-reduce", "sau all-reduce"],
    },
    "en": {
        "caption": "How far each process's gradient is from that of the whole batch: "
        "the norm of the difference, over the norm of the whole batch's gradient.",
        "header": ["rank", "before the all-reduce", "after it"],
    },
}


def show(data: Data, lang: str) -> Result:
    rows: list[list[Value | int]] = [
        [rank, Value(100 * own, "%", digits=2), Value(mean, digits=2)]
        for rank, (own, mean) in enumerate(zip(data["own"], data["mean"], strict=True))
    ]
    return Result(TEXT[lang]["caption"], Table(TEXT[lang]["header"], rows))


if __name__ == "__main__":
    if runs_from_a_file():
        report(show, summary, claims, measure, DEVICES)
