"""`x[mask]`, whose size depends on values. Where it is safe to assume one, all is kept."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from book.errors import BookError
from book.predictor.capture.fake import Shapes
from book.predictor.capture.frames import Site, caller
from book.predictor.capture.guesses import Belief, Guesses, quoted
from book.predictor.capture.internals import fake_like

Indices = list[Tensor | None]


@dataclass
class Masks:
    shapes: Shapes
    guesses: Guesses
    keeping_all: set[Site] = field(default_factory=set)

    def indices(self, source: Tensor, given: Indices, in_model: bool, moment: int) -> Indices:
        mask, shapes = given[0], self.shapes
        if len(given) > 1 or mask is None or mask.dtype != torch.bool:
            return given
        if shapes.belief_in(mask).is_about_nan:
            return given
        site = caller()
        if shapes.has_values(mask):
            if site.is_readers and "ones" in shapes.made_up_in([mask]) and not mask.any():
                raise BookError(
                    f"this mask comes from integers on `meta`, which have no values:"
                    f"{quoted(site)}\nPass those inputs as real tensors."
                )
        elif mask.dim() <= 2 and not site.is_readers:
            # A library that picks examples or tokens is dropping padding, such as blank images.
            self.guesses.value(torch.bool, Belief(True), moment)
            self.guesses.padders.add(site.file)
            shapes.beliefs[mask.untyped_storage()] = Belief(True, True)
        elif mask.shape == source.shape and (mask.dim() == 1 or not in_model):
            # Single numbers, as for a log or a loss, cost little however many there are.
            self.keeping_all.add(site)
            places = fake_like(torch.empty(mask.numel(), dtype=torch.long, device="meta"))
            return [places] * mask.dim()
        return given
