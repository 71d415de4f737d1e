"""Compiling, as Inductor does it.

Products, convolutions and attention stay calls of a library. What lies between them is fused:
a kernel reads its inputs once, and writes only what is needed elsewhere. The backward pass
computes cheap values again rather than have them kept, and views cost nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from book.predictor.trace import LOSS, Cost, Operation, Storage, Tensor, Trace

POINTWISE = {"elementwise", "function", "copy", "fill", "random", "lookup"}
REDUCING = {"reduction", "softmax", "layer_norm", "batch_norm"}
TRANSIENT = ("activations", "temporaries")
ENTRY_CALLS = (
    5  # what guards and wrappers cost, by the H100's record of execution/fusion_speedup
)

Group = list[int]  # the numbers of the operations in one kernel, which runs at the last


def as_compiled(trace: Trace) -> Trace:
    """What `torch.compile(model)` would make of an eager step."""
    operations = [
        op if op.phase == "update" or op.module == LOSS else replace(op, compiled=True)
        for op in trace.operations
    ]
    return fused(replace(trace, operations=operations))


def replayed(operation: Operation) -> Operation:
    """From a CUDA graph, so that the host has no call to make."""
    if operation.cost.kind == "host" or operation.cost.waits:
        return operation
    return replace(operation, cost=replace(operation.cost, launches=0))


def fused(trace: Trace) -> Trace:
    """Fuse the operations that are marked as compiled."""
    if not any(op.compiled for op in trace.operations):
        return trace
    groups = grouped(trace.operations)
    operations = with_recomputation(trace.operations, groups)
    uses = Uses(operations, trace.storages)
    kernels = {group[-1]: kernel_of(group, uses) for group in groups}
    absorbed = {number for group in groups for number in group}
    result: list[Operation] = []
    places = []  # of each old operation among the new ones
    for number, op in enumerate(operations):
        if op.compiled and uses.region_end[number] != (number and uses.region_end[number - 1]):
            entry = Cost("host", launches=ENTRY_CALLS)
            result.append(Operation("guards", op.phase, op.module, entry, repeats=op.repeats))
        places.append(len(result))
        if number in kernels or not (number in absorbed or is_compiled_view(op)):
            op = kernels.get(number, op)
            result.append(replayed(op) if op.compiled and trace.cuda_graphs else op)
    storages = with_new_lifetimes(uses, result, [*places, len(result)], absorbed)
    return replace(trace, operations=result, storages=storages)


def is_compiled_view(operation: Operation) -> bool:
    return operation.compiled and operation.cost.kind == "view"


def is_fusible(operation: Operation) -> bool:
    is_generated = operation.cost.kind in POINTWISE | REDUCING or "nll_loss" in operation.name
    return operation.compiled and is_generated and not operation.cost.waits


def reduces_across_rows(operation: Operation) -> bool:
    """Then no thread has the result until all have finished, and the kernel must end."""
    if operation.cost.kind != "reduction" or not (operation.reads and operation.writes):
        return False
    source, result = operation.reads[0], operation.writes[0]
    return source.elements > result.elements * (source.shape[-1] if source.shape else 1)


def grouped(operations: list[Operation]) -> list[Group]:
    """An operation joins the kernels that make its inputs, unless they already had to run."""
    groups: dict[int, Group] = {}
    group_of: dict[int, int] = {}  # for each storage, the key of the group that last wrote it
    open_keys: set[int] = set()
    context = None
    for number, op in enumerate(operations):
        if op.cost.kind == "view":
            continue
        if context != (context := (op.phase, op.repeats, op.compiled)):
            open_keys.clear()
        producers = {group_of.get(t.storage, -1) for t in op.reads} & open_keys
        open_keys -= producers
        if not is_fusible(op):
            continue
        key = max(producers, key=lambda key: len(groups[key]), default=number)
        joined = [member for other in producers - {key} for member in groups.pop(other)]
        groups.setdefault(key, []).extend([*joined, number])
        for member in (*joined, number):
            group_of.update((t.storage, key) for t in operations[member].writes)
        if not reduces_across_rows(op):
            open_keys.add(key)
    return [sorted(group) for group in groups.values()]


def readers_of(operations: list[Operation]) -> dict[int, list[int]]:
    readers = defaultdict(list)
    for number, op in enumerate(operations):
        for tensor in op.reads if op.cost.kind != "view" else ():
            readers[tensor.storage].append(number)
    return readers


def with_recomputation(operations: list[Operation], groups: list[Group]) -> list[Operation]:
    """Where a kernel's inputs are smaller than the values that it would keep for the backward
    pass, that pass reads the inputs."""
    readers, operations = readers_of(operations), list(operations)

    def is_kept(storage: int) -> bool:
        return any(operations[number].phase == "backward" for number in readers[storage])

    def is_recomputable(tensor: Tensor, maker: Operation, members: set[int]) -> bool:
        is_random = maker.cost.kind == "random" or (
            "dropout" in maker.name and tensor.itemsize == 1
        )
        is_statistic = maker.cost.kind in REDUCING and tensor.elements < maker.reads[0].elements
        outside = (operations[n] for n in readers[tensor.storage] if n not in members)
        is_local = all(op.phase == "backward" and is_fusible(op) for op in outside)
        return is_local and not (is_random or is_statistic)

    for group in (group for group in groups if operations[group[0]].phase == "forward"):
        members = set(group)
        sources: dict[int, dict[int, Tensor]] = {}  # of each value that could be computed again
        sizes = {}
        for op in (operations[number] for number in group):
            inputs: dict[int, Tensor] = {}
            for tensor in op.reads:
                inputs |= sources.get(tensor.storage, {tensor.storage: tensor})
            inputs |= {t.storage: t for t in op.writes if not is_recomputable(t, op, members)}
            for tensor in op.writes:
                if tensor.storage not in inputs:
                    sources[tensor.storage], sizes[tensor.storage] = inputs, tensor.bytes
        kept = [storage for storage in sources if is_kept(storage)]
        needed = {storage: t for each in kept for storage, t in sources[each].items()}
        added = sum(t.bytes for storage, t in needed.items() if not is_kept(storage))
        if added >= sum(sizes[storage] for storage in kept):
            continue
        for storage in kept:
            for number in set(readers[storage]) - members:
                op = operations[number]
                others = (tensor for tensor in op.reads if tensor.storage != storage)
                operations[number] = replace(op, reads=(*others, *sources[storage].values()))
                for source in sources[storage]:
                    readers[source].append(number)
    return operations


class Uses:
    """Who needs each storage, and until when."""

    def __init__(self, operations: list[Operation], storages: list[Storage]) -> None:
        self.operations, self.storages = operations, storages
        self.readers = readers_of(operations)
        self.region_end: list[int] = []  # for each operation, the first of another graph
        for _, run in groupby(operations, lambda op: (op.phase, op.compiled)):
            count = len(list(run))
            self.region_end += [len(self.region_end) + count] * count

    def end_of_use(self, storage: int) -> int:
        """The end of the graph that is the last to touch it."""
        last = max([self.storages[storage].born, *self.readers[storage]])
        return self.region_end[min(last, len(self.region_end) - 1)]

    def outlives_its_graph(self, storage: int) -> bool:
        return self.storages[storage].died >= self.end_of_use(storage)

    def is_needed_outside(self, storage: int, members: set[int], writer: int) -> bool:
        block, readers = self.storages[storage], self.readers[storage]
        later = [number for number in readers if number > writer]
        if block.role not in TRANSIENT or not members.issuperset(later):
            return True
        # What the last operation reads dies with the graph too, and is no result of it.
        if later:
            return block.died > len(self.operations)
        return self.outlives_its_graph(storage)


def unique_bytes(tensors: Iterable[Tensor], storages: list[Storage]) -> int:
    """Several views of one storage are at most all of it."""
    sizes: dict[int, int] = defaultdict(int)
    for tensor in set(tensors):
        sizes[tensor.storage] += tensor.bytes
    return sum(min(size, storages[storage].bytes) for storage, size in sizes.items())


def inputs_of(operation: Operation) -> Iterator[Tensor]:
    """Of a table, only the rows that are asked for; of what is overwritten, nothing."""
    reads = operation.reads
    if operation.cost.kind == "lookup" and reads and operation.writes:
        rows = operation.writes[0]
        yield rows._replace(storage=reads[0].storage)
    is_partial = operation.cost.kind == "lookup" or operation.name in (
        "copy_",
        "nll_loss_backward",
    )
    if operation.cost.kind not in ("fill", "random"):
        yield from reads[is_partial:]


def kernel_of(group: Group, uses: Uses) -> Operation:
    members, operations = set(group), [uses.operations[number] for number in group]
    reads: list[Tensor] = []
    written: dict[int, tuple[Tensor, int]] = {}
    again = 0
    for number, op in zip(group, operations, strict=True):
        reads += (tensor for tensor in inputs_of(op) if tensor.storage not in written)
        written |= {tensor.storage: (tensor, number) for tensor in op.writes}
        if op.cost.kind == "batch_norm" and uses.operations[-1].phase != "forward":
            again = unique_bytes(reads, uses.storages)  # one pass for the sums, and one more
    writes = [t for t, n in written.values() if uses.is_needed_outside(t.storage, members, n)]
    moved = unique_bytes(reads, uses.storages) + unique_bytes(writes, uses.storages) + again
    heaviest = max(operations, key=lambda op: op.cost.bytes)
    names = list(dict.fromkeys(op.name.strip("_") for op in operations))
    fresh = (uses.storages[t.storage] for t in writes)
    return replace(
        heaviest,
        name="+".join(names if len(names) <= 3 else [names[0], "…", names[-1]]),
        cost=Cost("fused", sum(op.cost.flops for op in operations), moved, heaviest.cost.dtype),
        reads=tuple(dict.fromkeys(reads)),
        writes=tuple(writes),
        allocated=tuple(block.bytes for block in fresh if block.born in members),
    )


def with_new_lifetimes(
    uses: Uses, result: list[Operation], places: list[int], absorbed: set[int]
) -> list[Storage]:
    """Compiled code frees a buffer after its last use, or writes that use's result into it."""
    first: dict[int, int] = {}
    last: dict[int, int] = {}
    for place, op in enumerate(result):
        for tensor in op.reads + op.writes:
            first.setdefault(tensor.storage, place)
            last[tensor.storage] = place
    count, storages = len(uses.operations), []
    overwritten: set[int] = set()
    for number, block in enumerate(uses.storages):
        born = places[min(block.born, count)]
        died = places[block.died] if block.died <= count else block.died
        maker = uses.operations[min(block.born, count - 1)]
        if number in last:
            died = max(died, last[number] + 1)
        is_compilers = maker.compiled and block.role in TRANSIENT
        if is_compilers and number in last:
            born, place = first[number], last[number]
            if result[place].compiled and not uses.outlives_its_graph(number):
                is_reused = result[place].cost.kind == "fused" and place not in overwritten
                is_reused &= born < place and block.bytes in result[place].allocated
                overwritten.update([place] * is_reused)
                died = place + 1 - is_reused
        elif is_compilers and block.born in absorbed:
            died = born  # it lives in registers
        storages.append(replace(block, born=born, died=died))
    return storages
