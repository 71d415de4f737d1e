"""Run an operation for the shapes of its results alone.

Weights, and all that is computed from them, are shadows. Small tensors that owe nothing to a
weight (masks, positions, step counters) are real, so that a model can branch on them and takes
the path that it takes in a real run.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakSet

import torch
from torch import Tensor

from book.predictor.capture import internals
from book.predictor.capture.internals import NeedsValues, Op, Shadow, aten, shadow_like

READS_VALUES = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


def is_small(tensor: Tensor) -> bool:
    """Worth computing: tokens and masks of a large batch are, but images are not."""
    may_be_mask = tensor.dim() <= 2 or not tensor.is_floating_point()
    return tensor.numel() <= (2**22 if may_be_mask else 2**18)


def tensors_in(value: Any) -> list[Tensor]:
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if isinstance(value, Tensor) else []


def map_tensors(change: Any, value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)([map_tensors(change, item) for item in value])
    if type(value) is dict:
        return {name: map_tensors(change, item) for name, item in value.items()}
    return change(value) if isinstance(value, Tensor) else value


def signature(value: Any) -> tuple[Any, ...]:
    """All that the shapes of an operation's results can depend on."""
    if isinstance(value, Tensor):
        return value.shape, value.stride(), value.dtype
    if isinstance(value, list | tuple):
        return tuple(map(signature, value))
    return type(value), value


def blank(tensor: Tensor) -> Tensor:
    return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")


def meta_results(op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
    """What the `meta` device gives, corrected where a real kernel differs."""
    args, kwargs = map_tensors(blank, (args, kwargs))
    if "device" in kwargs:
        kwargs["device"] = "meta"
    name = internals.name_of(op)
    if name == "grouped_mm":  # of a mixture of experts; its meta kernel takes one dtype only
        left, right = (t.to(torch.bfloat16) for t in args[:2])
        return op(left, right, *args[2:], **kwargs).to(args[0].dtype)
    try:
        results = op(*args, **kwargs)
    except NotImplementedError:  # there is no meta kernel, so run a real one on zeros
        if torch.Tag.dynamic_output_shape in op.tags:
            raise
        args, kwargs = map_tensors(partial(torch.zeros_like, device="cpu"), (args, kwargs))
        return map_tensors(blank, op(*args, **kwargs))
    if name.startswith("convolution") and any(map(is_channels_last, tensors_in(args))):
        layout = torch.channels_last
        return map_tensors(lambda t: t.to(memory_format=layout) if t.dim() == 4 else t, results)
    return results


def is_channels_last(tensor: Tensor) -> bool:
    return (
        tensor.is_contiguous(memory_format=torch.channels_last) and not tensor.is_contiguous()
    )


@dataclass
class Shapes:
    # Layers repeat, so nearly every operation has been seen before.
    seen: dict[Hashable, Any] = field(default_factory=dict)
    # Real storages into which a shadow was written.
    spoiled: WeakSet[torch.UntypedStorage] = field(default_factory=WeakSet)

    def has_values(self, tensor: Tensor) -> bool:
        return not isinstance(tensor, Shadow) and tensor.untyped_storage() not in self.spoiled

    def run(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        if internals.is_view(op):
            return internals.run_view(op, args, kwargs)
        if "device" in kwargs:
            kwargs = kwargs | {"device": torch.device("cpu"), "pin_memory": None}
        args = self.with_checked_indices(op, args)
        known = all(map(self.has_values, tensors_in((args, tuple(kwargs.values())))))
        written = internals.written_by(op, args, kwargs)
        if known and (written or READS_VALUES.intersection(op.tags)):
            return op(*args, **kwargs)
        if internals.name_of(op) == "is_all_true":  # torch's own checks, as in distributions
            return torch.ones((), dtype=torch.bool)
        if internals.name_of(op) == "pack_padded_sequence" and self.has_values(args[1]):
            rows, sizes = op(torch.zeros(args[0].shape[:2]), *args[1:])  # the lengths decide
            return shadow_like(blank(args[0]).new_empty(len(rows), *args[0].shape[2:])), sizes
        if torch.Tag.data_dependent_output in op.tags:
            raise NeedsValues
        real = [t for t in tensors_in(written) if not isinstance(t, Shadow)]
        self.spoiled.update(t.untyped_storage() for t in real)
        if internals.returns_nothing(op):
            return None
        results = self.blank_results(op, args, kwargs)
        if known and all(map(is_small, tensors_in(results))):
            return op(*args, **kwargs)
        if written and len(written) == len(tensors_in(results)):  # in place, or `out=`
            for tensor, result in zip(written, tensors_in(results), strict=True):
                if tensor.shape != result.shape:
                    internals.run_view(aten.resize_.default, (tensor, result.shape), {})
            return written[0] if len(written) == 1 else tuple(written)
        return map_tensors(shadow_like, results)

    def blank_results(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        key = op, signature(args), signature(tuple(kwargs.items()))
        if key not in self.seen:
            try:
                self.seen[key] = meta_results(op, args, kwargs)
            except RuntimeError:
                masked = op is not aten.index.Tensor or any(map(is_mask, args[1]))
                if torch.Tag.dynamic_output_shape in op.tags and masked:
                    raise NeedsValues from None
                raise
        return self.seen[key]

    def with_checked_indices(self, op: Op, args: Any) -> Any:
        """Use known indices as a kernel would: to refuse a row, or to size a selection."""
        if op is aten.embedding.default and self.has_values(args[1]) and args[1].numel():
            if (row := int(args[1].max())) >= len(args[0]):
                raise IndexError(f"index {row} is outside an embedding of {len(args[0])} rows")
        elif op is aten.index.Tensor:
            indices: list[Any] = []
            for index in args[1]:
                is_known = is_mask(index) and self.has_values(index)
                indices += index.nonzero(as_tuple=True) if is_known else [index]
            return args[0], indices
        return args


def is_mask(index: Tensor | None) -> bool:
    return index is not None and index.dtype == torch.bool
