"""DDP and FSDP, against real runs on two CPU processes."""

import json
import subprocess
import sys
from collections import Counter

import pytest
import torch
from torch import nn

from book import explain
from book.errors import BookError

RANKS = 2


def network():
    blocks = [
        nn.Sequential(nn.Linear(1024, 2048), nn.GELU(), nn.Linear(2048, 1024)) for _ in "abc"
    ]
    model = nn.Sequential()
    model.add_module("blocks", nn.Sequential(*blocks))
    model.add_module("head", nn.Linear(1024, 64))
    return model


def real_runs(rank, folder):
    """What a later step hands to each collective, and what a rank then holds."""
    import torch.distributed as dist
    from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard
    from torch.utils._python_dispatch import TorchDispatchMode
    from torch.utils._pytree import tree_leaves

    dist.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=RANKS)
    sizes = []

    class Collectives(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            if op.namespace == "c10d":
                name = "all_gather" if "gather" in str(op) else "reduce_scatter"
                whole = max(t.nbytes for t in tree_leaves(args) if torch.is_tensor(t))
                sizes.append([name, whole])
            return op(*args, **kwargs or {})

    def note_bucket(_, bucket):
        sizes.append(["all_reduce", bucket.buffer().nbytes])
        work = dist.all_reduce(bucket.buffer(), async_op=True)
        return work.get_future().then(lambda done: done.value()[0])

    def held(tensors):
        return sum(getattr(t, "to_local", lambda t=t: t)().nbytes for t in tensors if t.dim())

    found = {}
    for name, dtype in (("ddp", None), ("fsdp", None), ("fsdp", torch.bfloat16)):
        model = network()
        if name == "ddp":
            model = nn.parallel.DistributedDataParallel(model)
            model.register_comm_hook(None, note_bucket)
        else:
            for part in (*model.blocks, model):
                fully_shard(part, mp_policy=MixedPrecisionPolicy(dtype, dtype))
        optimizer = torch.optim.AdamW(model.parameters())
        for _ in range(2):  # DDP sorts its buckets after the first step
            sizes.clear()
            optimizer.zero_grad()
            with Collectives() if name == "fsdp" else torch.enable_grad():
                model(torch.ones(2, 1024)).sum().backward()
            optimizer.step()
        found[f"{name} {dtype}"] = {
            "collectives": list(sizes),
            "weights": held(model.parameters()),
            "optimizer": held(tree_leaves(list(optimizer.state.values()))),
        }
    dist.destroy_process_group()
    print(json.dumps(found))


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    start = [sys.executable, __file__, str(folder)]
    ranks = [subprocess.Popen([*start, str(n)], stdout=subprocess.PIPE) for n in range(RANKS)]
    try:
        return json.loads(
            [rank.communicate(timeout=200)[0] for rank in ranks][0].splitlines()[-1]
        )
    finally:
        for rank in ranks:
            rank.kill()


def predicted(batch=2, machine="a100-80", **options):
    with torch.device("meta"):
        model, x = network(), torch.empty(batch, 1024)
    return explain(model, x, torch.sum, torch.optim.AdamW, machine=machine, **options)


@pytest.mark.parametrize(
    ("sharding", "dtype"), [("ddp", None), ("fsdp", None), ("fsdp", torch.bfloat16)]
)
def test_collectives_and_shards_have_the_real_sizes(real, sharding, dtype):
    run = real[f"{sharding} {dtype}"]
    report = predicted(devices=RANKS, sharding=sharding, autocast=dtype)
    sent = [op for op in report.trace.operations if op.cost.kind == "collective"]
    for name in ("all_reduce", "all_gather", "reduce_scatter"):
        ours = sorted(op.writes[0].bytes for op in sent if op.name == name)
        theirs = sorted(size for kind, size in run["collectives"] if kind == name)
        assert ours == pytest.approx(theirs, abs=512)
    assert report.assumed["weights"] == report.assumed["state"] == "float32"
    rounds = {"all_reduce": 2, "all_gather": 1, "reduce_scatter": 1}
    ring = sum(rounds[kind] * n * (RANKS - 1) / RANKS for kind, n in run["collectives"])
    assert report.traffic.bytes == pytest.approx(ring, rel=1e-3)
    lasting = Counter()
    for storage in report.trace.storages:
        lasting[storage.role] += storage.bytes * (storage.died >= len(report.trace.operations))
    for role in ("weights", "optimizer"):
        assert lasting[role] == pytest.approx(run[role], rel=1e-3)


def test_buckets_are_a_second_copy_of_the_gradients():
    gradients = sum(p.nbytes for p in network().parameters())
    extra = predicted(devices=8).peak_bytes - predicted().peak_bytes
    assert extra == pytest.approx(gradients, rel=1e-3)


def test_a_longer_backward_pass_hides_more_traffic():
    short, long = (predicted(batch, "t4", devices=4).traffic for batch in (2, 2**15))
    assert short.bytes == long.bytes
    assert long.exposed_seconds < 0.5 * long.seconds < short.exposed_seconds


def test_ddp_sends_once_an_update_and_fsdp_once_a_micro_batch():
    for sharding, times in (("ddp", 1), ("fsdp", 4)):
        one, four = (
            predicted(64, "t4", devices=4, sharding=sharding, accumulate=n).traffic
            for n in (1, 4)
        )
        assert four.bytes == times * one.bytes
        assert four.exposed_seconds == pytest.approx(times * one.exposed_seconds, rel=0.25)


@pytest.mark.parametrize("options", [{"devices": 0}, {"devices": 2.5}, {"sharding": "zero"}])
def test_mistakes_get_a_message(options):
    with pytest.raises(BookError, match=next(iter(options))):
        predicted(**options)


if __name__ == "__main__":
    real_runs(int(sys.argv[2]), sys.argv[1])
