"""Below autograd: note each operation with its cost, and each storage with its lifetime."""

from collections.abc import Callable
from contextvars import ContextVar
from math import inf
from types import CodeType
from typing import Any

import torch
from torch import Tensor

from book.errors import BookError
from book.predictor import trace
from book.predictor.capture import cpu, frames, internals
from book.predictor.capture.costs import VIEW, allows_tf32, cost_of
from book.predictor.capture.cuda import habits
from book.predictor.capture.draws import ONE_NUMBER, Draws
from book.predictor.capture.fake import Shapes, map_tensors, tensors_in
from book.predictor.capture.guesses import Guesses, belief_after
from book.predictor.capture.internals import FakeTensor, Op, Schema, fake_like
from book.predictor.capture.ledger import Entry, Ledger
from book.predictor.capture.masks import Masks
from book.predictor.hardware.machine import Machine
from book.predictor.trace import LOSS, OPTIMIZER, PRODUCTS, Cost, Operation, Storage

MAX_OPERATIONS = 250_000  # a training step of a 405B Llama has 30,000
# So that a step without end is refused in seconds. A later phase may have as many, or, if that
# is more, a multiple of the forward pass. Working out new shapes takes as long as a few calls.
MAX_FORWARD, MULTIPLE, NEW_SHAPES = 60_000, 6, 6
# A real step does not run these.
BOOKKEEPING = {"detach", "lift_fresh", "is_all_true"}
DTYPES = {
    d: str(d).removeprefix("torch.") for d in vars(torch).values() if type(d) is torch.dtype
}
TYPES = {dtype: (name, dtype.itemsize) for dtype, name in DTYPES.items()}
ACTIVE: ContextVar["Recorder"] = ContextVar("recorder")


class TooLong(BaseException):
    """Not an `Exception`, which the code that is being traced might swallow."""


def is_operand(tensor: Tensor, cost: Cost) -> bool:
    return cost.kind != "fill" and tensor.is_floating_point() and tensor.dim() > 0


class Recorder(internals.DispatchMode):
    def __init__(self, machine: Machine, guesses: Guesses) -> None:
        super().__init__()
        self.machine, self.guesses, self.shapes = machine, guesses, Shapes()
        self.masks = Masks(self.shapes, guesses)
        self.ledger = Ledger(rounding=512 if machine.is_gpu else 1)
        self.adopt: Callable[[Tensor], Tensor] = self.as_data  # for a tensor from before
        self.draws = Draws(None)
        self.operations: list[Operation] = []
        self.phase: str | None = None  # nothing is recorded between phases
        self.on_host: bool | None = None  # where the running call puts its results, if known
        self.modules: list[str] = []  # those whose forward is running, outermost first
        self.makers: dict[int | None, tuple[str, bool]] = {}  # of each autograd node
        self.compiled_code: CodeType | None = None  # of the wrapper that `torch.compile` makes
        self.cuda_graphs = False
        self.recomputes = False  # a forward pass ran again during the backward pass
        self.normalizes_batch = False
        self.is_training = True
        self.calls = 0  # to the dispatcher
        self.limit = inf  # of the effort that this phase may take
        self.began = 0  # the effort before it
        self.has_data = False  # a script's data set is prepared for real
        self.costs: dict[Any, Cost] = {}
        self.last_sum: tuple[Storage, Storage] | None = None

    def effort(self) -> int:
        return self.calls + NEW_SHAPES * len(self.shapes.seen)

    def begin(self, phase: str | None) -> None:
        if phase in ("forward", "backward"):  # the update keeps the backward pass's limit
            self.limit = max(MAX_FORWARD, MULTIPLE * self.calls * (phase == "backward"))
        self.phase, self.began = phase, self.effort()

    def own(self, tensor: Tensor) -> Tensor:
        """The trace's tensor for one that the step names."""
        if type(tensor) is FakeTensor or internals.is_transformed(tensor):
            return tensor
        if tensor.layout != torch.strided:
            raise BookError("sparse tensors cannot be traced: use dense ones")
        return tensor if self.ledger.find(tensor) else self.adopt(tensor)

    def with_own(self, args: Any, kwargs: Any) -> tuple[Any, Any, list[Tensor]]:
        """A call's arguments with the trace's tensors, and a list of those."""
        tensors = tensors_in((*args, *kwargs.values()) if kwargs else args)
        for tensor in tensors:
            if type(tensor) is not FakeTensor and self.own(tensor) is not tensor:
                args, kwargs = map_tensors(self.own, (args, kwargs))
                return args, kwargs, list(map(self.own, tensors))
        return args, kwargs, tensors

    def as_data(self, tensor: Tensor) -> Tensor:
        self.allocate(tensor, "", on_host=self.machine.is_gpu)
        return tensor

    def __torch_dispatch__(self, op: Op, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, schema = kwargs or {}, internals.schema_of(op)
        name, self.calls = schema.name, self.calls + 1
        if self.effort() - self.began > self.limit:
            raise TooLong(self.limit)
        if schema.namespace == "profiler":
            return op(*args, **kwargs)
        if name == "detach" and type(args[0]) is FakeTensor:  # autograd's commonest call
            with internals.no_function_modes():
                self.current_module()  # which notes who made the newest node
                return internals.detached(args[0])
        is_whole = torch.is_inference_mode_enabled() and name not in habits.ONE_KERNEL
        if is_whole and (composite := internals.composite_of(op)):
            with self, internals.intercepting():  # nothing has taken it apart yet
                return composite(*args, **kwargs)
        if "sparse" in name:
            raise BookError("sparse tensors cannot be traced: use dense ones")
        if "c10d" in schema.namespace:
            raise BookError(
                "torch.distributed cannot be traced: explain the step of one process, "
                "and give `devices` and `sharding`"
            )
        with internals.no_function_modes():
            if name == "lift_fresh":  # torch.tensor(...), perhaps on the reader's numpy array
                result = args[0].clone()
                self.allocate(result, self.current_module()[0], self.machine.is_gpu)
                return result
            args, kwargs, inputs = self.with_own(args, kwargs)
            if schema.gives_a_value:
                return self.value_of(op, args, kwargs)
            on_host = self.machine.is_gpu and self.runs_on_host(inputs)
            is_data = self.has_data and on_host and bool(inputs)
            chosen = args
            if name == "index":
                source, given = args
                chosen = (
                    source,
                    self.masks.indices(source, given, bool(self.modules), self.ledger.now),
                )
            result = self.shapes.run(schema, chosen, kwargs, inputs, is_data)
            is_one_draw = name == "rand" and result.shape in ONE_NUMBER
            if is_one_draw and self.shapes.has_values(result):
                result.fill_(self.instead_of(result.item()))
            if name == "mkldnn_rnn_layer" and self.is_training:
                result = (*result[:3], fake_like(cpu.lstm_workspace(args[0], args[10])))
            self.record(schema, args, kwargs, inputs, result, on_host)
        return result

    def instead_of(self, drawn: float, *ends: float) -> float:
        return self.draws.instead_of(drawn, *ends)

    def runs_on_host(self, inputs: list[Tensor]) -> bool:
        if self.on_host is not None:
            return self.on_host
        if not inputs:
            return not internals.in_backward()
        return all(self.ledger.of(tensor).on_host for tensor in inputs)

    def value_of(self, op: Op, args: Any, kwargs: Any) -> Any:
        """As for `.item()` and `torch.equal`."""
        inputs, name = tensors_in(args), internals.name_of(op)
        self.wait_for(inputs[0], "item")
        if not (unknown := [t for t in inputs if not self.shapes.has_values(t)]):
            self.shapes.look_at(inputs)
            return op(*args, **kwargs)
        if name == "local_scalar_dense":
            return self.guess(inputs[0])
        belief = belief_after(name, list(map(self.shapes.belief_in, unknown)))
        return self.guesses.value(torch.bool, belief, self.ledger.now)

    def guess(self, tensor: Tensor) -> Any:
        return self.guesses.value(tensor.dtype, self.shapes.belief_in(tensor), self.ledger.now)

    def wait_for(self, tensor: Tensor, name: str, size: int | None = None) -> None:
        """The host reads a tensor, and so must wait until the device has computed it."""
        if self.machine.is_gpu and not self.ledger.of(tensor).on_host:
            moved = tensor.itemsize if size is None else size
            cost = Cost("transfer", 0, moved, DTYPES[tensor.dtype], waits=True)
            self.append(name, cost, [tensor], [], [])

    def allocate(self, tensor: Tensor, module: str, on_host: bool) -> Entry:
        role = "activations" if self.phase == "forward" or self.modules else "temporaries"
        entry = self.ledger.add(tensor, role, module, self.ledger.now, on_host)
        if not on_host:
            entry.charge()
        return entry

    def record(
        self, schema: Schema, args: Any, kwargs: Any, inputs: Any, result: Any, on_host: bool
    ) -> None:
        ledger, op, name, module = self.ledger, schema.op, schema.name, self.current_module()[0]
        results = [result] if type(result) is FakeTensor else tensors_in(result)
        self.settle_last_sum()
        fresh = [t for t in results if not ledger.find(t)]
        if name == "pack_padded_sequence":  # its sizes stay on the host
            self.allocate(fresh.pop(), module, self.machine.is_gpu)
        made = [self.allocate(tensor, module, on_host).storage for tensor in fresh]
        if name in BOOKKEEPING:
            return
        written = tensors_in(schema.written(args, kwargs)) if schema.written_places else results
        ends = (
            inputs[1::-1] if name == "copy_" else inputs + written if name == "to_copy" else []
        )
        cost = VIEW if schema.is_view else self.cost_of(op, args, kwargs, inputs, result)
        if len(ends) == 2 and ledger.of(ends[0]).on_host != ledger.of(ends[1]).on_host:
            name, cost = self.transfer(op, args, kwargs, *ends)
        elif on_host and cost.kind != "view":
            cost = Cost("host", cost.flops, cost.bytes, cost.dtype, calls=cost.calls)
        elif cost.kind != "view":
            for tensor in inputs:
                # A model that was written for the CPU may leave out `device=`.
                entry = ledger.of(tensor)
                if not entry.on_host or is_operand(tensor, cost):
                    entry.charge()
            if self.machine.is_gpu:
                cost = habits.adjusted(cost, schema, args, self.machine)
                scratch = habits.scratch_bytes(self.machine, name, args)
            else:
                scratch = cpu.scratch_bytes(name, args, result)
            if scratch and self.phase:
                made.append(Storage(scratch, "temporaries", module, ledger.now, ledger.now + 1))
                ledger.storages.append(made[-1])
        if name == "native_batch_norm":  # instance norm calls it with a batch of one
            self.normalizes_batch |= args[5] and len(args[0]) > 1
        if name == "add" and self.phase == "backward" and not self.modules:
            self.last_sum = ledger.of(args[0]).storage, made[0]
        self.append(name, cost, inputs, written, made)

    def cost_of(
        self, op: Op, args: Any, kwargs: Any, inputs: list[Tensor], result: Any
    ) -> Cost:
        """Layers repeat. But a product's cost in float32 also depends on a switch."""
        key = self.shapes.last_call and (self.shapes.last_call, len(set(map(id, inputs))))
        cost = self.costs.get(key)
        has_switch = cost and cost.kind in PRODUCTS and cost.dtype == "float32"
        if not cost or has_switch and cost.allows_tf32 != allows_tf32(cost.kind):
            cost = cost_of(op, args, kwargs, result)
            if key:
                self.costs[key] = cost
        return cost

    def transfer(
        self, op: Op, args: Any, kwargs: Any, source: Tensor, target: Tensor
    ) -> tuple[str, Cost]:
        """Only from or to pinned memory, and when asked, does a copy let the host go on."""
        ends = self.ledger.of(source), self.ledger.of(target)
        is_asked = internals.by_name(op, args, kwargs)["non_blocking"]
        pins_its_result = ends[1].on_host and internals.name_of(op) == "to_copy"
        waits = not (is_asked and (pins_its_result or any(end.is_pinned for end in ends)))
        cost = Cost("transfer", 0, target.nbytes, DTYPES[target.dtype], waits=waits)
        return "to_host" if ends[1].on_host else "to_device", cost

    def append(
        self, name: str, cost: Cost, reads: Any, writes: Any, made: list[Storage]
    ) -> None:
        if self.phase is None:
            return
        if len(self.operations) >= min(self.guesses.limit or MAX_OPERATIONS, MAX_OPERATIONS):
            raise TooLong(MAX_OPERATIONS)
        module, compiled = self.current_module()
        line = str(frames.caller()) if cost.waits or cost.kind == "transfer" else ""
        tensors = self.described(reads), self.described(writes)
        sizes = tuple([storage.bytes for storage in made]) if made else ()
        operation = Operation(
            name, self.phase, module, cost, *tensors, sizes, 1, compiled, line
        )
        self.operations.append(operation)
        self.ledger.now += 1

    def described(self, tensors: list[Tensor]) -> tuple[trace.Tensor, ...]:
        alive, found = self.ledger.alive, []
        for t in tensors:
            number, (dtype, size) = alive[id(t.untyped_storage())].number, TYPES[t.dtype]
            fields = number, tuple(t.shape), t.stride(), dtype, size
            found.append(tuple.__new__(trace.Tensor, fields))  # quicker than its constructor
        return tuple(found)

    def settle_last_sum(self) -> None:
        """Autograd adds two gradients in place if it can, but not while a mode watches."""
        if self.last_sum:
            (first, total), self.last_sum = self.last_sum, None
            if first.died == total.born + 1 and first.bytes == total.bytes:
                first.died = total.born

    def current_module(self) -> tuple[str, bool]:
        """Its name, and whether it is compiled."""
        if self.phase == "backward":
            last = self.operations[-1].module if self.operations else LOSS
            module, compiled = self.makers.get(internals.running_node(), (last, False))
            if not self.modules:
                return module, compiled
            self.recomputes = True
        else:
            code = self.compiled_code
            compiled = bool(code) and any(frame.f_code is code for frame in frames.running())
        if self.phase == "update":
            return OPTIMIZER, compiled
        maker = self.modules[-1] if self.modules else LOSS, compiled
        self.makers.setdefault(internals.newest_node(), maker)
        return maker
