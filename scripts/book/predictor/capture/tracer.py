"""Run a step on shadows, and keep what a machine would have had to do."""

import sysconfig
import traceback
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.optim import Optimizer

from book.errors import BookError
from book.predictor.capture import cuda, fast_path
from book.predictor.capture.fake import tensors_in
from book.predictor.capture.internals import NeedsValues, tree_leaves
from book.predictor.capture.recorder import Recorder, Redirect
from book.predictor.capture.step import Step, own_settings
from book.predictor.hardware.machine import Machine
from book.predictor.trace import MODEL, OPTIMIZER, Trace


def trace(
    step: Step, machine: Machine, batch: int | None = None, accumulating: bool = False
) -> Trace:
    """`step` is a snapshot. If `accumulating`, earlier micro-batches left gradients."""
    recorder = Recorder(step, machine, batch)
    with own_settings("cpu"), torch.compiler.set_stance("force_eager"):
        for name, module in step.model.named_modules():
            for tensor in (*module.parameters(False), *module.buffers(False)):
                recorder.stand_in(tensor, "weights", name or MODEL)
        copy = step.copied(lambda t: recorder.stand_in(t, "weights", MODEL), recorder.stand_in)
        if not (machine.is_gpu or step.loss or step.autocast):
            fast_path.imitate_on_cpu(copy.model)
        follow_modules(copy.model, recorder)
        try:
            with Redirect(recorder), recorder:
                run_phases(copy, recorder, accumulating)
        except BookError:
            raise
        except Exception as error:
            raise BookError(failure(error, copy.model, recorder)) from None
    recorder.ledger.alive.clear()  # what is alive now outlives the step
    classes = {name: type(module).__name__ for name, module in step.model.named_modules()}
    return Trace(recorder.operations, recorder.ledger.blocks, classes)


def run_phases(step: Step, recorder: Recorder, accumulating: bool) -> Optimizer | None:
    def mark(tensors: Any, role: str, module: str | None = None) -> None:
        for block in filter(None, map(recorder.ledger.find, tensors_in(tensors))):
            block.role, block.module = role, module or block.module
            block.born = 0 if role == "optimizer" else block.born

    recorder.modules.append(OPTIMIZER)
    optimizer = step.new_optimizer()
    recorder.modules.pop()
    if optimizer and recorder.machine.is_gpu:
        cuda.prefer_foreach(optimizer)
    for parameter in step.model.parameters():
        if accumulating and parameter.requires_grad:
            parameter.grad = torch.zeros_like(parameter)

    recorder.phase = "forward"
    loss = step.forward("cpu")
    if step.loss is None:
        return None
    recorder.phase = "backward"
    loss.backward()
    for name, parameter in step.model.named_parameters():
        mark(parameter.grad, "gradients", name.rpartition(".")[0] or MODEL)
    if optimizer:
        recorder.phase = None
        recorder.modules.append(OPTIMIZER)
        optimizer.step()  # a first update makes the state, which a later step finds ready
        recorder.modules.pop()
        mark(tree_leaves(list(optimizer.state.values())), "optimizer")
        recorder.phase = "update"
        optimizer.step()
        optimizer.zero_grad()
    return optimizer


def follow_modules(model: nn.Module, recorder: Recorder) -> None:
    """Hooks on the copy keep `recorder.modules` up to date."""
    running = recorder.modules

    def leave(*_: Any) -> None:
        running.pop()

    for name, module in model.named_modules():
        if not isinstance(module, torch.jit.ScriptModule):
            module.register_forward_pre_hook(
                lambda *_, name=name: running.append(name or MODEL), prepend=True
            )
            module.register_forward_hook(leave, always_call=True)


def failure(error: Exception, model: nn.Module, recorder: Recorder) -> str:
    """One message: which module, which line of the reader's, and what went wrong."""
    names = {id(module): name for name, module in model.named_modules()}
    ours = tuple(str(Path(file).parent) for file in (torch.__file__, Path(__file__).parent))
    places = {"forward": "the loss", "backward": "the backward pass"}
    place = places.get(recorder.phase or "", "the optimizer")
    line = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        module, file = frame.f_locals.get("self"), frame.f_code.co_filename
        if id(module) in names:
            name = f"module '{names[id(module)]}'" if names[id(module)] else "the model"
            place = f"{name} ({type(module).__name__})"
        if not file.startswith(ours) and str(Path(file).parent) != sysconfig.get_path("stdlib"):
            source = traceback.FrameSummary(file, number, "").line
            line = f"\n  {file}, line {number}: {source}"
    if isinstance(error, NeedsValues):
        return (
            f"{place} needs the values in a tensor, and a trace has only its shape:{line}\n"
            "Use torch.where or a mask in place of a branch or a selection, "
            "or fix the choice while you call explain."
        )
    return f"{place} failed: {error or type(error).__name__}{line}"
