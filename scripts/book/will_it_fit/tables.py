"""One model's table, as docs/assets/scripts/fit-tables.js reads it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from book.predictor.advice.trust import (
    HOSTS,
    accuracy,
    doubt_about,
    format_of,
    kind_of,
    main_precision,
)
from book.predictor.hardware.catalogue import GPUS
from book.predictor.hardware.machine import Machine
from book.predictor.pricing.memory import safe_bytes
from book.predictor.render.words import say
from book.predictor.trace import ROLES, Trace
from book.predictor.workloads.hugging_face import Recipe, hugging_face_step
from book.project import LANGUAGES
from book.will_it_fit.catalogue import CARDS, LARGEST_BATCH, MODELS, SHORTEST, Job, Model
from book.will_it_fit.memory import Stop, stops_of
from book.will_it_fit.polynomials import POWERS, TRACED_SIZES, Size, terms_at
from book.will_it_fit.sizing import BATCH, LENGTH, Sizer
from book.will_it_fit.stretches import stretches_of, with_every_layers_storages
from book.will_it_fit.timing import Prices, seconds_on_cards

# Below 1 too: a short sequence is looked up in a longer row, at as many tokens.
BATCHES = [2 ** (half / 2) for half in range(-4, 2 * LARGEST_BATCH.bit_length() - 1)]
STEP, ZERO = 0.01, ord("P")  # a time's logarithm is kept in such steps, a step as a letter


def lengths_for(model: Model, method: str) -> list[int]:
    """At as many tokens, training is a straight line in the length: few rows will do."""
    if not (span := model.lengths(method)):
        return [1]
    lengths = [SHORTEST]
    while lengths[-1] < span[1]:
        lengths.append(lengths[-1] * (2 if method == "generate" else 4))
    return lengths


def letters(steps: np.ndarray) -> str:
    return "".join(chr(ZERO + step) for step in steps)


def encoded(seconds: np.ndarray) -> list[Any]:
    """One row: its first time, each rise, and the times with a fast and a slow host."""
    usual, *others = np.rint(np.log(seconds) / STEP).astype(int)
    ratios = np.rint(np.log(seconds[1:] / seconds[0]) / STEP).astype(int)
    return [
        int(usual[0]),
        letters(np.diff(usual)),
        *(letters(r).rstrip(chr(ZERO)) for r in ratios),
    ]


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
    sizer: Sizer = field(default_factory=Sizer)
    prices: dict[Any, Prices] = field(default_factory=dict)

    def table(self) -> dict[str, Any]:
        jobs: dict[str, Any] = {}
        for method in self.model.methods:
            steps = self.steps(method)
            for cards, unshared in card_groups(steps[0]):
                # A generation's sums, such as a prompt and its new tokens, could be anything.
                sizer = Sizer() if method == "generate" else self.sizer
                for job in self.model.jobs(method):
                    changed = [step.changed(**job.flags) for step in steps]
                    entry = jobs.setdefault(job.key, self.about(job, changed[0].recipe))
                    traces = sizer.traces(changed, cards[0])
                    self.add_group(entry, traces, cards, self.assumed(traces[0], unshared))
        return {
            "name": self.model.name,
            "hub": self.model.hub,
            "cards": {name: card_name(GPUS[name]) for name in CARDS},
            "room": {name: GPUS[name].room_bytes for name in CARDS},
            "roles": ROLES,
            "powers": POWERS,
            "grid": {"batches": BATCHES, "step": STEP, "zero": ZERO},
            "polynomials": list(self.polynomials.places),
            "assumptions": [dict(pairs) for pairs in self.sentences.places],
            "common": self.common_cases(jobs),
            "jobs": jobs,
        }

    def steps(self, method: str) -> list[Any]:
        has_length, flags = self.model.lengths(method), Job(method).flags
        return [
            hugging_face_step(
                self.model.shallow_config,
                Recipe(batch=batch, length=length if has_length else None, **flags),
            )
            for batch, length in TRACED_SIZES
        ]

    def about(self, job: Job, recipe: Recipe) -> dict[str, Any]:
        return {
            "flags": at_any_size(recipe.flags()),
            "range": self.model.lengths(job.method),
            "lengths": lengths_for(self.model, job.method),
            "by_tokens": job.method != "generate" and not self.model.listens,
            "generations": [],
            "cards": {},
        }

    def add_group(
        self, entry: dict[str, Any], traces: list[Trace], cards: list[Machine], assumed: int
    ) -> None:
        sizes = [(batch, length) for length in entry["lengths"] for batch in BATCHES]
        stretches = stretches_of(traces[0].operations, self.model.copies)
        prices = self.prices.setdefault(
            (len(cards), cards[0].name, *sizes), Prices(cards, sizes)
        )
        seconds = seconds_on_cards(traces, stretches, prices, (1, *HOSTS))
        whole = with_every_layers_storages(traces[-1], self.model.copies)
        for card, spread, times in zip(cards, spreads(traces[-1], cards), seconds, strict=True):
            rows = times.reshape(len(times), -1, len(BATCHES)).swapaxes(0, 1)
            entry["cards"][card.name] = {
                "generation": len(entry["generations"]),
                "safe": round(safe_bytes(whole, card) or 0),
                "spread": spread,
                "rows": [encoded(row) for row in rows],
            }
        stops = stops_of(traces, stretches, [size for size in sizes if size[0] >= 1])
        generation = {"stops": list(map(self.stop, stops)), "assumed": assumed}
        entry["generations"].append(generation)

    def stop(self, stop: Stop) -> list[Any]:
        moments = [[self.polynomials.add(rounded(p)) for p in each] for each in stop.moments]
        return [stop.phase, stop.place, stop.number, moments]

    def assumed(self, trace: Trace, unshared: set[str]) -> int:
        shared = {k: at_any_size(v) for k, v in trace.assumed.items() if k not in unshared}
        return self.sentences.add(
            tuple((lang, assumptions(shared, lang)) for lang in LANGUAGES)
        )

    def common_cases(self, jobs: dict[str, Any]) -> dict[str, Any]:
        longest = self.model.longest
        size: Size = (1, min(512, longest)) if longest else (32, 1)
        terms, polynomials = terms_at(size), list(self.polynomials.places)

        def total(moment: list[int]) -> float:
            return sum(
                c * t for i in moment for c, t in zip(polynomials[i], terms, strict=False)
            )

        def case(job: dict[str, Any], card: str) -> tuple[float, str]:
            on_card, room = job["cards"][card], GPUS[card].room_bytes or 0
            stops = job["generations"][on_card["generation"]]["stops"]
            peak = round(max(total(moment) for *_, moments in stops for moment in moments))
            return peak, "no" if peak > room else "tight" if peak > on_card["safe"] else "fits"

        methods = {method: jobs[Job(method).key] for method in self.model.methods}
        cases = {c: {name: case(job, c) for name, job in methods.items()} for c in CARDS}
        return {"size": size if longest else size[:1], **cases}


def at_any_size(text: str) -> str:
    """The page fills in its own batch and length, where the first trace had these."""
    return re.sub(rf"\b{LENGTH}\b", "{length}", re.sub(rf"\b{BATCH}\b", "{batch}", text))


def assumptions(assumed: dict[str, str], lang: str) -> str:
    return (
        "; ".join(say(lang, f"assumed {name}", value) for name, value in assumed.items()) + "."
    )


def spreads(trace: Trace, cards: Sequence[Machine]) -> list[list[float] | None]:
    """What `seconds_range` adds to the times with a fast and a slow host, on each card."""
    checked = accuracy()["gpu"]["steps"].get(kind_of(trace, cards[0]))
    if not checked:
        return [None] * len(cards)
    number_format, (low, high) = format_of(main_precision(trace, cards[0])), checked["spread"]
    doubts = [doubt_about(card, number_format, checked["cards"]) or 1 for card in cards]
    return [[round(low / doubt, 3), round(high * doubt, 3)] for doubt in doubts]


def card_groups(step: Any) -> list[tuple[list[Machine], set[str]]]:
    """Cards that can share their traces, and the assumptions that they do not share.

    Those of one generation can, and so can two whose attention kernels differ only in name.
    """
    cards = sorted((GPUS[name] for name in CARDS), key=lambda card: card.generation)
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
