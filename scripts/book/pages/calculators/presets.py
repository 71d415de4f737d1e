"""The figures that each calculator starts from: the book's examples, and each machine's."""

import ast
import math
from dataclasses import dataclass

from book.errors import BookError, unknown
from book.pages.calculators.words import label_of
from book.pages.views.page_view import PageView
from book.results.results import MachineResult

Figures = dict[str, float | str]

TAX, LAW, CALL_COST = "execution/dispatch_tax", "execution/overhead_law", "execution/call_cost"
BREAK_EVEN, COMPILE_TIME = "execution/break_even", "execution/compile_time"
MEMORY = "autodiff/training_memory"
SPOTTER, MICRO_RUNTIME = "deployment/keyword_spotter", "deployment/micro_runtime"
MICRO = 1e-6


@dataclass(frozen=True)
class Preset:
    label: str
    figures: Figures
    machine: str | None = None  # whose choice in the header loads it


@dataclass(frozen=True)
class Start:
    presets: list[Preset]  # the first fills every field
    note: str = ""


def modelled(view: PageView, snippet_id: str, name: str) -> float:
    values = view.results.outcomes[snippet_id][0].values
    if name not in values:
        raise unknown(f"value of {snippet_id}", name, values)
    return values[name].in_base_units


def constant(view: PageView, snippet_id: str, name: str) -> float:
    """Read from the source, since importing a snippet would import torch."""
    for node in (s.node for s in view.index[snippet_id].excerpt([name]).statements):
        if isinstance(node, ast.Assign):
            for target, value in zip(
                elements(node.targets[0]), elements(node.value), strict=False
            ):
                if ast.unparse(target) == name and isinstance(value, ast.Constant):
                    return float(str(value.value))
    raise BookError(f"the calculator starts from the number {name}, which {snippet_id} lacks")


def elements(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def of_machine(view: PageView, outcome: MachineResult, figures: Figures) -> Preset:
    label = view.own.names.source(outcome)
    if outcome.record:
        label += f" · {outcome.record.machine['device_name']}"
    return Preset(label, figures, outcome.machine)


def measured(view: PageView, snippet_id: str, **fields: tuple[str, float]) -> list[Preset]:
    """Each field names a value and gives its own unit. A machine that lacks one is left out."""
    presets = []
    for outcome in view.results.available(snippet_id):
        figures: Figures = {}
        for field, (name, unit) in fields.items():
            value = outcome.values.get(name)
            if value and isinstance(value.number, float) and value.number > 0:
                figures[field] = float(f"{value.in_base_units / unit:.3g}")
        if len(figures) == len(fields):
            presets.append(of_machine(view, outcome, figures))
    return presets


def overhead_start(view: PageView) -> Start:
    example: Figures = {
        "operations": modelled(view, LAW, "mlp_operations"),
        "overhead": modelled(view, TAX, "overhead") / MICRO,
        "work": modelled(view, LAW, "mlp_work") / MICRO,
    }
    machines = measured(view, CALL_COST, overhead=("per_call", MICRO))
    return Start([Preset(label_of(view.lang, "example"), example), *machines])


def break_even_start(view: PageView) -> Start:
    example: Figures = {
        "compile": modelled(view, BREAK_EVEN, "compile_time"),
        "eager": modelled(view, BREAK_EVEN, "eager_image") / MICRO,
        "compiled": modelled(view, BREAK_EVEN, "compiled_image") / MICRO,
    }
    machines = measured(
        view,
        COMPILE_TIME,
        compile=("cold", 1),
        eager=("eager_call", MICRO),
        compiled=("compiled_call", MICRO),
    )
    return Start([Preset(label_of(view.lang, "example"), example), *machines])


def memory_start(view: PageView) -> Start:
    batch = 64  # the one that the snippet's activations are assumed for
    resnet: Figures = {
        "millions": constant(view, MEMORY, "RESNET_PARAMETERS") / 1e6,
        "batch": batch,
        "example_size": modelled(view, MEMORY, "activations_low") / batch / 1e6,
        "precision": "4 4 0 4",
        "optimizer": "8",
        "card": 16,
        "reserve": 1,
    }
    presets = [Preset(label_of(view.lang, "resnet"), resnet)]
    cards = {}  # any record from a GPU says how much memory it has
    for outcome in (o for name in view.results.outcomes for o in view.results.available(name)):
        size = outcome.record.machine.get("memory_bytes") if outcome.record else None
        if type(size) is int and 1e9 <= size < 1e15:
            cards[outcome.machine] = of_machine(
                view, outcome, {"card": gigabytes_as_sold(size)}
            )
    presets += cards.values()
    return Start(presets, label_of(view.lang, "memory note"))


def gigabytes_as_sold(size: int) -> int:
    """A card sold as 80 GB holds nearly 80 GiB. Like the text, count it as 80 × 10⁹ B."""
    return min(math.ceil(size / 2**30), size // 10**9)


def microcontroller_start(view: PageView) -> Start:
    runtime = view.results.quoted(MICRO_RUNTIME)

    def model(prefix: str) -> Figures:
        figures: Figures = {"value_bytes": "1"}
        for name in ("parameters", "live_values"):
            figures[name] = modelled(view, SPOTTER, prefix + name)
        for name in ("file_overhead", "bookkeeping"):
            figures[name] = runtime.values[prefix + name].in_base_units / 1e3 if runtime else 0
        return figures

    limits: Figures = {
        "flash_limit": constant(view, SPOTTER, "FLASH_LIMIT") / 1e3,
        "ram_limit": constant(view, SPOTTER, "RAM_LIMIT") / 1e3,
    }
    presets = [
        Preset(label_of(view.lang, "example"), model("") | limits),
        Preset(label_of(view.lang, "wide"), model("wide_")),
    ]
    if runtime is None:
        return Start(presets, label_of(view.lang, "runtime unmeasured"))
    source = view.own.names.source(runtime, in_sentence=True)
    return Start(presets, label_of(view.lang, "runtime measured").format(source))
