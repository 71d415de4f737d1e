"""When does DDP send the gradients, and what memory do its buckets take?"""

import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.nn.parallel import DistributedDataParallel

from helpers.report import Result, Table, report
from helpers.timing import cpu_threads
from helpers.values import Claims, Data, Value
from shared.allocated import allocated_peak
from shared.process_group import HAS_GLOO, join, require_gloo

DEVICES = ("cpu",)
LAYERS, WIDTH, BUCKET_MB = 32, 256, 2
WRAPPERS: dict[str, Callable] = {
    "alone": lambda model: model,
    "ddp": partial(DistributedDataParallel, bucket_cap_mb=BUCKET_MB),
    "views": partial(
        DistributedDataParallel, bucket_cap_mb=BUCKET_MB, gradient_as_bucket_view=True
    ),
}


def ddp_step(wrapper: str, sent_after: list[int]) -> Callable[[], None]:
    layers = nn.Sequential(*(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(LAYERS)))
    model = WRAPPERS[wrapper](layers)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)

    def send(group: Any, bucket: dist.GradBucket) -> torch.futures.Future[torch.Tensor]:
        sent_after.append(sum(p.grad is not None for p in layers.parameters()))
        return allreduce_hook(group, bucket)  # what DDP does anyway

    def step() -> None:
        sent_after.clear()
        model(torch.ones(1, WIDTH)).sum().backward()  # one example, so few activations
        optimizer.step()
        optimizer.zero_grad()

    if wrapper != "alone":
        # DDP inspects a hook's annotations, and refuses postponed ones; a lambda has none.
        model.register_comm_hook(None, lambda group, bucket: send(group, bucket))
    return step


def bucket_costs() -> dict[str, Any]:
    """For each wrapper, its peak in bytes a parameter and the gradients done at each send."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        join(0, 1, folder)  # a group of one has the same buckets
        for wrapper in WRAPPERS:
            sent_after: list[int] = []
            peak = allocated_peak(partial(ddp_step, wrapper, sent_after), torch.device("cpu"))
            found[wrapper] = {"bytes": peak / (LAYERS * WIDTH**2), "sent_after": sent_after}
        dist.destroy_process_group()
    return found


def main() -> None:
    if not HAS_GLOO:
        print("This needs torch.distributed, on Linux or macOS.")
        return
    for wrapper, cost in bucket_costs().items():
        size, sends = cost["bytes"], cost["sent_after"]
        print(f"{wrapper}: {size:.1f} bytes a parameter, sends at {sends}")


def measure(device: torch.device) -> Data:
    require_gloo()
    with cpu_threads(1):
        return {"layers": LAYERS, **bucket_costs()}


def summary(data: Data) -> dict[str, Value]:
    return {
        **{name: Value(data[name]["bytes"], digits=2) for name in WRAPPERS},
        "layers": Value(data["layers"]),
        "first_sent": Value(data["ddp"]["sent_after"][0]),
    }


def claims(data: Data) -> Claims:
    alone, ddp, views = (data[name]["bytes"] for name in WRAPPERS)
    return {
        "sends_early": data["ddp"]["sent_after"][0] <= data["layers"] / 2,
        "second_copy": abs(ddp - alone - 4) < 0.5,
        "views_save_it": abs(views - alone) < 0.5,
    }


TEXT = {
    "vi": {
        "caption": "Huấn luyện {} tầng tuyến tính bằng AdamW ở `float32`, mỗi bucket {} MiB. "
        "Bộ nhớ lấy theo số liệu của bộ cấp phát.",
        "header": "cách huấn luyện|mức bộ nhớ cao nhất (byte mỗi tham số)|"
        "số tầng đã có gradient ở mỗi lần gửi",
        "names": "không dùng DDP|DDP|DDP, gradient là view",
    },
    "en": {
        "caption": "Training {} linear layers with AdamW in `float32`, with buckets of {} MiB. "
        "The memory is the allocator's own account.",
        "header": "scheme|peak (bytes a parameter)|layers done at each send",
        "names": "without DDP|DDP|DDP, gradients as views",
    },
}


def show(data: Data, lang: str) -> Result:
    text, rows = TEXT[lang], []
    for wrapper, name in zip(WRAPPERS, text["names"].split("|"), strict=True):
        sends = ", ".join(map(str, data[wrapper]["sent_after"])) or None
        rows.append((name, Value(data[wrapper]["bytes"], digits=3), sends))
    caption = text["caption"].format(data["layers"], BUCKET_MB)
    return Result(caption, Table(text["header"].split("|"), rows))


if __name__ == "__main__":
    report(show, summary, claims, measure, DEVICES)
