"""What is to be explained: a model, its inputs, and perhaps a loss and an optimizer."""

import copy
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.weak import WeakIdKeyDictionary

from book.errors import BookError
from book.predictor.capture.fake import is_small
from book.predictor.capture.internals import tree_leaves, tree_map_only

Convert = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Step:
    model: nn.Module
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    loss: Callable[[Any], Tensor] | None = None
    optimizer: Callable[..., torch.optim.Optimizer] | None = None
    autocast: torch.dtype | None = None
    # From each tensor of the reader's to its twin in a snapshot: a loss may refer to either.
    twins: WeakIdKeyDictionary = field(default_factory=WeakIdKeyDictionary)

    @property
    def inputs(self) -> list[Tensor]:
        return [t for t in tree_leaves((self.args, self.kwargs)) if torch.is_tensor(t)]

    @property
    def batch(self) -> int | None:
        """The first dimension of the first input."""
        return next((len(t) for t in self.inputs if t.dim()), None)

    def forward(self, device: str) -> Any:
        """The loss, or without one the model's output."""
        with (
            torch.set_grad_enabled(self.loss is not None),
            torch.autocast(device, self.autocast, enabled=self.autocast is not None),
        ):
            try:
                output = self.model(*self.args, **self.kwargs)
                return checked_loss(self.loss(output)) if self.loss else output
            finally:
                torch.clear_autocast_cache()  # also when the caller is inside an autocast

    def new_optimizer(self) -> torch.optim.Optimizer | None:
        if self.optimizer is None:
            return None
        made = self.optimizer(list(self.model.parameters()))
        if not isinstance(made, torch.optim.Optimizer):
            raise BookError(f"`optimizer` must return an optimizer, not {describe(made)}")
        return made

    def copied(self, state: Convert, inputs: Convert) -> "Step":
        """The same step on a copy of the model, with other tensors in place of its own."""
        memo = {id(t): state(t) for t in state_of(self.model)}
        try:
            model = copy.deepcopy(self.model, memo)
        except Exception as error:
            raise BookError(f"the model must allow `copy.deepcopy`: {error}") from None
        args, kwargs = tree_map_only(Tensor, inputs, (self.args, self.kwargs))
        args, kwargs = copy.deepcopy(  # an input may be a cache, which the model would extend
            (args, kwargs),
            {id(t): t for t in tree_leaves((args, kwargs)) if torch.is_tensor(t)},
        )
        return Step(model, args, kwargs, self.loss, self.optimizer, self.autocast, self.twins)

    def twin_of(self, tensor: Tensor, is_input: bool = True) -> Tensor:
        """The tensor as it is now, with its values only where a model might branch on them."""
        if tensor in self.twins:
            return self.twins[tensor]
        if tensor.layout != torch.strided:
            raise BookError("sparse tensors cannot be traced: use dense ones")
        is_weight = isinstance(tensor, nn.Parameter)
        if is_weight or not is_small(tensor):
            twin = torch.empty_like(tensor, device="meta")
        elif tensor.is_meta and is_input and not tensor.is_floating_point():
            twin = torch.ones_like(tensor, device="cpu")  # a valid token, label and mask
        else:
            twin = tensor.detach().to("meta" if tensor.is_meta else "cpu", copy=True)
        twin.requires_grad_(tensor.requires_grad)
        twin = nn.Parameter(twin, tensor.requires_grad) if is_weight else twin
        return self.twins.setdefault(tensor, twin)

    def snapshot(self) -> "Step":
        """A copy without weights, which later changes to the reader's model do not reach."""
        return self.copied(lambda t: self.twin_of(t, is_input=False), self.twin_of)


def state_of(model: nn.Module) -> list[Tensor]:
    """Parameters, buffers, and tensors that are plain attributes; each once."""
    attributes = tree_leaves([vars(module) for module in model.modules()])
    found = [*model.parameters(), *model.buffers(), *filter(torch.is_tensor, attributes)]
    return list({id(tensor): tensor for tensor in found}.values())


def describe(thing: object) -> str:
    if isinstance(thing, Tensor):
        return f"a tensor of shape {list(thing.shape)}"
    return f"a value of type {type(thing).__name__}"


def checked_loss(loss: Any) -> Tensor:
    if not torch.is_tensor(loss) or loss.numel() != 1:
        raise BookError(
            f"`loss` must return a scalar tensor, such as a mean, but gave {describe(loss)}"
        )
    if not loss.requires_grad:
        raise BookError("the loss depends on no parameter that requires a gradient")
    return loss


def checked_step(model: Any, inputs: Any, loss: Any, optimizer: Any, autocast: Any) -> Step:
    if not isinstance(model, nn.Module):
        raise BookError(f"`model` must be an nn.Module, not {describe(model)}")
    if any(map(nn.parameter.is_lazy, state_of(model))):
        raise BookError("the model has lazy modules: call it once, so that they have shapes")
    if loss is not None and not callable(loss):
        raise BookError("`loss` must be a function from the model's output to a scalar")
    if optimizer is not None and not callable(optimizer):
        raise BookError(
            "`optimizer` must be a function from parameters to an optimizer, "
            f"such as torch.optim.AdamW, not {describe(optimizer)}"
        )
    if optimizer is not None and loss is None:
        raise BookError("an `optimizer` needs a `loss`, such as `lambda output: output.mean()`")
    if autocast not in (None, torch.float16, torch.bfloat16):
        raise BookError(f"`autocast` must be torch.float16 or torch.bfloat16, not {autocast!r}")
    if isinstance(inputs, Mapping):
        return Step(model, (), dict(inputs), loss, optimizer, autocast)
    if not isinstance(inputs, Tensor | tuple | list):
        raise BookError(
            f"`inputs` must be a tensor, a tuple or a mapping, not {describe(inputs)}"
        )
    args = inputs if type(inputs) is tuple else (inputs,)
    return Step(model, args, {}, loss, optimizer, autocast)


@contextmanager
def own_settings(device: str) -> Iterator[None]:
    """Ordinary autograd and fixed seeds inside the block; the caller's own again after it."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    was_autocast = torch.is_autocast_enabled(device)
    try:  # not a nested `torch.autocast`, inside which the 16-bit weights would never be freed
        torch.set_autocast_enabled(device, False)
        with (
            torch.random.fork_rng([torch.cuda.current_device()] if device == "cuda" else []),
            torch.inference_mode(False),
            torch.enable_grad(),
            nullcontext() if torch.get_default_device().type == "cpu" else torch.device("cpu"),
        ):
            for seed in (random.seed, np.random.seed, torch.default_generator.manual_seed):
                seed(0)
            yield
    finally:
        torch.set_autocast_enabled(device, was_autocast)
        random.setstate(python_state)
        np.random.set_state(numpy_state)
