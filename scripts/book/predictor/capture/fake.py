"""Run an operation for the shapes of its results alone.

Weights, and all that is computed from them, are fake tensors. Small tensors that owe nothing
to a weight (masks, positions, step counters) are real, so that a model can branch on them and
takes the path that it takes in a real run.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import torch
from torch import Tensor

from book.predictor.capture import internals
from book.predictor.capture.guesses import Belief, belief_after
from book.predictor.capture.internals import (
    FakeTensor,
    NeedsValues,
    Op,
    Schema,
    aten,
    fake_like,
)

EMBEDDING, INDEX = aten.embedding.default, aten.index.Tensor
SEQUENCES = (tuple, list)
SCALARS = {int, float, bool, str, type(None), torch.dtype}  # `isinstance` is slow to say no
MOST_COMPUTED = 2**28  # bytes of large floats in one trace; later ones have no values
CHOOSES = {"topk", "argmax", "argmin", "max", "min", "sort", "multinomial"}


def is_small(tensor: Tensor) -> bool:
    """Worth computing: tokens and masks of a large batch are, but images are not."""
    may_be_mask = tensor.dim() <= 2 or not tensor.is_floating_point()
    return tensor.numel() <= (2**22 if may_be_mask else 2**18)


# These three run several times for each operation, so they call themselves only for a list.
def tensors_in(value: Any) -> list[Tensor]:
    found = []
    for item in value if isinstance(value, SEQUENCES) else (value,):
        if type(item) in SCALARS:
            continue
        if isinstance(item, Tensor):
            found.append(item)
        elif isinstance(item, SEQUENCES) and item:
            found += tensors_in(item)
    return found


def map_tensors(change: Any, value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        return {name: map_tensors(change, item) for name, item in value.items()}
    if kind not in SEQUENCES:
        return change(value) if isinstance(value, Tensor) else value
    items = list(value)
    for place, item in enumerate(value):
        if isinstance(item, Tensor):
            items[place] = change(item)
        elif type(item) in (tuple, list, dict) and item:
            items[place] = map_tensors(change, item)
    return kind(items)


def signature(values: Any) -> tuple[Any, ...]:
    """All that the shapes of an operation's results can depend on."""
    found: list[Any] = []
    for value in values:
        if type(value) in SCALARS:
            found += type(value), value
        elif isinstance(value, Tensor):
            found += value.shape, value.stride(), value.dtype
        else:
            found += type(value), signature(value) if isinstance(value, SEQUENCES) else value
    return tuple(found)


def blank(tensor: Tensor) -> Tensor:
    return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")


def grouped_product(left: Tensor, right: Tensor, offsets: Any = None, *_: Any) -> Tensor:
    """Of a mixture of experts. Its meta kernel takes one dtype only."""
    groups = [len(offsets if left.dim() == 2 else left)] * (left.dim() == right.dim())
    return left.new_empty(*groups, left.shape[-2], right.shape[-1])


def fused_rms_norm(x: Tensor, shape: list[int], *_: Any) -> tuple[Tensor, Tensor]:
    rows = *x.shape[: -len(shape)], *[1] * len(shape)
    return x.new_empty(x.shape), x.new_empty(rows, dtype=torch.float32)


def fused_gru_cell(_: Tensor, __: Tensor, hidden: Tensor, *___: Any) -> tuple[Tensor, Tensor]:
    return torch.empty_like(hidden), hidden.new_empty(len(hidden), 5 * hidden.shape[1])


def fused_gru_cell_backward(gradient: Tensor, _: Tensor, has_bias: bool) -> tuple[Any, ...]:
    rows, gates = len(gradient), 3 * gradient.shape[1]
    biases = [gradient.new_empty(gates) if has_bias else None for _ in range(2)]
    both = gradient.new_empty(rows, gates), gradient.new_empty(rows, gates)
    return *both, torch.empty_like(gradient), *biases


# Results that the `meta` device does not give, or gives as another device would.
SHAPES: dict[str, Any] = {
    "grouped_mm": grouped_product,
    "fused_rms_norm": fused_rms_norm,
    "thnn_fused_gru_cell": fused_gru_cell,
    "thnn_fused_gru_cell_backward": fused_gru_cell_backward,
    "ctc_loss_backward": lambda _, scores, *__: torch.empty_like(scores),
}


def meta_results(op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
    """What the `meta` device gives, corrected where a real kernel differs."""
    args, kwargs = map_tensors(blank, (args, kwargs))
    if "device" in kwargs:
        kwargs["device"] = "meta"
    name = internals.name_of(op)
    if name in SHAPES:
        return SHAPES[name](*args)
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


def spread_evenly(indices: Tensor, source: Tensor, dim: int | None) -> Tensor:
    """Each option is chosen in turn, as a well-balanced router would have it."""
    options = source.numel() if dim is None or not source.dim() else source.shape[dim]
    turns = torch.arange(indices.numel(), device="cpu") % max(1, options)
    if dim is None or indices.dim() < max(1, source.dim()):
        return turns.view(indices.shape)
    return turns.view(indices.movedim(dim, -1).shape).movedim(-1, dim).contiguous()


@dataclass
class Shapes:
    # Layers repeat, so nearly every operation has been seen before.
    seen: dict[Hashable, Any] = field(default_factory=dict)
    # Real storages into which a fake tensor was written.
    spoiled: WeakSet[torch.UntypedStorage] = field(default_factory=WeakSet)
    # Real storages whose values follow from ones that we made up: the "choices" of
    # `spread_evenly`, or the "ones" that stand for integers on `meta`.
    made_up: WeakKeyDictionary[Any, set[str]] = field(default_factory=WeakKeyDictionary)
    relied_on: set[str] = field(default_factory=set)
    bytes_left: float = inf  # to compute
    last_call: int | None = None  # is the same for calls that differ only in their values
    beliefs: WeakKeyDictionary[Any, Belief] = field(default_factory=WeakKeyDictionary)

    def has_values(self, tensor: Tensor) -> bool:
        return type(tensor) is not FakeTensor and tensor.untyped_storage() not in self.spoiled

    def belief_in(self, tensor: Tensor) -> Belief:
        return self.beliefs.get(tensor.untyped_storage()) or Belief()

    def spoil(self, tensors: Any) -> None:
        real = [t for t in tensors_in(tensors) if type(t) is not FakeTensor]
        self.spoiled.update(t.untyped_storage() for t in real)

    def look_at(self, tensors: list[Tensor]) -> None:
        """The step's course now depends on their values."""
        self.relied_on |= self.made_up_in(tensors)

    def made_up_in(self, tensors: list[Tensor]) -> set[str]:
        return {kind for t in tensors for kind in self.made_up.get(t.untyped_storage(), ())}

    def run(
        self, schema: Schema, args: Any, kwargs: Any, inputs: list[Tensor], is_data: bool
    ) -> Any:
        """`is_data`: it works on a script's data set, which is computed whatever its size."""
        op, name, self.last_call = schema.op, schema.name, None
        if schema.is_view:
            return internals.run_view(op, args, kwargs)
        if "device" in kwargs:
            kwargs = kwargs | {"device": internals.CPU, "pin_memory": None}
        if op is EMBEDDING or op is INDEX:
            args = self.with_checked_indices(op, args)
            inputs = tensors_in(args)
        if name == "pack_padded_sequence" and self.has_values(args[1]):
            return self.packed(op, *args)
        unknown = [t for t in inputs if type(t) is FakeTensor or not self.has_values(t)]
        written = schema.written(args, kwargs)
        if not unknown:
            reads_values = schema.is_sized_by_values and op is not INDEX
            if reads_values:
                self.look_at(inputs)
            if reads_values or is_data or self.is_worth_computing(op, args, kwargs, written):
                try:
                    return self.computed(op, args, kwargs, inputs, written)
                except NotImplementedError:  # the kernel is CUDA's alone
                    pass
        if name == "is_all_true":  # torch's own checks, as in distributions
            return torch.ones((), dtype=torch.bool)
        if name.startswith("amp_foreach_non_finite"):  # we assume a healthy run
            return self.spoil(args[0])
        if name == "ctc_loss":
            return self.ctc_results(*args[:4])
        if written:
            self.spoil(written)
        if schema.returns_nothing:
            return None
        results = self.blank_results(op, args, kwargs)
        if written and len(written) == len(tensors_in(results)):  # in place, or `out=`
            for tensor, result in zip(written, tensors_in(results), strict=True):
                if tensor.shape != result.shape:
                    internals.run_view(aten.resize_.default, (tensor, result.shape), {})
            return written[0] if len(written) == 1 else tuple(written)
        if name in CHOOSES:
            return map_tensors(partial(self.choice, op, args, kwargs), results)
        if not isinstance(results, Tensor):
            return map_tensors(fake_like, results)
        results = fake_like(results)
        if not results.dtype.is_floating_point:
            belief = belief_after(name, list(map(self.belief_in, unknown)) or [Belief()])
            self.beliefs[results.untyped_storage()] = belief
        return results

    def is_worth_computing(self, op: Op, args: Any, kwargs: Any, written: Any) -> bool:
        """Within a budget, or a long loop over its input would cost what a real run does."""
        results = tensors_in(written or self.blank_results(op, args, kwargs))
        if not (written or all(map(is_small, results))):
            return False
        size = sum(t.nbytes for t in results if t.is_floating_point() and t.numel() > 1024)
        self.bytes_left -= size
        return not size or self.bytes_left >= 0

    def computed(
        self, op: Op, args: Any, kwargs: Any, inputs: list[Tensor], written: Any
    ) -> Any:
        if op is aten.histc.default:  # on the CPU it takes no whole numbers
            results = op(args[0].float(), *args[1:], **kwargs).to(args[0].dtype)
        else:
            results = op(*args, **kwargs)
        if self.made_up and (kinds := self.made_up_in(inputs)):
            for tensor in tensors_in((results, written)):
                self.made_up[tensor.untyped_storage()] = kinds
        return results

    def choice(self, op: Op, args: Any, kwargs: Any, result: Tensor) -> Tensor:
        is_index = result.dtype == torch.long and args[0].is_floating_point()
        is_many = result.numel() > 1 or internals.name_of(op) == "topk"
        if not (is_index and is_many and is_small(result)):
            return fake_like(result)
        dim = internals.by_name(op, args, kwargs).get("dim", -1)
        indices = spread_evenly(result, args[0], dim)
        self.made_up[indices.untyped_storage()] = {"choices"}
        return indices

    def packed(self, op: Op, padded: Tensor, lengths: Tensor, batch_first: bool) -> Any:
        if "ones" in self.made_up_in([lengths]):
            lengths = torch.full_like(lengths, padded.shape[int(batch_first)])
            self.relied_on.add("lengths")
        if self.has_values(padded):
            return op(padded, lengths, batch_first)
        rows, sizes = op(torch.zeros(padded.shape[:2]), lengths, batch_first)
        return fake_like(blank(padded).new_empty(len(rows), *padded.shape[2:])), sizes

    def ctc_results(self, scores: Tensor, labels: Tensor, _: Any, lengths: Any) -> Any:
        """The loss of each example, and a table of its alignments with the longest label."""
        is_known = not isinstance(lengths, Tensor) or self.has_values(lengths)
        longest = int(torch.as_tensor(lengths).max()) if is_known else labels.shape[-1]
        frames, batch, _ = scores.shape
        new = blank(scores).new_empty
        return fake_like(new(batch)), fake_like(new(batch, frames, 2 * longest + 1))

    def blank_results(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        key = id(op), signature(args), signature(kwargs.items()) if kwargs else ()
        if (found := self.seen.get(key)) is None:
            try:
                found = self.seen[key] = len(self.seen) + 1, meta_results(op, args, kwargs)
            except RuntimeError:
                masked = op is not aten.index.Tensor or any(map(is_mask, args[1]))
                if torch.Tag.dynamic_output_shape in op.tags and masked:
                    raise NeedsValues from None
                raise
        self.last_call = found[0]
        return found[1]

    def with_checked_indices(self, op: Op, args: Any) -> Any:
        """Use known indices as a kernel would: to refuse a row, or to size a selection."""
        if op is EMBEDDING and self.has_values(args[1]) and args[1].numel():
            if (row := int(args[1].max())) >= len(args[0]):
                raise IndexError(f"index {row} is outside an embedding of {len(args[0])} rows")
        elif op is INDEX:
            return args[0], [each for index in args[1] for each in self.places_in(index)]
        return args

    def places_in(self, index: Any) -> Any:
        if not is_mask(index):
            return [index]
        if self.has_values(index):
            self.look_at([index])
            if is_small(index):
                return index.nonzero(as_tuple=True)
            count = int(index.count_nonzero())
        elif (belief := self.belief_in(index)).is_about_nan:
            count = index.numel() * belief.is_true
        else:
            return [index]
        return [fake_like(torch.empty(count, dtype=torch.long, device="meta"))] * index.dim()


def is_mask(index: Tensor | None) -> bool:
    return index is not None and index.dtype == torch.bool
