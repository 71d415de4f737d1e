"""Data parallelism in one machine: what one of the devices holds, sends and waits for."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from math import inf

from book.predictor.passes.editing import Editor
from book.predictor.trace import MODEL, Cost, Operation, Tensor, Trace

FIRST_BUCKET_BYTES, BUCKET_BYTES = 2**20, 25 * 2**20  # DistributedDataParallel's defaults
BLOCK = re.compile(r"(.*?\.)??\d+(?=\.|$)")  # a child of an outermost list of modules
STATE = ("weights", "gradients", "optimizer")


def collective(name: str, like: Operation, buffer: Tensor, devices: int) -> Operation:
    """In a ring, a device sends every share but one, and an all-reduce goes round twice."""
    sent = (1 + (name == "all_reduce")) * buffer.bytes * (devices - 1) // devices
    cost = Cost("collective", bytes=sent)
    return Operation(name, like.phase, like.module, cost, (), (buffer,), repeats=like.repeats)


def wait(like: Operation, buffer: Tensor) -> Operation:
    return Operation(
        "wait", like.phase, like.module, Cost("wait"), (buffer,), repeats=like.repeats
    )


def copy(name: str, like: Operation, moved: int) -> Operation:
    cost = Cost("copy", bytes=moved)
    return Operation(name, like.phase, like.module, cost, repeats=like.repeats)


def finished_gradients(trace: Trace) -> dict[int, int]:
    """Each gradient's storage, and the last operation of the backward pass that writes it."""
    found = {
        tensor.storage: index
        for index, op in enumerate(trace.operations)
        if op.phase == "backward"
        for tensor in op.writes
        if trace.storages[tensor.storage].role == "gradients"
    }
    return dict(sorted(found.items(), key=lambda item: item[1]))


def end_of_backward(trace: Trace) -> int:
    return sum(op.phase != "update" for op in trace.operations)


def sharded(trace: Trace, devices: int, sharding: str, widened: Collection[str] = ()) -> Trace:
    if devices == 1:
        return trace
    if sharding == "fsdp":
        return fully_sharded(trace, devices, widened)
    return replicated(trace, devices)


def replicated(trace: Trace, devices: int) -> Trace:
    """DDP. Gradients are copied into buckets as they are finished, and a full bucket is reduced
    while the backward pass goes on. Only the last micro-batch does this (`no_sync`)."""
    editor, gradients = Editor(trace), finished_gradients(trace)
    backward = [(i, op) for i, op in enumerate(trace.operations) if op.phase == "backward"]
    for index, op in backward:
        if op.repeats > 1:  # the earlier micro-batches hide none of the traffic
            editor.insert(backward[0][0], replace(op, repeats=op.repeats - 1))
            editor.operations[index] = replace(op, repeats=1)
    buckets: list[tuple[Operation, Tensor]] = []
    filled: list[int] = []
    for count, (number, index) in enumerate(gradients.items(), start=1):
        like = replace(trace.operations[index], repeats=1)
        filled.append(trace.storages[number].bytes)
        editor.insert(index + 1, copy("copy_to_bucket", like, 2 * filled[-1]))
        limit = BUCKET_BYTES if buckets else FIRST_BUCKET_BYTES
        if sum(filled) >= limit or count == len(gradients):
            bucket = editor.allocate(sum(filled), "gradients", "(buckets)")
            editor.insert(index + 1, collective("all_reduce", like, bucket, devices))
            buckets.append((like, bucket))
            filled = []
    end = end_of_backward(trace)
    for like, bucket in buckets:
        editor.insert(end, wait(like, bucket))
        editor.insert(end, copy("copy_from_bucket", like, 2 * bucket.bytes))
    return editor.finish(devices=f"{devices}, DDP")


def unit_of(module: str) -> str:
    return block[0] if (block := BLOCK.match(module)) else MODEL


def fully_sharded(trace: Trace, devices: int, widened: Collection[str] = ()) -> Trace:
    """FSDP, as `fully_shard` on each block and then on the model. The parameters of the
    `widened` modules were traced in 16 bits, as they are gathered; their shards are float32."""
    sharder = Sharder(trace, devices, widened)
    sharder.rearrange()
    shards = {
        key: "float32" for key in ("weights", "state") if widened and key in trace.assumed
    }
    if "lora" in trace.assumed:  # only the adapters are widened
        shards.pop("weights", None)
    return sharder.editor.finish(devices=f"{devices}, FSDP", **shards)


class Sharder:
    def __init__(self, trace: Trace, devices: int, widened: Collection[str]) -> None:
        self.trace, self.devices, self.widened = trace, devices, widened
        self.editor = Editor(trace)
        self.whole_bytes: dict[str, int] = defaultdict(int)  # of each unit's parameters
        self.gradients: dict[str, dict[int, int]] = defaultdict(dict)
        self.reducing: tuple[Operation, Tensor] | None = None

    def rearrange(self) -> None:
        self.shard_state()
        for number, index in finished_gradients(self.trace).items():
            self.gradients[unit_of(self.trace.storages[number].module)][number] = index
        visits, end = self.visits(), end_of_backward(self.trace)
        first, last = self.trace.operations[0], self.trace.operations[end - 1]
        root = self.unpack(0, first, self.gather(0, first, MODEL))  # kept through both passes
        self.editor.last[root.storage] = end - 1
        gathered = None
        for turn, (unit, start, stop) in enumerate(visits):
            like = replace(self.trace.operations[start], module=unit)
            whole = self.unpack(start, like, gathered or self.gather(start, like, unit))
            self.editor.last[whole.storage] = stop - 1
            following, gathered = visits[turn + 1 : turn + 2], None
            if following and self.trace.operations[following[0][1]].phase == like.phase:
                gathered = self.gather(start, like, following[0][0])  # while this block runs
            if like.phase == "backward":
                self.reduce(stop, like, unit)
        for unit in [*self.gradients]:
            self.reduce(end, last, unit)
        self.finish_reducing(end)

    def shard_bytes(self, size: int, module: str) -> int:
        return -(-size * (1 + (module in self.widened)) // self.devices)

    def shard_state(self) -> None:
        """Weights and the optimizer's state, and with them the update, shrink to one share."""
        before = after = 0
        for storage in self.editor.storages:
            if storage.role == "gradients":
                before += storage.bytes
                after += self.shard_bytes(storage.bytes, storage.module)
            elif storage.role == "weights" and not storage.is_buffer:
                self.whole_bytes[unit_of(storage.module)] += storage.bytes
                storage.bytes = self.shard_bytes(storage.bytes, storage.module)
        share, end = after / max(1, before), end_of_backward(self.trace)
        for storage in self.editor.storages:
            if storage.role == "optimizer" or storage.born >= end and storage.role not in STATE:
                storage.bytes = int(storage.bytes * share)
        for index, op in enumerate(self.trace.operations[end:], start=end):
            flops, moved = op.cost.flops // self.devices, int(op.cost.bytes * share)
            cost = replace(op.cost, flops=flops, bytes=moved)
            self.editor.operations[index] = replace(op, cost=cost, reads=(), writes=())

    def visits(self) -> list[tuple[str, int, int]]:
        """Each block with parameters, and the range of its operations, once for each pass."""
        spans: dict[tuple[str, str], tuple[int, int]] = {}
        units = {name: unit_of(name) for name in {op.module for op in self.trace.operations}}
        for index, op in enumerate(self.trace.operations):
            unit = units[op.module]
            if unit != MODEL and unit in self.whole_bytes:
                spans[op.phase, unit] = spans.get((op.phase, unit), (index,))[0], index + 1
        return [(unit, *span) for (_, unit), span in spans.items()]

    def gather(self, index: int, like: Operation, unit: str) -> Tensor:
        size = self.whole_bytes[unit]
        buffer = self.editor.allocate(size, "temporaries", unit)
        if size:
            moved = (size + self.shard_bytes(size, unit) * self.devices) // self.devices
            moment = self.editor.insert(index, copy("all_gather_copy_in", like, moved))
            self.editor.first[buffer.storage] = moment
            self.editor.insert(index, collective("all_gather", like, buffer, self.devices))
        return buffer

    def unpack(self, index: int, like: Operation, buffer: Tensor) -> Tensor:
        """Out of the flat buffer, into the parameters."""
        self.editor.insert(index, wait(like, buffer))
        moment = self.editor.insert(index, copy("all_gather_copy_out", like, 2 * buffer.bytes))
        self.editor.last[buffer.storage] = moment
        unit = self.editor.storages[buffer.storage].module
        return self.editor.allocate(buffer.bytes, "weights", unit, first=moment)

    def reduce(self, index: int, like: Operation, unit: str) -> None:
        """A unit's whole gradients last until they are sent. Its shards take their place."""
        editor, gradients = self.editor, self.gradients.pop(unit, {})
        if not gradients:
            return
        index = max(index, max(gradients.values()) + 1)
        self.finish_reducing(index)
        size = sum(editor.storages[number].bytes for number in gradients)
        moment = editor.insert(index, copy("reduce_scatter_copy_in", like, 2 * size))
        buffer = editor.allocate(size, "temporaries", unit, first=moment)
        editor.insert(index, collective("reduce_scatter", like, buffer, self.devices))
        self.reducing = like, buffer
        for number, finished in gradients.items():
            whole, is_accumulated = editor.storages[number], editor.first[number] == -inf
            shard = self.shard_bytes(whole.bytes, whole.module)
            first = -inf if is_accumulated else moment
            editor.allocate(shard, "gradients", whole.module, first, editor.last[number])
            editor.first[number] = finished if is_accumulated else editor.first[number]
            editor.last[number] = moment

    def finish_reducing(self, index: int) -> None:
        """One reduction at a time is under way, and its buffer is kept until the next."""
        if self.reducing:
            like, buffer = self.reducing
            self.editor.last[buffer.storage] = self.editor.insert(index, wait(like, buffer))
            self.reducing = None
