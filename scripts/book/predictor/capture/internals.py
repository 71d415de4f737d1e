"""Every private name of torch that `explain` needs, so that a new release breaks one file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any

import torch
from torch import Tensor
from torch.utils._mode_utils import no_dispatch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

__all__ = ["tree_leaves", "tree_map_only"]

Op = torch._ops.OpOverload
aten = torch.ops.aten
no_function_modes = torch._C.DisableTorchFunction


class NeedsValues(Exception):
    """The step read the contents of a tensor that has none."""


class DispatchMode(TorchDispatchMode):
    """Sees each operation below autograd, as the kernels would."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # nothing is compiled during a trace, and the guard is slow


class Shadow(Tensor):
    """A CPU tensor with a shape, strides and a storage of the right size, but no memory."""

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def __torch_dispatch__(cls, op: Op, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        raise RuntimeError(f"{op} was given a tensor from `explain`'s trace, which has no data")

    def __repr__(self) -> str:  # type: ignore[override]
        return f"Shadow({list(self.shape)}, {self.dtype})"

    def tolist(self, *_: Any, **__: Any) -> Any:
        raise NeedsValues

    numpy = tolist


def shadow_like(tensor: Tensor) -> Tensor:
    return Tensor._make_wrapper_subclass(
        Shadow, tensor.shape, tensor.stride(), dtype=tensor.dtype, device=torch.device("cpu")
    )


def as_parameter(shadow: Tensor) -> Tensor:
    """What `nn.Parameter` does to a subclass, without dispatching an operation."""
    shadow._is_param = True  # type: ignore[attr-defined]
    return shadow


@contextmanager
def unobserved() -> Iterator[None]:
    with no_dispatch(), no_function_modes():
        yield


def run_view(op: Op, args: Any, kwargs: Any) -> Any:
    """A view touches no data, so the CPU's own kernel can take one of a shadow."""

    def as_shadow(view: Tensor) -> Tensor:
        return view if view is args[0] else Tensor._make_subclass(Shadow, view)

    with no_dispatch():
        result = op(*args, **kwargs)
        if not isinstance(args[0], Shadow):
            return result
        return as_shadow(result) if torch.is_tensor(result) else list(map(as_shadow, result))


@cache
def is_view(op: Op) -> bool:
    unmarked = (aten._unsafe_view.default, aten.unsafe_split.Tensor)
    return op.is_view or torch.Tag.inplace_view in op.tags or op in unmarked


@cache
def name_of(op: Op) -> str:
    """`aten::_softmax` is "softmax"; an operation of another library keeps its prefix."""
    return op._schema.name.removeprefix("aten::").lstrip("_")


def written_by(op: Op, args: Any, kwargs: Any) -> list[Any]:
    """The arguments that the operation changes in place."""
    return [args[i] if i < len(args) else kwargs.get(name) for i, name in _written_places(op)]


@cache
def _written_places(op: Op) -> list[tuple[int, str]]:
    arguments = enumerate(op._schema.arguments)
    return [(i, a.name) for i, a in arguments if a.alias_info and a.alias_info.is_write]


def returns_nothing(op: Op) -> bool:
    return not op._schema.returns


def composite_of(op: Op) -> Callable[..., Any] | None:
    """For an operation that torch builds from others, the function that calls those."""
    key = torch._C.DispatchKey.CompositeImplicitAutograd
    if not torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), key):
        return None
    return lambda *args, **kwargs: op._op_dk(key, *args, **kwargs)


@cache
def seen_through(function: Any) -> Any:
    """A copy of a Python function of torch that does not hand itself over to a function mode,
    so that the mode stays on and sees the calls inside it."""
    checks = ("has_torch_function", "has_torch_function_unary")
    names = function.__globals__ | dict.fromkeys(checks, lambda *_: False)
    return FunctionType(function.__code__, names, None, function.__defaults__)


def newest_node() -> int:
    """Autograd numbers its nodes as the forward pass makes them."""
    return torch.autograd._get_sequence_nr() - 1  # type: ignore[attr-defined]


def running_node() -> int | None:
    node = torch._C._current_autograd_node()
    return node._sequence_nr() if node else None


def flash_attention(q: Tensor, k: Tensor, v: Tensor, dropout: float, causal: bool) -> Tensor:
    return aten._scaled_dot_product_flash_attention(q, k, v, dropout, causal)[0]


def efficient_attention(
    q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None, dropout: float, causal: bool
) -> Tensor:
    attend = aten._scaled_dot_product_efficient_attention
    return attend(q, k, v, bias, torch.is_grad_enabled(), dropout, causal)[0]


@contextmanager
def cpu_allocations() -> Iterator[list[int]]:
    """Afterwards, the list holds each allocation (+) and release (-) in bytes, in order."""
    changes: list[int] = []
    with torch.autograd.profiler.profile(profile_memory=True) as profiler:
        yield changes
    events = [e for e in profiler.kineto_results.events() if e.name() == "[memory]"]
    changes += [event.nbytes() for event in sorted(events, key=lambda e: e.start_ns())]
