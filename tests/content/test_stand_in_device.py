"""Each experiment that takes any device, run on `meta` as a stand-in for a GPU."""

import importlib
import sys

import pytest
import torch
from torch.fx.experimental import _config as meta_config
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from execution import compile_time
from helpers import datasets, timing
from mini import speed
from shared import compiling
from support import INDEX

META, aten = torch.device("meta"), torch.ops.aten
ANY_DEVICE = [
    name
    for name in INDEX.ids
    if INDEX[name].kind == "experiment" and not INDEX[name].constant("DEVICES", None)
]
NEED_VALUES = {"mini/speed", "primer/autocast_memory"}  # real losses, and real storages
MAY_MIX = {aten.copy_, aten.index, aten.index_put_}


class StrictDevice(TorchDispatchMode):
    """`meta` with a GPU's rules. It holds no values, so all that is read back is ones."""

    def __init__(self):
        super().__init__()
        self.dtypes = set()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [t for t in tree_leaves((args, kwargs)) if isinstance(t, torch.Tensor)]
        if not any(tensor.is_meta for tensor in tensors):
            return func(*args, **kwargs)
        self.dtypes |= {tensor.dtype for tensor in tensors if tensor.is_meta}
        if func.overloadpacket not in MAY_MIX and any(t.is_cpu and t.dim() for t in tensors):
            raise RuntimeError(f"{func} got a tensor that was left on the CPU")
        if torch.Tag.pointwise in func.tags and func._schema.is_mutable:
            return kwargs.get("out", args[0])  # meta's own kernels are slow Python
        if func is aten._local_scalar_dense.default:
            return torch.ones((), dtype=args[0].dtype).item()
        if func is aten.equal.default:
            return True
        if func is aten._to_copy.default and kwargs.get("device") == torch.device("cpu"):
            return torch.ones(args[0].shape, dtype=kwargs.get("dtype", args[0].dtype))
        return func(*args, **kwargs)


class MetaCalledMps(str):
    """torch reads the string, and an experiment reads the type."""

    type = "mps"


def replace_everywhere(monkeypatch, original, stand_in):
    for name, module in list(sys.modules.items()):
        ours = name.partition(".")[0] in INDEX.topics
        if ours and getattr(module, original.__name__, None) is original:
            monkeypatch.setattr(module, original.__name__, stand_in)


def run_uncompiled(program, x):
    program(x)
    return program, {}


def call_each_once(rivals, device, *_, **__):
    return {name: [timing.time_once(work, META)] for name, work in rivals.items()}


@pytest.mark.parametrize("snippet_id", [n for n in ANY_DEVICE if n not in NEED_VALUES])
def test_an_experiment_keeps_its_tensors_on_the_device(snippet_id, monkeypatch, tmp_path):
    module = importlib.import_module(snippet_id.replace("/", "."))
    read_dataset = datasets.read_dataset
    for original, stand_in in [
        (read_dataset, lambda name: [array[:160] for array in read_dataset(name)]),
        (timing.time_rivals, call_each_once),
        (compiling.compile_checked, run_uncompiled),
        (compile_time.first_call_seconds, lambda x, cache: 1.0),
    ]:
        replace_everywhere(monkeypatch, original, stand_in)
    monkeypatch.chdir(tmp_path)
    with meta_config.patch(meta_nonzero_assume_all_nonzero=True), StrictDevice() as device:
        module.measure(META)
    assert device.dtypes
    if torch.float64 in device.dtypes:  # which MPS lacks
        with meta_config.patch(meta_nonzero_assume_all_nonzero=True), StrictDevice() as device:
            module.measure(MetaCalledMps("meta"))
        assert torch.float64 not in device.dtypes


def test_the_mini_frameworks_twin_steps_on_the_device():
    with StrictDevice():
        _, in_torch = speed.twin_steps(4, 8, 0.1, META)
        assert in_torch().is_meta


def test_the_stand_in_catches_a_tensor_left_behind():
    model = torch.nn.Linear(3, 2).to(META)
    with StrictDevice(), pytest.raises(RuntimeError, match="left on the CPU"):
        model(torch.ones(4, 3))
