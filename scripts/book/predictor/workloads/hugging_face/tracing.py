"""A built model's trace on one device, put through the passes that its recipe asks for."""

from collections import Counter
from dataclasses import replace

from book.errors import BookError
from book.predictor.capture.guesses import Failure
from book.predictor.hardware.machine import Machine
from book.predictor.passes.decode import split_at_first_token, whole_generation
from book.predictor.passes.deepen import Irregular, deepened
from book.predictor.passes.fuse import as_compiled
from book.predictor.passes.quantize import quantized
from book.predictor.trace import MODEL, Trace
from book.predictor.workloads.hugging_face.build import Built
from book.predictor.workloads.hugging_face.recipe import Recipe
from book.predictor.workloads.hugging_face.stacks import shortened


def whole_trace(built: Built, recipe: Recipe, machine: Machine) -> Trace:
    """A stack that turns out to need all of its blocks is traced whole from then on."""
    stacks = built.stacks
    while stacks:
        try:
            trace = short_trace(built, recipe, machine)
        except BookError as error:
            if isinstance(error, Failure) and error.is_too_long:
                raise
            # The model may count on its blocks; if not, it will fail again.
            stacks.clear()
            break
        for name, depth in stacks.items():
            try:
                trace = deepened(trace, name, depth)
            except Irregular:
                del stacks[name]
                break
        else:
            return with_unused_parts(trace)
    return with_unused_parts(short_trace(built, recipe, machine))


def short_trace(built: Built, recipe: Recipe, machine: Machine) -> Trace:
    """With only a few blocks of each of `built.stacks`."""

    def traced(more_tokens: int = 0) -> Trace:
        with shortened(built.model, built.stacks):
            step = built.step(recipe, more_tokens)
        if recipe.sharding == "fsdp":
            step = step.changed(parameter_dtype=step.step.autocast)
        with built.experts.noting(recipe.batch):
            return step.trace(machine)

    def packed(trace: Trace) -> Trace:
        if not built.quantization:
            return trace
        itemsize = 4 if built.precision.weights == "float32" else 2
        return quantized(trace, built.quantization.format, built.quantized, itemsize)

    if not recipe.generate:
        return packed(as_compiled(traced()) if recipe.compile else traced())
    prefill, first = split_at_first_token(traced())
    if recipe.compile:  # as `generate` does it: only decoding, whose shapes then never change
        first = as_compiled(replace(first, cuda_graphs=machine.is_gpu))
    last = first = packed(first)
    if recipe.generate > 2 and not recipe.compile:
        last = packed(split_at_first_token(traced(recipe.generate - 2))[1])
    return whole_generation(packed(prefill), first, last, recipe.generate)


def with_unused_parts(trace: Trace) -> Trace:
    """Says which large parts these inputs never reach, such as an audio tower."""
    ran = {op.module for op in trace.operations}
    reached = {name.rsplit(".", n)[0] for name in ran for n in range(name.count(".") + 1)}
    unused: Counter[str] = Counter()
    weights = [s for s in trace.storages if s.role == "weights" and s.module != MODEL]
    read = {t.storage for op in trace.operations for t in op.reads}
    for number, storage in enumerate(trace.storages):
        if storage.role == "weights" and number not in read and storage.module not in reached:
            parts = storage.module.split(".")
            prefixes = (".".join(parts[: n + 1]) for n in range(len(parts)))
            unused[next(name for name in prefixes if name not in reached)] += storage.bytes
    least = 0.01 * sum(storage.bytes for storage in weights)
    names = [name for name, size in unused.most_common(4) if size > least]
    return (
        replace(trace, assumed=trace.assumed | {"not run": ", ".join(names)})
        if names
        else trace
    )
