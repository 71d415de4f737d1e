"""Above autograd: every call from Python is given the trace's tensors, and a place to run.

To torch's C++ all tensors of a trace are on the CPU. To Python, those that the target's GPU
would hold say that they are on "cuda", and the others are the host's.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

from book.errors import BookError
from book.predictor.capture import frames, internals
from book.predictor.capture.fake import is_small
from book.predictor.capture.guesses import Belief
from book.predictor.capture.recorder import Recorder

CPU, GPU = torch.device("cpu"), torch.device("cuda", 0)
SEEN_THROUGH = {
    F.multi_head_attention_forward,
    Tensor.backward,  # checkpointing runs the forward pass again in here
    torch.autograd.backward,
    torch.autograd.grad,
}
FROM_PYTHON = {torch.tensor, torch.as_tensor, torch.asarray, Tensor.new_tensor}


def getter(name: str) -> Any:
    return getattr(Tensor, name).__get__


# These run no operation, and a trace's tensor has the same answer as the target's.
PLAIN = {*map(getter, ["shape", "dtype", "ndim", "requires_grad", "is_sparse", "grad"])}
PLAIN |= {Tensor.size, Tensor.dim, Tensor.numel, Tensor.is_floating_point, torch.is_complex}


class Calls(TorchFunctionMode):
    def __init__(self, recorder: Recorder, is_script: bool) -> None:
        super().__init__()
        self.recorder, self.is_script = recorder, is_script
        self.handlers: dict[Any, Callable[..., Any]] = {
            Tensor.tolist: lambda tensor: self.read(tensor).tolist(),
            Tensor.numpy: self.as_array,
            Tensor.__array__: lambda tensor, dtype=None: np.asarray(
                self.as_array(tensor), dtype
            ),
            Tensor.__repr__: self.as_text,
            Tensor.__format__: lambda t, spec: format(
                self.as_text(t) if t.dim() else t.item(), spec
            ),
            Tensor.isfinite: self.is_finite,
            torch.isfinite: self.is_finite,
            Tensor.data_ptr: self.address,
        }
        if recorder.machine.is_gpu:
            self.handlers |= {
                getter("device"): self.device_of,
                getter("is_cuda"): lambda tensor: not self.on_host(tensor),
                getter("is_cpu"): self.on_host,
                Tensor.get_device: lambda tensor: -self.on_host(tensor),
                Tensor.cuda: lambda t, device=None, *a, **k: self.moved(
                    t, False, None, *a, **k
                ),
                Tensor.cpu: lambda tensor, **options: self.moved(tensor, True, **options),
                Tensor.to: self.to,
                Tensor.type: self.type,
                Tensor.type_as: self.to,
                Tensor.pin_memory: self.pinned,
                Tensor.is_pinned: lambda tensor: recorder.ledger.of(tensor).is_pinned,
                Tensor.record_stream: lambda *_: None,
                internals.PARSE_DEVICE: self.parsed,
                torch.device: lambda *a, **k: GPU if a == (0,) else torch.device(*a, **k),
            }

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function in PLAIN and not kwargs:
            return function(self.recorder.own(args[0]), *args[1:])
        args, kwargs, tensors = self.recorder.with_own(args, kwargs or {})
        if function in SEEN_THROUGH:
            with self:
                return internals.seen_through(function)(*args, **kwargs)
        if handler := self.handlers.get(function):
            return handler(*args, **kwargs)
        if not self.recorder.machine.is_gpu:
            return function(*args, **kwargs)
        device = kwargs.get("device")
        if device is None and function in internals.takes_a_device():
            device = internals.default_device()
        if device is None:
            on_host = all(map(self.on_host, tensors))
        else:
            on_host, kwargs = self.is_host(device), kwargs | {"device": CPU}
        is_pinned = kwargs.pop("pin_memory", False)
        if function in FROM_PYTHON:  # it is built on the host, and then copied
            return self.moved(function(*args, **kwargs), on_host)
        result = self.placed(on_host, function, *args, **kwargs)
        return self.pinned(result) if is_pinned else result

    def placed(self, on_host: bool, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        outer, self.recorder.on_host = self.recorder.on_host, on_host
        try:
            return function(*args, **kwargs)
        finally:
            self.recorder.on_host = outer

    def on_host(self, tensor: Tensor) -> bool:
        return not internals.is_transformed(tensor) and self.recorder.ledger.of(tensor).on_host

    def device_of(self, tensor: Tensor) -> torch.device:
        return CPU if self.on_host(tensor) else GPU

    def is_host(self, device: Any) -> bool:
        """A model's own `device` variable was set where the reader is, so it may say "cpu" or
        "meta" and mean the target. A script sets it while the GPU seems to exist."""
        kind = "cuda" if isinstance(device, int) else torch.device(device).type
        if self.is_script:
            return kind != "cuda"
        return kind == "cpu" and frames.caller_is_torch()

    def parsed(self, *args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], int):  # a GPU's number
            args = GPU, *args[1:]
        if isinstance(kwargs.get("device"), int):
            kwargs["device"] = GPU
        if args and isinstance(args[0], Tensor):
            args = self.device_of(args[0]), args[0].dtype, *args[1:]
        return internals.PARSE_DEVICE(*args, **kwargs)

    def to(self, tensor: Tensor, *args: Any, copy: bool = False, **kwargs: Any) -> Tensor:
        device, dtype, non_blocking, layout = self.parsed(*args, **kwargs)
        on_host = self.on_host(tensor) if device is None else self.is_host(device)
        if self.on_host(tensor) and device is not None and device == CPU:
            on_host = True
        return self.moved(tensor, on_host, dtype, non_blocking, layout, copy)

    def moved(
        self,
        tensor: Tensor,
        to_host: bool,
        dtype: torch.dtype | None = None,
        non_blocking: bool = False,
        memory_format: torch.memory_format | None = None,
        copy: bool = False,
    ) -> Tensor:
        options = dtype or tensor.dtype, non_blocking, copy or to_host != self.on_host(tensor)
        layout = memory_format or torch.preserve_format
        return self.placed(to_host, tensor.to, *options, memory_format=layout)

    def type(self, tensor: Tensor, dtype: Any = None, non_blocking: bool = False) -> Any:
        """The old way to name a device and a dtype at once: "torch.cuda.FloatTensor"."""
        if dtype is None:
            return tensor.type().replace(".", "." if self.on_host(tensor) else ".cuda.")
        if isinstance(dtype, torch.dtype):
            return self.to(tensor, dtype, non_blocking)
        name = dtype if isinstance(dtype, str) else f"{dtype.__module__}.{dtype.__name__}"
        device = GPU if ".cuda." in name else CPU
        return self.to(tensor, device, getattr(torch, name.rpartition(".")[2]).dtype)

    def pinned(self, tensor: Tensor, *_: Any) -> Tensor:
        self.recorder.ledger.of(tensor).is_pinned = True
        return tensor

    def read(self, tensor: Tensor) -> Tensor:
        """A real tensor with its values, or with a guess that takes no memory."""
        recorder = self.recorder
        recorder.wait_for(tensor, "to_host", tensor.nbytes)
        if recorder.shapes.has_values(tensor):
            recorder.shapes.look_at([tensor])
            return tensor
        value = recorder.guess(tensor)
        with internals.unobserved():
            return torch.tensor(value, device=CPU).to(tensor.dtype).expand(tensor.shape)

    def as_array(self, tensor: Tensor, force: bool = False) -> Any:
        values = self.read(tensor)
        with internals.unobserved():
            array = values.numpy(force=True)
        return array.copy() if values is not tensor and is_small(values) else array

    def as_text(self, tensor: Tensor, **_: Any) -> str:
        if not internals.is_transformed(tensor):
            self.recorder.wait_for(tensor, "item")
        return f"tensor({list(tensor.shape)}, {tensor.dtype})"

    def is_finite(self, tensor: Tensor) -> Tensor:
        result = self.placed(self.on_host(tensor), torch.isfinite, tensor)
        self.recorder.shapes.beliefs[result.untyped_storage()] = Belief(True, True)
        return result

    def address(self, tensor: Tensor) -> int:
        """Libraries compare addresses to find shared weights, and check their alignment."""
        if any("triton" in frame.f_globals.get("__name__", "") for frame in frames.running()):
            raise BookError("a Triton kernel cannot be traced: use the plain PyTorch path")
        if type(tensor) is not internals.FakeTensor:
            return tensor.data_ptr()
        number = self.recorder.ledger.of(tensor).number
        return (number + 1 << 40) + int(tensor.storage_offset()) * tensor.itemsize
