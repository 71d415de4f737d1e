"""The same inputs for another size of batch."""

from dataclasses import dataclass

import torch
from torch import Tensor

from book.predictor.capture.fake import is_small


@dataclass(frozen=True)
class Batch:
    dim: int
    shape: tuple[int, ...]  # of the first input that has that dimension

    @classmethod
    def of(cls, inputs: list[Tensor], dim: int) -> "Batch | None":
        shape = next((tuple(t.shape) for t in inputs if t.dim() > dim), None)
        return cls(dim, shape) if shape and shape[dim] else None

    @property
    def size(self) -> int:
        return self.shape[self.dim]

    @property
    def other_sizes(self) -> tuple[int, ...]:
        return self.shape[: self.dim] + self.shape[self.dim + 1 :]

    def dim_in(self, tensor: Tensor, is_label: bool = False) -> int | None:
        shape, size = tuple(tensor.shape), self.size
        if shape == (size, size) != self.shape and size in self.other_sizes:
            return None  # a mask of length by length
        matches = [dim for dim, n in enumerate(shape) if n == size]
        for dim in (self.dim, 0):
            if dim in matches:
                return dim
        if len(matches) == 1 and size > 1 and tensor.dim() > 1:  # such as an RNN's first state
            return None if size in self.other_sizes else matches[0]
        is_flattened = is_label and tensor.dim() == 1 and not tensor.is_floating_point()
        return 0 if is_flattened and len(tensor) % size == 0 else None

    def covers(self, inputs: list[Tensor]) -> bool:
        """Each input has a part for each example, or is the same for all, as a mask is."""
        batched = [t for t in inputs if self.dim_in(t) is not None]
        sizes = {1, *(n for tensor in batched for n in tensor.shape)}
        return all(sizes.issuperset(tensor.shape) for tensor in inputs)

    def resized(self, tensor: Tensor, size: int, is_label: bool) -> Tensor:
        if size == self.size or (dim := self.dim_in(tensor, is_label)) is None:
            return tensor
        shape, old = list(tensor.shape), tensor.shape[dim]
        shape[dim] = old // self.size * size
        order = tensor.dim_order()  # as for channels-last
        blank = torch.empty_permuted(shape, order, dtype=tensor.dtype, device="meta")
        if tensor.is_meta or not is_small(blank):
            return blank
        repeated = tensor.index_select(dim, torch.arange(shape[dim]) % old)
        return torch.empty_like(blank, device="cpu").copy_(repeated)
