"""How a script gets its weights and its data, when no weight has values."""

import copy
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from book.errors import BookError
from book.predictor.capture import internals
from book.predictor.capture.patching import Patches, home_of
from book.predictor.capture.recorder import Recorder

LAZY = "torch.nn.parameter.UninitializedTensorMixin"


def from_configuration(
    kind: Any, name: Any, *args: Any, config: Any = None, **given: Any
) -> Any:
    """In the place of transformers' `from_pretrained`."""
    import transformers

    dtype = given.pop("dtype", None) or given.pop("torch_dtype", None)
    device_map, attention = (
        given.pop("device_map", None),
        given.pop("attn_implementation", None),
    )
    is_quantized = any(given.pop(key, None) for key in ("quantization_config", "load_in_4bit"))
    if not isinstance(config, transformers.PretrainedConfig):
        config, _ = kind.config_class.from_pretrained(
            config or name, return_unused_kwargs=True, **given
        )
    if (
        is_quantized
        or given.get("load_in_8bit")
        or getattr(config, "quantization_config", None)
    ):
        raise BookError(
            "a script that loads quantised weights cannot be traced: "
            f"use `book explain {name} --train --lora RANK --quantize nf4`"
        )
    if dtype == "auto" or (dtype is None and not transformers.__version__.startswith("4.")):
        dtype = config.dtype
    options = {"attn_implementation": attention} if attention else {}
    model = kind._from_config(copy.deepcopy(config), dtype=dtype or torch.float32, **options)
    model.name_or_path = model.config.name_or_path = str(name)
    is_on_host = device_map is None or "cpu" in str(device_map)
    return model.eval() if is_on_host else model.eval().cuda()


def patches(recorder: Recorder) -> Patches:
    saved: dict[str, Any] = {}

    def new_parameter(
        call: Any, kind: type, data: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        if kind is nn.Parameter and type(data) in (Tensor, nn.Parameter):
            with internals.unobserved():
                on_host = recorder.ledger.of(recorder.own(data)).on_host
                data = internals.fake_like(data)
                recorder.allocate(data, "", on_host)
        return call(kind, data, *args, **kwargs)

    def new_class(kind: Any, **_: Any) -> None:
        if (kind.__module__, kind.__name__) == (
            "transformers.modeling_utils",
            "PreTrainedModel",
        ):
            kind.from_pretrained = classmethod(from_configuration)

    def start_loader(call: Any, loader: Any) -> Any:
        """A worker would be another process, which has no trace."""
        vars(loader).update(num_workers=0, prefetch_factor=None, timeout=0)
        vars(loader).update(persistent_workers=False)
        return call(loader)

    def save(_: Any, thing: Any, file: Any, *__: Any, **___: Any) -> None:
        """Its tensors may have no data, so they stay here, and the file is empty."""
        if isinstance(file, str | os.PathLike):
            Path(file).write_bytes(b"")
            saved[os.path.abspath(file)] = thing

    def load(call: Any, f: Any, map_location: Any = None, *args: Any, **kwargs: Any) -> Any:
        if isinstance(f, str | os.PathLike) and os.path.abspath(f) in saved:
            return saved[os.path.abspath(f)]
        with internals.unobserved():
            loaded = call(f, "cpu", *args, **kwargs)
        if not isinstance(map_location, str | torch.device):
            return loaded
        return internals.tree_map_only(Tensor, lambda t: t.to(map_location), loaded)

    def address(call: Any, storage: Any) -> int:
        """Before saving, libraries compare these to find shared weights."""
        try:
            return call(storage)
        except RuntimeError:
            return id(storage)

    def on_one_gpu(_: Any, parallel: Any, *args: Any, **kwargs: Any) -> Any:
        if recorder.machine.is_gpu:
            args, kwargs = internals.tree_map_only(Tensor, Tensor.cuda, (args, kwargs))
        return parallel.module(*args, **kwargs)

    def refuse_processes(*_: Any, **__: Any) -> None:
        raise BookError(
            "torch.distributed cannot be traced: run the script as it would run on one GPU"
        )

    def materialize(
        _: Any, lazy: Any, shape: Any, device: Any = None, dtype: Any = None
    ) -> None:
        """It stays the same object, which an optimizer may already hold."""
        made = torch.empty(shape, device=device or lazy.device, dtype=dtype or lazy.dtype)
        if isinstance(lazy, nn.Parameter):
            made = nn.Parameter(made, lazy.requires_grad)
        with internals.unobserved():
            torch.utils.swap_tensors(lazy, made)

    # transformers is slow to import, so its class is changed if and when a script defines it.
    nn.Module.__init_subclass__ = classmethod(new_class)  # type: ignore[assignment,method-assign]
    internals.add_raw_stream()
    lazy = home_of(LAZY)
    del lazy.__torch_function__, lazy.shape  # they refuse what a trace asks of every tensor
    found: Patches = {
        "torch.nn.Parameter.__new__": new_parameter,
        "torch.utils.data.DataLoader.__iter__": start_loader,
        "torch.UntypedStorage.data_ptr": address,
        "torch.nn.DataParallel.forward": on_one_gpu,
        f"{LAZY}.materialize": materialize,
        "torch.save": save,
        "torch.load": load,
        "torch.distributed.init_process_group": refuse_processes,
        "torch.multiprocessing.spawn": refuse_processes,
    }
    if find_spec("safetensors"):  # it writes without Python's `open`
        found["safetensors.torch.save_file"] = lambda call, tensors, filename, *_, **__: save(
            call, tensors, filename
        )
    return found
