"""What is to be explained: a model, its inputs, and perhaps a loss and an optimizer."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.weak import WeakIdKeyDictionary

from book.errors import BookError
from book.predictor.capture import internals, settings
from book.predictor.capture.fake import is_small
from book.predictor.capture.files import files_kept
from book.predictor.capture.guesses import NoGradient
from book.predictor.capture.patching import patched
from book.predictor.capture.reachable import Snapshot

MAX_MODULES = 50_000  # a 405B Llama has 1,700


@dataclass(frozen=True)
class Step:
    """The reader's own objects. Use them only inside `isolated`."""

    model: nn.Module
    call: dict[str, Any]  # "args" and "kwargs"
    loss: Callable[[Any], Tensor] | None
    optimizer: Callable[..., torch.optim.Optimizer] | None
    autocast: torch.dtype | None
    snapshot: Snapshot
    switches: list[Any]
    inputs: list[Tensor]
    state: list[tuple[str, Tensor]]  # the model's tensors, each with its module's name
    # Each of the reader's tensors as it was when first met: its shape, and a few values.
    templates: WeakIdKeyDictionary = field(default_factory=WeakIdKeyDictionary)
    changes: tuple[Callable[[nn.Module], object], ...] = ()  # made to the model before a trace
    parameter_dtype: torch.dtype | None = None  # in which FSDP gathers the weights
    ends_at_loss: bool = False
    # What earlier traces have found out: of the batch and the values that the step reads; and,
    # by their ids, which of the reader's tensors it uses, and which of those only in the loss.
    known: dict[str, Any] = field(default_factory=dict)
    used: set[int] = field(default_factory=set)
    labels: set[int] = field(default_factory=set)

    def forward(self, device: str) -> Any:
        """The loss, or without one the model's output."""
        with ExitStack() as stack:
            stack.enter_context(torch.set_grad_enabled(self.loss is not None))
            if self.autocast:
                stack.enter_context(torch.autocast(device, self.autocast))
            stack.callback(torch.clear_autocast_cache)  # also inside the caller's autocast
            output = self.model(*self.call["args"], **self.call["kwargs"])
            return checked_loss(self.loss(output)) if self.loss else output

    def new_optimizer(self) -> torch.optim.Optimizer | None:
        if self.optimizer is None:
            return None
        made = self.optimizer(list(self.model.parameters()))
        if not isinstance(made, torch.optim.Optimizer):
            raise BookError(f"`optimizer` must return an optimizer, not {describe(made)}")
        return made

    def template_of(self, tensor: Tensor, is_state: bool = False) -> Tensor:
        if tensor not in self.templates:
            refuse_unusual(tensor)
            with internals.unobserved(), torch.inference_mode(False):
                made = template(tensor, is_state)
            self.templates[tensor] = made.requires_grad_(tensor.requires_grad)
        return self.templates[tensor]

    @contextmanager
    def isolated(self, device: str, convert: Callable[[Tensor], Tensor]) -> Iterator[None]:
        """Inside, the step has other tensors, and nothing that it changes will last."""

        def converted(tensor: Tensor) -> Tensor:
            return convert(tensor) if tensor in self.templates else tensor

        def print_nothing(_: Any, *values: Any, **__: Any) -> None:
            "".join(map(str, values))  # which may read a tensor

        silence = {"builtins.print": print_nothing, "logging.Logger.handle": lambda *_: None}
        with ExitStack() as stack:
            stack.enter_context(settings.own_settings(device, self.switches))
            stack.enter_context(self.snapshot.installed(converted))
            stack.enter_context(files_kept())
            stack.enter_context(patched(silence))  # type: ignore[arg-type]
            for change in self.changes:
                change(self.model)
            yield


def template(tensor: Tensor, is_state: bool) -> Tensor:
    """With values only where a model might branch on them."""
    if not isinstance(tensor, nn.Parameter) and is_small(tensor):
        if not tensor.is_meta:
            return torch.empty_like(tensor, device="cpu").copy_(tensor.detach())
        if not (is_state or tensor.is_floating_point() or tensor.is_complex()):
            return torch.ones_like(tensor, device="cpu")  # a valid token, label and mask
    return torch.empty_like(tensor, device="meta")


def with_extras(made: Tensor, original: Tensor) -> Tensor:
    """Its attributes and hooks, such as one that updates a weight during the backward pass."""
    vars(made).update(vars(original))
    seeing, after = internals.hooks_of(original) if made.requires_grad else ([], [])
    for hook in seeing:
        made.register_hook(hook)
    for hook in after:
        made.register_post_accumulate_grad_hook(hook)
    return made


def refuse_unusual(tensor: Tensor) -> None:
    if nn.parameter.is_lazy(tensor):
        raise BookError("the model has lazy modules: call it once, so that they have shapes")
    if tensor.is_nested:
        raise BookError("nested tensors cannot be traced: pad them")
    if tensor.layout != torch.strided:
        raise BookError("sparse tensors cannot be traced: use dense ones")
    if tensor.is_quantized:
        raise BookError(
            "quantized tensors cannot be traced: explain the model before that step"
        )
    if type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__:
        raise BookError(f"a {type(tensor).__name__} cannot be traced: use plain tensors")


def refuse_unusual_module(module: nn.Module) -> None:
    if isinstance(module, torch.jit.ScriptModule):
        raise BookError("TorchScript cannot be traced: pass the module from before torch.jit")
    if isinstance(module, nn.parallel.DistributedDataParallel):
        raise BookError("for DistributedDataParallel, pass its `.module` and give `devices`")
    if type(module).__module__.startswith("torch.ao.nn.quantized"):
        raise BookError(
            "a model quantized by torch.ao (quantize_dynamic, convert) cannot be traced: "
            "explain it as it was before quantisation"
        )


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
        raise NoGradient("the loss depends on no parameter that requires a gradient")
    return loss


def check_arguments(model: Any, loss: Any, optimizer: Any, autocast: Any) -> None:
    if not isinstance(model, nn.Module):
        raise BookError(f"`model` must be an nn.Module, not {describe(model)}")
    if next(islice(model.modules(), MAX_MODULES, None), None) is not None:
        raise BookError(f"the model has more than {MAX_MODULES:,} modules, which is the limit")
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


def checked_step(model: Any, inputs: Any, loss: Any, optimizer: Any, autocast: Any) -> Step:
    """The step as it is now. Later changes to the reader's objects do not reach it."""
    check_arguments(model, loss, optimizer, autocast)
    if isinstance(inputs, Mapping):
        call = {"args": (), "kwargs": dict(inputs)}
    else:
        call = {"args": inputs if type(inputs) is tuple else (inputs,), "kwargs": {}}
    with settings.LOCK:  # another thread's trace may have its tensors in this model
        snapshot = Snapshot(model)
        given = [t for t in snapshot.walk(call) if not isinstance(t, nn.Parameter)]
        if not (given or isinstance(inputs, Tensor | Mapping | tuple | list)):
            raise BookError(
                f"`inputs` must be a tensor, a tuple or a mapping, not {describe(inputs)}"
            )
        others = snapshot.walk([model, loss, optimizer, internals.global_hooks()])
        state = []
        for name, module in model.named_modules():
            refuse_unusual_module(module)
            state += [(name, t) for t in (*module.parameters(False), *module.buffers(False))]
        step = Step(
            model, call, loss, optimizer, autocast, snapshot, settings.switches(), given, state
        )
        for tensor in given:
            step.template_of(tensor)
        # Autograd must never meet one of these. Any other is replaced at its first use.
        weights = [t for t in others if t.requires_grad or isinstance(t, nn.Parameter)]
        for tensor in [t for _, t in state] + weights:
            step.template_of(tensor, is_state=True)
    return step
