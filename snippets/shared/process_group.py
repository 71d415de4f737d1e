"""Processes on one machine that exchange tensors."""

import os
import sys
from datetime import timedelta

import torch
import torch.distributed as dist

from helpers.device import Skip

HAS_GLOO = sys.platform != "win32" and dist.is_available() and dist.is_gloo_available()


def require_gloo() -> None:
    if not HAS_GLOO:
        raise Skip("needs torch.distributed with the gloo backend, on Linux or macOS")


def join(rank: int, processes: int, folder: str) -> None:
    """The processes meet through a file, and talk over loopback only."""
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    torch.set_num_threads(1)
    store = dist.FileStore(f"{folder}/meeting", processes)
    dist.init_process_group(
        "gloo", store=store, rank=rank, world_size=processes, timeout=timedelta(minutes=5)
    )
