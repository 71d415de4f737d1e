"""Every private name of torch that the capture needs, so that a new release breaks one file."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from types import FrameType, FunctionType
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.modules import module as nn_module
from torch.utils import _device, _foreach_utils
from torch.utils._mode_utils import no_dispatch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

__all__ = ["tree_leaves", "tree_map_only"]

Op = torch._ops.OpOverload
Key = torch._C.DispatchKey
aten = torch.ops.aten
CPU = torch.device("cpu")
no_function_modes = torch._C.DisableTorchFunction
multiply_each = torch._foreach_mul_
takes_a_device = _device._device_constructors
attention_order = torch._C._get_sdp_priority_order
is_transformed = torch._C._functorch.is_functorch_wrapped_tensor  # as inside `vmap`

MODULE_CALL = "torch.nn.Module._call_impl"
COMPILED_CALL = "torch._dynamo.eval_frame._callback_from_stance"
GROUP_BY_DEVICE = "torch._C._group_tensors_by_device_and_dtype"
CHECKPOINT_CHECK = "torch.utils.checkpoint._CheckpointFrame.check_recomputed_tensors_match"
START_CUDA = "torch.cuda._lazy_init"
RUN_BACKWARD = "torch.autograd._engine_run_backward"
NEXT_BATCH = "torch.utils.data.dataloader._BaseDataLoaderIter.__next__"
PARSE_DEVICE = torch._C._nn._parse_to
# No device of ours uses this key. Like autocast's, it comes before autograd, and it also sees
# the operations that C++ calls.
SPARE_KEY = Key.AutocastIPU  # type: ignore[attr-defined]


class NeedsValues(Exception):
    """The step's work depends on the contents of a tensor that has none."""


class DispatchMode(TorchDispatchMode):
    """Sees each operation below autograd, as the kernels would."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # nothing is compiled during a trace, and the guard is slow


class FakeTensor(Tensor):
    """A CPU tensor with a shape, strides and a storage of the right size, but no memory."""

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def __torch_dispatch__(cls, op: Op, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        raise RuntimeError(f"{op} was given a tensor from `explain`'s trace, which has no data")

    def __repr__(self) -> str:  # type: ignore[override]
        if torch.overrides.has_torch_function_unary(self):
            return super().__repr__()  # which a trace counts as a reading
        return f"FakeTensor({list(self.shape)}, {self.dtype})"


for _home in (_foreach_utils, import_module("torch.optim.optimizer")):
    _home._foreach_supported_types.append(FakeTensor)


def add_raw_stream() -> None:
    """bitsandbytes, which peft and diffusers import, looks it up if there seems to be a GPU."""
    vars(torch._C).setdefault("_cuda_getCurrentRawStream", lambda _: 0)


def fake_like(tensor: Tensor) -> Tensor:
    return Tensor._make_wrapper_subclass(
        FakeTensor, tensor.shape, tensor.stride(), dtype=tensor.dtype, device=CPU
    )


def as_parameter(fake: Tensor) -> Tensor:
    """What `nn.Parameter` does to a subclass, without dispatching an operation."""
    fake._is_param = True  # type: ignore[attr-defined]
    return fake


@contextmanager
def unobserved() -> Iterator[None]:
    with no_dispatch(), no_function_modes():
        yield


def detached(fake: Tensor) -> Tensor:
    with no_dispatch():
        return Tensor._make_subclass(FakeTensor, fake)


def run_view(op: Op, args: Any, kwargs: Any) -> Any:
    """A view touches no data, so the CPU's own kernel can take one of a fake tensor."""
    source = args[0]
    with no_dispatch():
        result = op(*args, **kwargs)
        if result is source or not isinstance(source, FakeTensor):
            return result
        if isinstance(result, Tensor):
            return Tensor._make_subclass(FakeTensor, result)
        return [v if v is source else Tensor._make_subclass(FakeTensor, v) for v in result]


class Schema(NamedTuple):
    """What torch says of an operation. Asking it for each call would be slow."""

    op: Op
    name: str  # `aten::_softmax` is "softmax"; one of another library keeps its prefix
    namespace: str
    is_view: bool
    gives_a_value: bool
    is_sized_by_values: bool
    returns_nothing: bool
    written_places: list[tuple[int, str]]

    def written(self, args: Any, kwargs: Any) -> list[Any]:
        """The arguments that it changes in place."""
        places = self.written_places
        return places and [args[i] if i < len(args) else kwargs.get(key) for i, key in places]


SCHEMAS: dict[int, Schema] = {}  # by id, since an operation's hash is computed in Python


def schema_of(op: Op) -> Schema:
    if id(op) not in SCHEMAS:
        unmarked = (aten._unsafe_view.default, aten.unsafe_split.Tensor)
        arguments = enumerate(op._schema.arguments)
        SCHEMAS[id(op)] = Schema(
            op,
            op._schema.name.removeprefix("aten::").lstrip("_"),
            op.namespace,
            op.is_view or torch.Tag.inplace_view in op.tags or op in unmarked,
            torch.Tag.data_dependent_output in op.tags,
            torch.Tag.dynamic_output_shape in op.tags,
            not op._schema.returns,
            [(i, a.name) for i, a in arguments if a.alias_info and a.alias_info.is_write],
        )
    return SCHEMAS[id(op)]


def name_of(op: Op) -> str:
    return schema_of(op).name


def overloads(name: str) -> list[Op]:
    """Those that the dispatcher has, of the operation that `name_of` calls so."""
    packets = [getattr(aten, each) for each in (name, f"_{name}") if hasattr(aten, each)]
    found = [getattr(packet, each) for packet in packets for each in packet.overloads()]
    return [op for op in found if torch._C._dispatch_has_kernel(op.name())]


def private_op(name: str) -> Any:
    return getattr(aten, f"_{name}")


def has_kernel(op: Op, key: str) -> bool:
    return torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), key)


def by_name(op: Op, args: Any, kwargs: Any) -> dict[str, Any]:
    """All of an operation's arguments, defaults included."""
    defaults = {a.name: a.default_value for a in op._schema.arguments}
    return defaults | dict(zip(defaults, args, strict=False)) | kwargs


def composite_of(op: Op) -> Callable[..., Any] | None:
    """For an operation that torch builds from others, the function that calls those."""
    if not has_kernel(op, "CompositeImplicitAutograd"):
        return None
    return lambda *args, **kwargs: op._op_dk(Key.CompositeImplicitAutograd, *args, **kwargs)


@cache
def _spare_key_library() -> tuple[torch.library.Library, ...]:
    others = torch.library.Library("_", "IMPL")
    others.fallback(torch.library.fallthrough_kernel, SPARE_KEY.name)
    return torch.library.Library("aten", "IMPL"), others


def intercept(op: Op, handler: Callable[..., Any]) -> None:
    """Inside `intercepting`, the operation calls `handler(op, proceed, args, kwargs)`."""
    later_keys = torch._C._dispatch_keyset_full_after(SPARE_KEY)

    def kernel(keys: Any, *args: Any, **kwargs: Any) -> Any:
        def proceed(*args: Any, **kwargs: Any) -> Any:
            return op.redispatch(keys & later_keys, *args, **kwargs)

        with no_function_modes():
            return handler(op, proceed, args, kwargs)

    _spare_key_library()[0].impl(op, kernel, SPARE_KEY.name, with_keyset=True)


@contextmanager
def intercepting() -> Iterator[None]:
    """In this thread only."""
    with torch._C._PreserveDispatchKeyGuard():  # type: ignore[attr-defined]
        torch._C._dispatch_tls_set_dispatch_key_excluded(SPARE_KEY, False)
        torch._C._dispatch_tls_set_dispatch_key_included(SPARE_KEY, True)
        yield


@cache
def seen_through(function: Any) -> Any:
    """A copy of a Python function of torch that does not hand itself over to a function mode,
    so that the mode stays on and sees the calls inside it."""
    checks = ("has_torch_function", "has_torch_function_unary")
    names = function.__globals__ | dict.fromkeys(checks, lambda *_: False)
    return FunctionType(function.__code__, names, None, function.__defaults__)


def decorated_by(block: torch.autocast, frames: Iterable[FrameType]) -> Any:
    """The function that is being called through it, if it is a decorator."""
    calls = (f.f_locals for f in frames if f.f_code.co_name == "decorate_autocast")
    return next((call["func"] for call in calls if call["autocast_instance"] is block), None)


def with_own_derivative(op: Op, *args: Any) -> Any:
    """As on a device that has its kernel; the CPU would take it apart first."""
    return op._op_dk(Key.Autograd, *args)


def default_device() -> torch.device | None:
    """As set by `torch.set_default_device` or `with torch.device(...)`."""
    return _device.CURRENT_DEVICE


def newest_node() -> int:
    """Autograd numbers its nodes as the forward pass makes them."""
    return torch.autograd._get_sequence_nr() - 1  # type: ignore[attr-defined]


def running_node() -> int | None:
    node = torch._C._current_autograd_node()
    return node._sequence_nr() if node else None


def leaves_under(outputs: Iterable[Any]) -> list[Tensor]:
    """The tensors that a backward pass from there gives a gradient."""
    pending, seen = [getattr(output, "grad_fn", None) for output in outputs], set()
    while pending:
        if (node := pending.pop()) is not None and node not in seen:
            seen.add(node)
            pending += [earlier for earlier, _ in node.next_functions]
    return [node.variable for node in seen if hasattr(node, "variable")]


def in_backward() -> bool:
    return torch._C._current_graph_task_id() != -1


def hooks_of(tensor: Tensor) -> tuple[list[Any], list[Any]]:
    """Those that see its gradient, and those that run once the gradient is stored."""
    hooks = tensor._backward_hooks, tensor._post_accumulate_grad_hooks
    return list((hooks[0] or {}).values()), list((hooks[1] or {}).values())


def global_hooks() -> list[Any]:
    homes = vars(nn_module) | vars(import_module("torch.optim.optimizer"))
    return [hooks for name, hooks in homes.items() if name.startswith("_global_")]


def convolution_backend(*arguments: Any) -> str:
    with unobserved():
        return torch._C._select_conv_backend(*arguments).name


@contextmanager
def cpu_allocations() -> Iterator[list[int]]:
    """Afterwards, the list holds each allocation (+) and release (-) in bytes, in order."""
    changes: list[int] = []
    with torch.autograd.profiler.profile(profile_memory=True) as profiler:
        yield changes
    events = [e for e in profiler.kineto_results.events() if e.name() == "[memory]"]
    changes += [event.nbytes() for event in sorted(events, key=lambda e: e.start_ns())]


@contextmanager
def no_default_device() -> Iterator[None]:
    """Its mode would put every new tensor on that device, also those of the trace."""
    modes = [torch.overrides._pop_mode() for _ in range(torch._C._len_torch_function_stack())]
    device, _device.CURRENT_DEVICE = _device.CURRENT_DEVICE, None
    try:
        yield
    finally:
        _device.CURRENT_DEVICE = device
        for mode in reversed(modes):
            torch.overrides._push_mode(mode)
