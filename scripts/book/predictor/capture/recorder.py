"""Two modes that stand between a step and the kernels: one redirects calls, one records."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from book.errors import BookError
from book.predictor import trace
from book.predictor.capture import cpu, cuda, internals
from book.predictor.capture.costs import cost_of
from book.predictor.capture.fake import Shapes, is_small, map_tensors, tensors_in
from book.predictor.capture.internals import Op, Shadow, shadow_like
from book.predictor.capture.ledger import Ledger
from book.predictor.capture.step import Step
from book.predictor.hardware.machine import Machine
from book.predictor.trace import LOSS, OPTIMIZER, Operation, Storage

# A real step does not run these, or runs them on the host alone.
BOOKKEEPING = {"detach", "local_scalar_dense", "lift_fresh"}
SEEN_THROUGH = (
    F.multi_head_attention_forward,
    Tensor.backward,  # checkpointing runs the forward pass again in here
    torch.autograd.backward,
    torch.autograd.grad,
)


class Recorder(internals.DispatchMode):
    """Notes each operation with its cost, and each storage with its lifetime."""

    def __init__(self, step: Step, machine: Machine, batch: int | None) -> None:
        super().__init__()
        self.step, self.machine, self.batches = step, machine, (step.batch, batch)
        self.shapes = Shapes()
        self.ledger = Ledger(rounding=512 if machine.is_gpu else 1)
        self.stand_ins = WeakIdKeyDictionary()
        self.operations: list[Operation] = []
        self.phase: str | None = None  # nothing is recorded between phases
        self.modules: list[str] = []  # those whose forward is running, outermost first
        self.makers: dict[int | None, str] = {}  # the module that made each autograd node
        self.last_sum: tuple[Storage, Storage] | None = None

    def stand_in(self, twin: Tensor, role: str = "inputs", module: str = "") -> Tensor:
        """This trace's own copy of a tensor that exists before the step."""
        if twin not in self.stand_ins:
            is_weight = isinstance(twin, nn.Parameter)
            with internals.unobserved():
                made = twin.detach() if is_weight or role != "inputs" else self.resized(twin)
                made = shadow_like(made) if made.is_meta else made.clone()
            made.requires_grad_(twin.requires_grad)
            self.ledger.add(made, "weights" if is_weight else role, module, born=0)
            self.stand_ins[twin] = internals.as_parameter(made) if is_weight else made
        return self.stand_ins[twin]

    def resized(self, tensor: Tensor) -> Tensor:
        """An input or a tensor of labels, flattened or not, for another batch size."""
        old, new = self.batches
        tensor, rows = tensor.detach(), len(tensor) if tensor.dim() else 0
        if (
            not (old and new and rows)
            or rows % old
            or (rows > old and tensor.is_floating_point())
        ):
            return tensor
        blank = tensor.new_empty((rows // old * new, *tensor.shape[1:]), device="meta")
        if tensor.is_meta or not is_small(blank):
            return blank
        return tensor[torch.arange(len(blank), device="cpu") % rows]

    def own(self, tensor: Tensor) -> Tensor:
        """Keeps the step off the reader's tensors, such as the labels that a loss refers to."""
        if isinstance(tensor, Shadow) or self.ledger.find(tensor):
            return tensor
        with internals.unobserved():
            twin = self.step.twin_of(tensor)
        return self.stand_in(twin)

    def __torch_dispatch__(self, op: Op, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, internals.name_of(op)
        if op.namespace == "profiler":
            return op(*args, **kwargs)
        if torch.is_inference_mode_enabled() and (composite := internals.composite_of(op)):
            with self:  # without autograd, nothing has taken it apart yet
                return composite(*args, **kwargs)
        if "sparse" in name:
            raise BookError("sparse tensors cannot be traced: use dense ones")
        with internals.no_function_modes():
            is_read = name == "local_scalar_dense" and not self.shapes.has_values(args[0])
            if is_read and self.current_module() == OPTIMIZER:
                return 1  # such as a norm, which scales an update but changes no shape
            if name == "lift_fresh":  # torch.tensor(...), perhaps on the reader's numpy array
                result = args[0].clone()
            else:
                args, kwargs = map_tensors(self.own, (args, kwargs))
                result = self.shapes.run(op, args, kwargs)
            if name == "mkldnn_rnn_layer" and self.step.loss:
                result = (*result[:3], shadow_like(cpu.lstm_workspace(args[0], args[10])))
            self.record(op, name, args, kwargs, result)
        return result

    def record(self, op: Op, name: str, args: Any, kwargs: Any, result: Any) -> None:
        ledger, module = self.ledger, self.current_module()
        self.settle_last_sum()
        role = "activations" if self.phase == "forward" or self.modules else "temporaries"
        fresh = [t for t in tensors_in(result) if not ledger.find(t)]
        blocks = [ledger.add(tensor, role, module, ledger.now) for tensor in fresh]
        if self.phase is None or name in BOOKKEEPING:
            return
        if name == "add" and self.phase == "backward" and not self.modules:
            first = ledger.find(args[0])
            self.last_sum = (first, blocks[0]) if first else None
        if self.machine.is_gpu:
            scratch = cuda.scratch_bytes(self.machine, name, args)
        else:
            scratch = cpu.scratch_bytes(name, args, result)
        if scratch:
            blocks.append(Storage(scratch, "temporaries", module, ledger.now, ledger.now + 1))
            ledger.blocks.append(blocks[-1])
        cost = cost_of(op, args, kwargs, result)
        sizes = tuple(block.bytes for block in blocks)
        reads = self.described((args, tuple(kwargs.values())))
        writes = self.described(internals.written_by(op, args, kwargs) or result)
        self.operations.append(Operation(name, self.phase, module, cost, reads, writes, sizes))
        ledger.now += 1

    def described(self, tensors: Any) -> tuple[trace.Tensor, ...]:
        return tuple(
            trace.Tensor(
                self.ledger.number_of(t),
                tuple(t.shape),
                t.stride(),
                str(t.dtype).removeprefix("torch."),
                t.itemsize,
            )
            for t in tensors_in(tensors)
        )

    def settle_last_sum(self) -> None:
        """Autograd adds two gradients in place if it can, but not while a mode watches."""
        if self.last_sum:
            (first, total), self.last_sum = self.last_sum, None
            if first.died == total.born + 1 and first.bytes == total.bytes:
                first.died = total.born

    def current_module(self) -> str:
        if self.phase == "update":
            return OPTIMIZER
        if self.phase == "backward" and not self.modules:
            node = internals.running_node()
            return self.makers.get(node) or self.operations[-1].module
        module = self.modules[-1] if self.modules else LOSS
        self.makers.setdefault(internals.newest_node(), module)
        return module


class Redirect(TorchFunctionMode):
    """Above autograd: swaps the reader's tensors for stand-ins, and CPU calls for CUDA's."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self.recorder = recorder

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        args, kwargs = map_tensors(self.recorder.own, (args, kwargs or {}))
        if function in SEEN_THROUGH:
            with self:
                return internals.seen_through(function)(*args, **kwargs)
        if function is Tensor.tolist and not self.recorder.shapes.has_values(args[0]):
            raise internals.NeedsValues
        if self.recorder.machine.is_gpu:
            return cuda.call(self.recorder.machine, function, args, kwargs)
        return function(*args, **kwargs)
