"""One model's table, as docs/assets/scripts/fit-tables.js reads it."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count, groupby
from operator import mul
from typing import Any

import numpy as np

from book.predictor.advice.trust import NEARLY_ALL, evidence_for, kind_of, main_precision
from book.predictor.capture.cuda.habits import STAGED_ROWS, most_staged
from book.predictor.hardware.catalogue import GPUS
from book.predictor.hardware.machine import Machine
from book.predictor.passes.decode import STAGES
from book.predictor.passes.quantize import DIRECT_ROWS
from book.predictor.pricing.memory import safe_bytes, verdict_at
from book.predictor.render.outline import assumptions
from book.predictor.render.words import say
from book.predictor.trace import ROLES, Trace
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step
from book.project import LANGUAGES
from book.will_it_fit.catalogue import (
    CARDS,
    COPYING,
    LARGEST_BATCH,
    MODELS,
    MOST_NEW_TOKENS,
    NEW_TOKENS,
    RANK,
    Job,
    Model,
)
from book.will_it_fit.memory import ROWS, STAGED, Stop, stops_of
from book.will_it_fit.polynomials import POWERS, TRACED_SIZES, terms_at
from book.will_it_fit.sheets import GRID, RANKS, STEP, ZERO, Sheet, encoded, sheets_for
from book.will_it_fit.sizing import BATCH, LENGTH, WIDTH, Sizer
from book.will_it_fit.stretches import stretches_of, timed_apart, with_every_layers_storages
from book.will_it_fit.timing import Prices, seconds_on_cards


@dataclass
class Pool:
    """Each distinct value once; elsewhere, its place here."""

    places: dict[Any, int] = field(default_factory=dict)

    def add(self, value: Any) -> int:
        return self.places.setdefault(value, len(self.places))


def rounded(polynomial: np.ndarray) -> tuple[float, ...]:
    """To four digits. Sums that should cancel leave a little, which goes."""
    largest = np.array(terms_at(TRACED_SIZES[-1]))
    kept = [float(f"{c:.4g}") for c in polynomial * (abs(polynomial) * largest > 1e5)]
    return tuple(int(c) if c.is_integer() else c for c in np.trim_zeros(kept, "b"))


@dataclass
class Tabulator:
    model: Model
    polynomials: Pool = field(default_factory=Pool)
    sentences: Pool = field(default_factory=Pool)
    prices: dict[Any, Prices] = field(default_factory=dict)

    def table(self) -> dict[str, Any]:
        jobs = {k: job for regime in self.model.regimes for k, job in self.jobs(regime).items()}
        return {
            "name": self.model.name,
            "hub": self.model.hub,
            "cards": {name: card_name(GPUS[name]) for name in CARDS},
            "room": {name: GPUS[name].room_bytes for name in CARDS},
            "most": {"batch": LARGEST_BATCH, "rank": RANKS[-1], "tokens": MOST_NEW_TOKENS},
            "positions": self.model.positions,
            "window": self.model.window,
            "staging": {"rows": STAGED_ROWS, "most": {n: most_staged(GPUS[n]) for n in CARDS}},
            "copying": self.copying,
            "roles": ROLES,
            "powers": POWERS,
            "grid": {"batches": GRID, "step": STEP, "zero": ZERO},
            "stages": STAGES,
            "nearly_all": NEARLY_ALL,
            "polynomials": list(self.polynomials.places),
            "sentences": [dict(pairs) for pairs in self.sentences.places],
            "common": self.common_cases(jobs),
            "jobs": jobs,
        }

    @cached_property
    def copying(self) -> dict[str, int]:
        """The most tokens whose experts are copied, on each card where any are."""
        if COPYING not in (model.regime for model in self.model.regimes):
            return {}
        layer = hugging_face_step(
            self.model.config | {"num_hidden_layers": 1}, Recipe(length=1)
        )

        def is_grouped(card: str, tokens: int) -> bool:
            layer.trace(GPUS[card])  # which finds what the library is asked
            return layer.kernels(GPUS[card], tokens) == ("grouped_mm",)

        most = {card: next(n for n in count() if is_grouped(card, n + 1)) for card in CARDS}
        return {card: tokens for card, tokens in most.items() if tokens}

    def jobs(self, model: Model) -> dict[str, Any]:
        jobs: dict[str, Any] = {}
        names = self.copying if model.regime == COPYING else CARDS
        trained = Sizer()
        for method in model.methods:
            steps, sheets = steps_of(model, method), sheets_for(model, method)
            for cards, unshared in card_groups(steps[0], names):
                # A generation's sums, such as a prompt and its new tokens, could be anything.
                sizer = Sizer() if method == "generate" else trained
                for job in model.jobs(method):
                    key = f"{job.key} {model.regime}".strip()
                    entry = jobs.setdefault(key, about(model, job, sheets))
                    changed = [
                        step.changed(**job.flags(step.recipe.lora, step.recipe.generate))
                        for step in steps
                    ]
                    self.add_group(
                        entry, model, sizer.traces(changed, cards[0]), cards, unshared
                    )
        return jobs

    def add_group(
        self,
        entry: dict[str, Any],
        model: Model,
        traces: list[Trace],
        cards: list[Machine],
        unshared: set[str],
    ) -> None:
        sheets: list[Sheet] = entry["sheets"]
        stretches = stretches_of(traces[0].operations, model.copies)
        kind, precision = kind_of(traces[-1], cards[0]), main_precision(traces[-1], cards[0])
        evidence = [evidence_for(kind, precision, card) for card in cards]
        by_width = {
            width: trace for (*_, width), trace in zip(TRACED_SIZES, traces, strict=True)
        }
        wholes = [
            with_every_layers_storages(by_width.get(sheet.width, traces[-1]), model.copies)
            for sheet in sheets
        ]
        for card, known in zip(cards, evidence, strict=True):
            entry["cards"][card.name] = {
                "generation": len(entry["generations"]),
                "safe": [round(safe_bytes(whole, card) or 0) for whole in wholes],
                "spread": known and [round(factor, 3) for factor in known.spread],
                "rows": [],
            }
        every_size = []
        for part, timed in timed_apart(stretches).items():
            rows = [sheet.rows for sheet in sheets if sheet.part == part]
            sizes = [size for sheet in rows for row in sheet for size in row]
            every_size += [size for size in sizes if size[0] >= 1]
            prices = self.prices.setdefault(
                (len(cards), cards[0].name, *sizes), Prices(cards, sizes)
            )
            seconds, kinds = seconds_on_cards(traces, timed, model.copies, prices)
            for number, (card, known) in enumerate(zip(cards, evidence, strict=True)):
                others = (s for name, s in kinds.items() if known and name not in known.spanned)
                spanned, start = (1 - sum(others) / seconds[0])[number], 0
                for sheet in rows:
                    spans = [slice(start, start := start + len(row)) for row in sheet]
                    entry["cards"][card.name]["rows"].append(
                        [
                            encoded(seconds[:, number, s], spanned[s] if known else None)
                            for s in spans
                        ]
                    )
        caps = {*map(most_staged, cards)}
        assumed = {k: at_any_size(v) for k, v in traces[0].assumed.items() if k not in unshared}
        entry["generations"].append(
            {
                "stops": [
                    *map(self.stop, stops_of(traces, stretches, model.copies, every_size, caps))
                ],
                "assumed": self.sentence(partial(assumptions, assumed)),
                "unmeasured": self.sentence(
                    lambda lang: say(lang, "time unmeasured", precision)
                ),
            }
        )

    def stop(self, stop: Stop) -> list[Any]:
        def places(moment: np.ndarray) -> list[int]:
            staging = (
                map(tuple, moment[STAGED:].round().tolist()) if moment[STAGED].any() else ()
            )
            return [*map(self.polynomials.add, (*map(rounded, moment[:STAGED]), *staging))]

        moments = [*map(places, stop.moments)]
        return [stop.phase, stop.place, stop.number, moments]

    def sentence(self, in_language: Callable[[str], str]) -> int:
        return self.sentences.add(tuple((lang, in_language(lang)) for lang in LANGUAGES))

    def common_cases(self, jobs: dict[str, Any]) -> dict[str, Any]:
        longest, polynomials = self.model.longest, list(self.polynomials.places)
        batch, length = (1, min(512, longest)) if longest else (32, 1)

        def total(moment: list[int], length: int, card: str) -> float:
            terms = terms_at((batch, length, RANK))
            parts = [sum(map(mul, polynomials[i], terms)) for i in moment]
            is_staged = parts[ROWS:] >= [STAGED_ROWS]
            return sum(parts[:STAGED]) + (
                is_staged and min(parts[STAGED], most_staged(GPUS[card]))
            )

        def case(job: dict[str, Any], card: str) -> tuple[float, str]:
            on_card, first = job["cards"][card], length if job["longest"] else 1
            peak = max(
                total(moment, first + (NEW_TOKENS - 2) * (phase == "decode"), card)
                for phase, *_, moments in job["generations"][on_card["generation"]]["stops"]
                for moment in moments
            )
            return round(peak), verdict_at(peak, on_card["safe"][0], GPUS[card].room_bytes or 0)

        methods = {method: jobs[Job(method).key] for method in self.model.methods}
        cases = {c: {name: case(job, c) for name, job in methods.items()} for c in CARDS}
        return {"size": (batch, length) if longest else (batch,), **cases}


def steps_of(model: Model, method: str) -> list[Any]:
    """At each traced size. Generating ends with the step that follows a text of that length:
    the second token after a prompt, or a later one where the input is sound."""
    has_length = model.longest_for(method)
    return [
        hugging_face_step(
            model.shallow_config(width),
            Recipe(
                batch=batch,
                length=length if has_length else None,
                **Job(method).flags(width, 2 if has_length else length + 1),
            ),
        )
        for batch, length, width in TRACED_SIZES
    ]


def about(model: Model, job: Job, sheets: list[Sheet]) -> dict[str, Any]:
    longest = model.longest_for(job.method)
    recipe = Recipe(batch=BATCH, length=longest and LENGTH, **job.flags(WIDTH, WIDTH))
    return {
        "flags": at_any_size(recipe.flags(), "tokens" if recipe.generate else "rank"),
        "longest": longest,
        "fewest_tokens": DIRECT_ROWS + 1 if recipe.quantize else 1,
        "sheets": sheets,
        "generations": [],
        "cards": {},
    }


def at_any_size(text: str, width: str = "rank") -> str:
    """The page fills in its own choices, where the first trace had these."""
    names = {str(BATCH): "{batch}", str(LENGTH): "{length}", str(WIDTH): f"{{{width}}}"}
    return re.sub(r"\b\d+\b", lambda number: names.get(number[0], number[0]), text)


def card_groups(step: Any, names: Iterable[str]) -> list[tuple[list[Machine], set[str]]]:
    """Cards that can share their traces, and the assumptions that they do not share.

    Those of one generation can, and so can two whose attention kernels differ only in name.
    """
    cards = sorted((GPUS[name] for name in names), key=lambda card: card.generation)
    groups: list[tuple[list[Machine], set[str]]] = []
    for _, members in groupby(cards, lambda card: card.generation):
        generation = list(members)
        if groups:
            old, new = step.trace(groups[-1][0][0]), step.trace(generation[0])
            unshared = {name for name, _ in old.assumed.items() ^ new.assumed.items()}
            if unshared <= {"attention"} and np.allclose(totals(old), totals(new), rtol=0.005):
                groups[-1] = groups[-1][0] + generation, groups[-1][1] | unshared
                continue
        groups.append((generation, set()))
    return groups


def totals(trace: Trace) -> list[int]:
    costs = [op.cost for op in trace.operations if op.cost.kind != "view"]
    names = ("flops", "bytes", "launches", "waits")
    return [trace.peak_bytes, *(sum(getattr(cost, name) for cost in costs) for name in names)]


def card_name(card: Machine) -> str:
    words = card.full_name.replace("-", " ").split()
    name = [
        w
        for w in words
        if w not in ("NVIDIA", "GeForce", "Tesla", "HBM3", "PCIE", "SXM4") and "GB" not in w
    ]
    return f"{' '.join(name)}, {round((card.memory_bytes or 0) / 2**30)} GiB"


def table_of(name: str) -> str:
    return json.dumps(
        Tabulator(MODELS[name]).table(), ensure_ascii=False, separators=(",", ":")
    )
