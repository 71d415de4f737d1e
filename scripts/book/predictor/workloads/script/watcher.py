"""Follow a running script from update to update, until it repeats itself."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

import torch
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.optimizer import register_optimizer_step_post_hook

from book.errors import BookError
from book.predictor.capture import internals
from book.predictor.capture.assumptions import about_optimizers, about_trace, described
from book.predictor.capture.draws import MOST_DRAWS, Draws, weight_of
from book.predictor.capture.frames import Site, caller, readers_line, running_sites
from book.predictor.capture.guesses import PROBES, Guesses, first_difference, needs_values
from book.predictor.capture.ledger import Entry
from book.predictor.capture.patching import patched
from book.predictor.capture.recorder import Recorder
from book.predictor.hardware.machine import Machine
from book.predictor.trace import OPTIMIZER, Cost, Trace
from book.predictor.workloads.script import updates
from book.predictor.workloads.script.branches import only_chooses_work
from book.predictor.workloads.script.models import Models
from book.predictor.workloads.script.updates import Stretch

ROUNDS, SECONDS = 8, 20  # for which we look on, if no two rounds in a row are the same
STEPS = 24  # after which an optimizer that has not taken one is thought to be idle
LARGE = 2**20  # bytes, from which we note the line that makes a tensor


class Watcher(Recorder):
    def __init__(
        self, machine: Machine, guesses: Guesses, after_update: Callable[[], None]
    ) -> None:
        super().__init__(machine, guesses)
        self.after_update, self.models = after_update, Models()
        self.phase, self.has_data = "forward", True
        self.stretches, self.stretch = list[Stretch](), Stretch(0)
        self.optimizers: WeakValueDictionary[int, Optimizer] = WeakValueDictionary()
        self.leaves: WeakSet[torch.UntypedStorage] = WeakSet()  # that a gradient has reached
        self.model_ended = 0  # when a module or a backward pass last ran
        self.backward_ended = 0
        self.weights_changed = 0  # and when one of those leaves was last written
        self.has_gradients = False  # since the last update
        self.awaits_backward = False  # a model has run in training, and its loss is being made
        self.first_update = 0.0
        self.unprobed: tuple[Trace, int] | None = None
        self.backward_sites: set[Site] = set()  # every line that led to a backward pass
        self.allocations: dict[int, Site] = {}  # by the moment
        # The size of each batch that is not in use yet, since a loader may read ahead.
        self.fetched: WeakKeyDictionary[torch.UntypedStorage, list[int]] = WeakKeyDictionary()

    def allocate(self, tensor: Tensor, module: str, on_host: bool) -> Entry:
        entry = super().allocate(tensor, module, on_host)
        if entry.storage.bytes >= LARGE:
            self.allocations[self.ledger.now] = readers_line()
        return entry

    def append(self, name: str, cost: Cost, reads: Any, writes: Any, made: Any) -> None:
        if self.phase is None:
            return
        if self.stretches:
            super().append(name, cost, reads, writes, made)
        else:  # all before the first update is set-up, however long
            self.ledger.now += 1
        for tensor in reads if self.fetched else ():
            if size := self.fetched.pop(tensor.untyped_storage(), None):
                self.stretch.batches.append(size.pop())
        if self.modules or self.phase == "backward":
            self.model_ended = self.ledger.now
        elif name.endswith("_") and cost.kind != "view":
            if changed := [t for t in writes if t.untyped_storage() in self.leaves]:
                self.ledger.mark(changed, "weights")
                self.weights_changed = self.ledger.now
        elif name == "to_device" and self.stretches:
            self.ledger.mark(writes, "inputs")

    def guess(self, tensor: Tensor) -> Any:
        """Outside a model another value might end the training, so few are tried."""
        is_turned = bool(self.unprobed and self.modules)
        if self.awaits_backward and self.stretches and not self.modules:
            site = caller()
            if not tensor.is_floating_point() and only_chooses_work(site, self.backward_sites):
                is_turned = self.draws.instead_of(1.0) < 0.5  # so that both ways are tried
                if self.draws.counts[site] > MOST_DRAWS and site in (self.draws.low or ()):
                    raise BookError(needs_values("a loop's length", site))
        self.guesses.probe = PROBES[0] if is_turned else None
        count = len(self.guesses.reads)
        value = super().guess(tensor)
        if not self.modules:
            self.guesses.reads[count] = self.guesses.reads[count]._replace(is_doubted=False)
        return value

    def instead_of(self, drawn: float, *ends: float) -> float:
        """Only in a model that is training: a draw elsewhere may split or shuffle the data."""
        is_chosen = self.stretches and self.phase and self.modules
        return super().instead_of(drawn, *ends) if is_chosen else drawn

    def begin_again(self, draws: Draws) -> None:
        """To find the steady update with those draws."""
        self.draws, self.unprobed, self.first_update = draws, None, time.monotonic()
        del self.stretches[:-1]

    @contextmanager
    def watching(self) -> Iterator[None]:
        def new_optimizer(call: Any, optimizer: Optimizer, *args: Any, **kwargs: Any) -> None:
            if isinstance(optimizer, torch.optim.LBFGS):
                raise BookError(
                    "LBFGS cannot be traced: its number of passes depends on values"
                )
            call(optimizer, *args, **kwargs)
            self.optimizers[id(optimizer)] = optimizer

        patches: Any = {
            "torch.optim.Optimizer.__init__": new_optimizer,
            internals.RUN_BACKWARD: self.run_backward,
            internals.NEXT_BATCH: self.next_batch,
            internals.MODULE_CALL: self.call_module,
        }
        with patched(patches), register_optimizer_step_post_hook(self.after_step):
            yield

    def call_module(self, call: Any, module: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not self.stretch.inputs and self.phase:
            self.stretch.inputs = described(tensors_of((args, kwargs)))
        if self.phase == "forward" and not self.modules:
            self.awaits_backward |= module.training and torch.is_grad_enabled()
        return call(module, *args, **kwargs)

    def next_batch(self, call: Any, loader: Any) -> Any:
        """Workers prepare the data beside the step, so it is not part of the trace."""
        phase, self.phase = self.phase, None
        try:
            batch = call(loader)
        finally:
            self.phase = phase
        with internals.no_function_modes():
            tensors = [tensor for tensor in tensors_of(batch) if tensor.dim()]
            size = [len(tensor) for tensor in tensors[:1]]  # the first to be used takes it
            self.fetched.update({tensor.untyped_storage(): size for tensor in tensors})
        return batch

    def run_backward(self, call: Any, outputs: Any, *args: Any, **kwargs: Any) -> Any:
        if self.phase == "backward":  # inside a checkpoint
            return call(outputs, *args, **kwargs)
        with internals.no_function_modes():
            if self.has_gradients and self.weights_changed and not self.optimizers:
                self.end_stretch(0, self.weights_changed)
            leaves = internals.leaves_under(outputs)
            self.leaves.update(leaf.untyped_storage() for leaf in leaves)
        self.stretch.passes += 1
        self.backward_sites.update(running_sites())
        self.phase, self.has_gradients, self.awaits_backward = "backward", True, False
        try:
            return call(outputs, *args, **kwargs)
        finally:
            self.phase = "forward"
            self.settle_last_sum()
            self.backward_ended = self.ledger.now
            with internals.no_function_modes():
                self.mark_models(leaves)

    def mark_models(self, leaves: list[Tensor]) -> None:
        mark = self.ledger.mark
        mark([leaf.grad for leaf in leaves if leaf.grad is not None], "gradients")
        for root in self.models.roots:
            for module in root.modules():
                name, weights = self.models.name_of(module), list(module.parameters(False))
                mark([*weights, *module.buffers(False)], "weights", name)
                mark([p.grad for p in weights if p.grad is not None], "gradients", name)

    def after_step(self, optimizer: Optimizer, *_: Any) -> None:
        with internals.no_function_modes():
            self.ledger.mark(tensors_of(list(optimizer.state.values())), "optimizer", OPTIMIZER)
            self.optimizers[id(optimizer)] = optimizer
            self.end_stretch(id(optimizer), self.ledger.now)

    def end_stretch(self, optimizer: int, end: int) -> None:
        """All since the backward pass belongs to the update: unscaling and clipping too."""
        stretch = self.stretch
        begins = self.model_ended if optimizer else self.backward_ended
        for number, op in enumerate(self.operations[: end - stretch.start], stretch.start):
            if number >= begins:
                op = replace(op, phase="update", module=OPTIMIZER)
                for storage in (self.ledger.storages[t.storage] for t in op.writes):
                    if storage.role == "activations" and storage.born == number:
                        storage.role, storage.module = "temporaries", OPTIMIZER
            stretch.operations.append(op)
        del self.operations[: end - stretch.start]
        stretch.optimizer, self.first_update = optimizer, self.first_update or time.monotonic()
        if not self.stretches:
            self.guesses.reads.clear()  # those of the set-up
        self.stretches.append(stretch)
        self.stretch = Stretch(end if len(self.stretches) > 1 else self.ledger.now)
        self.has_gradients, self.weights_changed = False, 0
        self.after_update()

    def steady_update(self, is_last_chance: bool = False) -> Trace | None:
        stretches = self.stretches
        is_last_chance |= len(stretches) >= 4 * STEPS
        busy = {stretch.optimizer for stretch in stretches[len(stretches) // 2 :]}
        is_late = is_last_chance or len(stretches) >= STEPS
        rounds = updates.rounds_in(stretches, busy if is_late else list(self.optimizers))
        if self.unprobed:
            return self.probed(rounds, is_last_chance)
        if not rounds:
            return None
        is_same = len(rounds) > 1 and updates.work_in(rounds[-1]) == updates.work_in(rounds[-2])
        has_whole = max(map(updates.passes_in, rounds)) >= stretches[0].passes
        is_time = is_last_chance or time.monotonic() > self.first_update + SECONDS
        if not (is_same or len(rounds) >= ROUNDS or has_whole and is_time):
            return None
        trace = self.heaviest(rounds[-1:] if is_same else updates.usual(rounds))
        if is_same:
            trace = replace(
                trace, kept_bytes=updates.growth_in(rounds[-1], self.ledger.storages)
            )
        if is_last_chance or not any(read.is_doubted for read in self.guesses.reads):
            return trace
        self.unprobed = trace, len(stretches) + len(rounds[-1])
        return None

    def probed(self, rounds: list[updates.Round], is_last_chance: bool) -> Trace | None:
        """One more round, with other values for those that the model read. If it ends in an
        error, they were read for a check."""
        trace, end = self.unprobed or (None, 0)
        if trace and rounds and len(self.stretches) == end and "varies" not in trace.assumed:
            latest = updates.operations_in(rounds[-1])
            if first_difference(trace.operations, latest) is not None:
                doubted = [read for read in self.guesses.reads if read.is_doubted]
                raise BookError(needs_values("the model", doubted[-1].site))
        return trace if is_last_chance or len(self.stretches) >= end else None

    def heaviest(self, rounds: list[updates.Round]) -> Trace:
        traces = [(updates.trace_of(each, self.ledger.storages), each) for each in rounds]
        trace, chosen = max(traces, key=lambda pair: weight_of(pair[0]))
        kinds = {op.cost.kind for op in trace.operations if op.phase == "backward"}
        if self.machine.is_gpu and kinds <= {"host", "view"}:
            raise BookError(
                "the script trains on the CPU even where there is a GPU: "
                'move its model and its batches with `.to("cuda")`'
            )
        # A script that has ended may have let go of them.
        optimizers = [o for s in chosen if (o := self.optimizers.get(s.optimizer))]
        batches = [size for stretch in chosen for size in stretch.batches]
        inputs = next((stretch.inputs for stretch in chosen if stretch.inputs), [])
        assumed = about_trace(self.models.with_weights(), inputs, self, trace.operations)
        if optimizers:
            assumed |= about_optimizers(list(dict.fromkeys(optimizers)), trace.operations)
        weights = [p for o in optimizers for group in o.param_groups for p in group["params"]]
        if frozen := sum(p.numel() for p in weights if not p.requires_grad):  # perhaps for now
            assumed["frozen"] = f"{frozen / sum(p.numel() for p in weights):.1%}"
        notes = {
            "examples": sum(batches),
            "accumulation": len(batches) * (len(batches) > len(chosen)),
            "varies": len(rounds) * (len({each.peak_bytes for each, _ in traces}) > 1),
        }
        assumed |= {name: str(value) for name, value in notes.items() if value}
        trace = replace(self.with_outside_peak(trace), modules=self.models.classes)
        return replace(trace, assumed=assumed, cuda_graphs=self.cuda_graphs)

    def with_outside_peak(self, trace: Trace) -> Trace:
        """Loading a model, or a pass over a whole buffer, may need more than any update."""
        peak, moment = updates.highest(self.ledger.storages)
        lines = [site for at, site in self.allocations.items() if at <= moment]
        if not lines or peak < 1.05 * trace.peak_bytes:
            return trace
        return replace(trace, outside_bytes=peak, outside_line=str(lines[-1]))

    def progress(self) -> str:
        if self.stretches:
            return "after one whole update, and only a later one is steady: give it more"
        advice = "`book explain` follows a training loop; for inference, use FILE.py:FUNCTION"
        return f"without updating any weights. {advice}"


def tensors_of(value: Any) -> list[Tensor]:
    """Also inside a mapping that is no `dict`, such as a tokenizer's result."""
    if isinstance(value, Mapping | list | tuple):
        items = value.values() if isinstance(value, Mapping) else value
        return [tensor for item in items for tensor in tensors_of(item)]
    return [value] if isinstance(value, Tensor) else []
