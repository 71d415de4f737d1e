"""Run a step on fake tensors, and keep what a machine would have had to do."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.utils.weak import WeakIdKeyDictionary

from book.errors import BookError
from book.predictor.capture import internals
from book.predictor.capture.assumptions import about_optimizers, about_trace, described
from book.predictor.capture.batching import Batch
from book.predictor.capture.draws import Draws, heaviest
from book.predictor.capture.failure import failure
from book.predictor.capture.fake import MOST_COMPUTED, tensors_in
from book.predictor.capture.guesses import Guesses, with_guesses
from book.predictor.capture.recorder import Recorder, TooLong
from book.predictor.capture.session import recording
from book.predictor.capture.step import Step, with_extras
from book.predictor.hardware.machine import Machine
from book.predictor.trace import MODEL, OPTIMIZER, PRODUCTS, Storage, Trace

PLACES = {"forward": "the loss", "backward": "the backward pass"}


class StandIns:
    """This trace's own copy of each tensor that exists before the step."""

    def __init__(
        self, step: Step, recorder: Recorder, resize: tuple[Batch, int] | None
    ) -> None:
        self.step, self.recorder, self.resize = step, recorder, resize
        self.made = WeakIdKeyDictionary()
        self.modules = {id(tensor): name or MODEL for name, tensor in reversed(step.state)}
        self.inputs = set(map(id, step.inputs))
        self.storages: dict[int, Storage] = {}

    def __call__(self, tensor: Tensor) -> Tensor:
        if tensor not in self.made:
            with internals.unobserved(), torch.inference_mode(False):
                self.made[tensor] = self.new(tensor)
        return self.made[tensor]

    def new(self, tensor: Tensor) -> Tensor:
        step, recorder = self.step, self.recorder
        made, module = step.template_of(tensor).detach(), self.modules.get(id(tensor))
        is_weight, is_input = isinstance(tensor, nn.Parameter), id(tensor) in self.inputs
        if recorder.phase == "forward" and not (recorder.modules or is_weight or is_input):
            step.labels.add(id(tensor))
        is_label = id(tensor) in step.labels
        if is_weight and module and step.parameter_dtype and made.is_floating_point():
            made = made.to(step.parameter_dtype)
        if self.resize and (is_input or is_label):
            made = self.resize[0].resized(made, self.resize[1], is_label)
        made = internals.fake_like(made) if made.is_meta else made.clone()
        if tensor.is_meta and recorder.shapes.has_values(made):
            recorder.shapes.made_up[made.untyped_storage()] = {"ones"}
        made.requires_grad_(step.template_of(tensor).requires_grad)
        # Such as an optimizer's count of its steps.
        is_counter = not (module or is_input or is_weight or tensor.dim()) and tensor.is_cpu
        role = "weights" if module or is_weight else "inputs"
        on_host = is_counter and recorder.machine.is_gpu
        entry = recorder.ledger.add(made, role, module or MODEL * is_weight, 0, on_host)
        entry.storage.is_buffer = bool(module) and not is_weight
        self.storages[id(tensor)] = entry.storage
        if module or is_input:  # any other takes memory only if the step uses it
            entry.charge()
        return with_extras(internals.as_parameter(made) if is_weight else made, tensor)


def trace(
    step: Step,
    machine: Machine,
    resize: tuple[Batch, int] | None = None,
    accumulating: bool = False,
) -> Trace:
    """If `accumulating`, earlier micro-batches have left their gradients."""
    once = partial(trace_once, step, machine, resize, accumulating)
    return heaviest(lambda draws: with_guesses(partial(once, draws), step.known), step.known)


def trace_once(
    step: Step,
    machine: Machine,
    resize: tuple[Batch, int] | None,
    accumulating: bool,
    draws: Draws,
    guesses: Guesses,
) -> Trace:
    recorder = Recorder(machine, guesses)
    recorder.draws = draws
    draws.counts.clear()  # those of an earlier guess
    recorder.adopt = stand_ins = StandIns(step, recorder, resize)
    recorder.shapes.seen = step.known.setdefault("shapes", {})
    recorder.shapes.bytes_left = MOST_COMPUTED
    recorder.is_training = step.loss is not None
    with step.isolated("cpu", stand_ins):
        modules = dict(step.model.named_modules())
        names = {id(module): name for name, module in modules.items()}
        labels = {key: name or MODEL for key, name in names.items()}
        try:
            with recording(recorder, lambda m: labels.get(id(m))):
                assumed = run_phases(step, recorder, accumulating)
        except BookError:
            raise
        except (Exception, TooLong) as error:
            place = PLACES.get(recorder.phase or "", "the optimizer")
            products = sum(op.cost.kind in PRODUCTS for op in recorder.operations)
            raise failure(error, place, names, products) from None
        finally:
            recorder.ledger.alive.clear()  # what is alive now outlives the step
        inputs = described([stand_ins(tensor) for tensor in step.inputs])
        assumed = about_trace([step.model], inputs, recorder, recorder.operations) | assumed
    step.used.update(key for key, storage in stand_ins.storages.items() if storage.bytes)
    classes = {name: type(module).__name__ for name, module in modules.items()}
    storages = recorder.ledger.storages
    return Trace(
        recorder.operations, storages, classes, assumed, cuda_graphs=recorder.cuda_graphs
    )


def run_phases(step: Step, recorder: Recorder, accumulating: bool) -> dict[str, str]:
    def mark(tensors: object, role: str, module: str | None) -> None:
        with internals.no_function_modes():
            recorder.ledger.mark(list(map(recorder.own, tensors_in(tensors))), role, module)

    def mark_gradients() -> None:
        for parameter, module in owners.items():
            mark(parameter.grad, "gradients", module)

    named = step.model.named_parameters()
    owners: dict[Tensor, str] = {
        parameter: name.rpartition(".")[0] or MODEL for name, parameter in named
    }
    recorder.modules.append(OPTIMIZER)
    optimizer = step.new_optimizer()
    recorder.modules.pop()
    for parameter in owners:
        if accumulating and parameter.requires_grad:
            parameter.grad = torch.zeros_like(parameter)

    recorder.begin("forward")
    loss = step.forward(recorder.machine.device)
    if step.loss is None or step.ends_at_loss:
        return {}
    recorder.begin("backward")
    loss.backward()
    mark_gradients()
    if not optimizer:
        return {"optimizer": "none"}
    recorder.begin(None)
    recorder.modules.append(OPTIMIZER)
    optimizer.step()  # a first update makes the state, which a later step finds ready
    recorder.modules.pop()
    for weight, state in optimizer.state.items():
        mark(internals.tree_leaves(state), "optimizer", owners.get(weight))
    for storage in recorder.ledger.storages:
        storage.born *= storage.role != "optimizer"
    recorder.begin("update")
    optimizer.step()
    optimizer.zero_grad()
    return about_optimizers([optimizer], recorder.operations)
