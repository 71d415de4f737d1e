"""Frozen weights in fewer bits: smaller storages, and what a product must then do besides."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from book.predictor.passes.editing import Editor
from book.predictor.trace import PACKED, PRODUCTS, Cost, Operation, Tensor, Trace

# bitsandbytes multiplies by packed weights directly up to 16 to 256 rows, by card and shape.
DIRECT_ROWS = 64


@dataclass(frozen=True)
class Format:
    name: str
    bits: float  # for each weight, with its share of the scales
    # "direct": the product reads the packed weights, as in Marlin's and torchao's kernels.
    # "unpack": bitsandbytes' 4 bits. "outliers": its 8 bits, which is LLM.int8().
    kernel: str = "direct"


NF4 = Format("nf4", 4 + 8 / 64 + 32 / (64 * 256), "unpack")  # its scales are quantised too
INT8 = Format("int8", 8 + 32 / 4096, "outliers")  # a scale for each row, here of 4096
INT4 = Format("int4", 4 + (16 + 16) / 128)  # a scale and a zero for each group of 128
FORMATS = {each.name: each for each in (NF4, INT8, INT4)}


def unpacks(form: Format, rows: int) -> bool:
    return form.kernel == "unpack" and rows > DIRECT_ROWS


def quantized(trace: Trace, form: Format, modules: Collection[str], itemsize: int = 2) -> Trace:
    """The matrices of these modules were traced frozen, with `itemsize` bytes an element."""
    editor, share = Editor(trace), form.bits / (8 * itemsize)
    packed = matrices_of(trace, modules)
    for number in packed:
        editor.storages[number].bytes = round(editor.storages[number].bytes * share)
    forward: dict[int, tuple[Tensor, Tensor]] = {}  # each weight's first use, and its input
    for index, op in enumerate(trace.operations):
        weight = next((t for t in op.reads if t.storage in packed), None)
        if weight is None or op.cost.kind not in PRODUCTS:
            continue
        x = next(t for t in reversed(op.reads) if t.storage != weight.storage and t.shape[1:])
        used, kept = forward.setdefault(weight.storage, (weight, x))
        is_gradient = op.phase == "backward" and weight.strides != used.strides
        if is_gradient or unpacks(form, x.elements // max(1, x.shape[-1])):
            unpack_before(editor, index, weight, share)
            if form.kernel == "outliers":  # it keeps its input, even under checkpointing
                editor.last[kept.storage] = max(editor.last[kept.storage], index)
            continue
        # A product of experts reads only some of the storage.
        read = max(0, min(weight.bytes, op.cost.bytes - x.bytes - op.writes[0].bytes))
        cost = replace(op.cost, bytes=op.cost.bytes - int(read * (1 - share)))
        editor.operations[index] = replace(op, cost=cost)
        if form.kernel == "outliers":
            multiply_in_int8(editor, index, x)
        else:
            seen = weight._replace(dtype=PACKED)
            if read < weight.bytes:
                seen = seen._replace(shape=(read // weight.itemsize,), strides=(1,))
            reads = tuple(seen if tensor == weight else tensor for tensor in op.reads)
            editor.operations[index] = replace(op, cost=cost, reads=reads)
    return editor.finish(quantized=f"{form.name}, {form.bits:.3g} bit")


def matrices_of(trace: Trace, modules: Collection[str]) -> set[int]:
    """Their storages of weights, less the biases, which are far smaller."""
    weights = {
        number: storage
        for number, storage in enumerate(trace.storages)
        if storage.role == "weights" and storage.module in modules
    }
    totals: Counter[str] = Counter()
    for storage in weights.values():
        totals[storage.module] += storage.bytes
    return {n for n, storage in weights.items() if 8 * storage.bytes > totals[storage.module]}


def kernel(name: str, like: Operation, cost: Cost) -> Operation:
    return Operation(name, like.phase, like.module, cost, repeats=like.repeats)


def unpack_before(editor: Editor, index: int, weight: Tensor, share: float) -> None:
    """Into a whole 16-bit matrix, which lasts for one product. The scales come first."""
    op, moved = editor.operations[index], int(weight.bytes * (1 + share))
    cost = Cost("elementwise", weight.elements, moved, weight.dtype, launches=3)
    moment = editor.insert(index, kernel("dequantize", op, cost))
    editor.allocate(weight.bytes, "temporaries", op.module, moment, index)


def multiply_in_int8(editor: Editor, index: int, x: Tensor) -> None:
    """The host waits to learn whether the input has outliers, and again to learn where.
    The rest is multiplied in 8 bits, and the 32-bit sums are scaled back."""
    op = editor.operations[index]
    sums = op.writes[0].elements
    search = Cost(
        "elementwise", 4 * x.elements, 10 * x.elements, x.dtype, launches=4, waits=True
    )
    for name, cost in (
        ("find_outliers", search),
        ("find_outliers", Cost("reduction", x.elements, x.elements, launches=2, waits=True)),
        ("quantize", Cost("elementwise", 2 * x.elements, 3 * x.elements, x.dtype, launches=2)),
    ):
        moment = editor.insert(index, kernel(name, op, cost))
    product = replace(op.cost, dtype="int8", bytes=op.cost.bytes + 2 * sums - x.elements)
    editor.operations[index] = replace(op, cost=product)
    scaling = Cost("elementwise", 3 * sums, 10 * sums, x.dtype, launches=4)  # with the outliers
    last = editor.insert(index + 1, kernel("dequantize", op, scaling))
    editor.allocate(x.elements + 4 * sums, "temporaries", op.module, moment, last)
