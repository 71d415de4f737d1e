"""Results, values and claims as a reader sees them who has chosen one machine."""

from dataclasses import dataclass
from functools import cached_property

from book.files import digest
from book.pages.source.page import Page
from book.pages.views.machine_names import MachineNames
from book.pages.views.markup import escape, table, tag, with_code
from book.pages.views.words import skip_reason, spoken, word
from book.results.drawn import DrawnFigure, DrawnTable, Quantity
from book.results.results import THIS_MACHINE, MachineResult, Results
from book.snippets.snippet import Snippet

SiteFiles = dict[str, str | bytes]  # by path from the site's root
# helpers/plots.py draws with these INK and PAPER.
DARK_COLOURS = {"#1f2430": "#dfe2ea", "#ffffff": "#1e2129"}
MOST_FIGURES_BESIDE_A_CLAIM = 4


@dataclass(frozen=True)
class MachineView:
    """What the machine has not measured comes from the build's own, or another, and says so."""

    page: Page
    results: Results
    files: SiteFiles  # whatever the HTML links to is added
    machine: str

    @cached_property
    def names(self) -> MachineNames:
        return MachineNames(self.results, self.page.lang)

    def word(self, key: str, *arguments: object) -> str:
        return word(self.page.lang, key, *arguments)

    def link_to(self, path: str, content: str | bytes) -> str:
        self.files[path] = content
        return self.page.to_site + path

    def value(self, snippet: Snippet, name: str) -> str:
        candidates = self.results.preferring(snippet.id, self.machine)
        outcome = next((o for o in candidates if name in o.values), None)
        found = outcome.values.get(name) if outcome else None
        # A prediction from one machine's constants is still that machine's.
        versions = {o.values.get(name) for o in self.results.available(snippet.id)}
        is_local = (
            found and found.number is not None and (not found.modelled or len(versions) > 1)
        )
        return self.bare_value(outcome, name) + (self._origin(outcome) if is_local else "")

    def bare_value(self, outcome: MachineResult | None, name: str) -> str:
        found = outcome.values.get(name) if outcome else None
        if outcome is None or found is None or found.number is None:
            absent = self.word("not measured")
            return tag("span", absent, class_="value absent", data_kind="measured")
        kind, facts = "modelled", [outcome.snippet.id]
        if outcome.record and not found.modelled:
            kind = "measured"
            facts += [self.names.source(outcome), self.names.hardware(outcome.record)]
            facts += self.names.revision(outcome)
        title = f"{self.word(kind)}: {' · '.join(facts)}"
        return tag("span", self._text(found), class_="value", data_kind=kind, title=title)

    def claim(self, snippet: Snippet, name: str) -> str:
        candidates = self.results.preferring(snippet.id, self.machine)
        outcome = next((o for o in candidates if o.claims.get(name) is not None), None)
        if outcome is None:
            return mark("skipped", "–", self.word("unchecked"))
        if not outcome.claims[name]:
            return tag("span", self.failure(outcome, name), class_="claim", data_claim="fails")
        where = f" · {self.names.source(outcome)}" if outcome.machine else ""
        label = f"{self.word('holds')}: {snippet.id}{where}"
        label = " · ".join([label, *self.names.revision(outcome)])
        return mark("holds", "✓", label) + self._origin(outcome)

    def failure(self, outcome: MachineResult, claim: str) -> str:
        verdict = self.word("fails on", self.names.source(outcome, in_sentence=True))
        if outcome.machine in (None, THIS_MACHINE) and not self.names.is_on_host(outcome):
            verdict = self.word("fails")
        figures = ", ".join(
            f"{escape(name.replace('_', ' '))} = {self._text(outcome.values[name])}"
            for name in self._figures_behind(outcome, claim)
        )
        return f"✗ {escape(verdict)}" + (f" ({figures})" if figures else "")

    def listing_output(self, snippet: Snippet) -> str:
        outcome = self.results.quoted(snippet.id, self.machine)
        content = self._notice(snippet)
        if outcome and outcome.record and (output := outcome.record.data["output"].rstrip()):
            origin = " · ".join([self._origin(outcome), *self._revision(outcome)])
            content += self.output(output, origin)
        return content

    def output(self, printed: str, origin: str = "") -> str:
        label = tag("div", escape(self.word("output")) + origin, class_="output-label")
        return label + tag("pre", tag("samp", escape(printed)), tabindex=0)

    def result(self, snippet: Snippet) -> str:
        if (outcome := self.results.quoted(snippet.id, self.machine)) is None:
            return self._notice(snippet)
        shown = outcome.drawing.exhibits[self.page.lang]
        content = "".join(
            self.figure(p) if isinstance(p, DrawnFigure) else table_html(p) for p in shown.parts
        )
        caption = with_code(shown.caption)
        if snippet.kind != "diagram":
            caption += tag("span", self._provenance(outcome), class_="provenance")
        return self._notice(snippet) + tag("figure", content + tag("figcaption", caption))

    def figure(self, part: DrawnFigure) -> str:
        dark = part.svg
        for light_colour, dark_colour in DARK_COLOURS.items():
            dark = dark.replace(light_colour, dark_colour)
        name, images = digest(part.svg), ""
        for theme, svg in [("light", part.svg), ("dark", dark)]:
            source = self.link_to(f"figures/{name}-{theme}.svg", svg) + f"#only-{theme}"
            size = {"width": part.width, "height": part.height}
            images += tag("img", src=source, alt=part.alt, loading="lazy", **size)
        return tag("div", images, class_="figure")

    def _text(self, value: Quantity) -> str:
        return escape(spoken(self.page.lang, value.text))

    def _figures_behind(self, outcome: MachineResult, claim: str) -> list[str]:
        """Measured values that share words with the claim, then those that the page quotes."""
        words = set(claim.split("_"))
        quoted = {d.arguments for d in self.page.directives() if d.verb == "value"}

        def rank(name: str) -> tuple[bool, int, bool]:
            shared = len(words & set(name.split("_")))
            is_quoted = (outcome.snippet.id, name) in quoted
            return outcome.values[name].modelled, -shared, not is_quoted

        known = (name for name, value in outcome.values.items() if value.number is not None)
        return sorted(known, key=rank)[:MOST_FIGURES_BESIDE_A_CLAIM]

    def _origin(self, outcome: MachineResult | None) -> str:
        """Said wherever it is not what the machine's name would lead a reader to think."""
        if outcome is None or (
            outcome.machine in (None, self.machine) and not self.names.is_on_host(outcome)
        ):
            return ""
        return tag("small", f"\u00a0({escape(self.names.source(outcome))})", class_="borrowed")

    def _revision(self, outcome: MachineResult) -> list[str]:
        return [tag("i", note, class_="earlier") for note in self.names.revision(outcome)]

    def _notice(self, snippet: Snippet) -> str:
        own = self.results.on(snippet.id, self.machine)
        if own and not own.skipped:
            return ""
        name = self.names.name(self.machine)
        if own and own.skipped:
            notice = self.word("skipped", name, skip_reason(self.page.lang, own.skipped))
        else:
            notice = self.word("no record", name)
        if shown := self.results.quoted(snippet.id):
            notice += (
                f" {self.word('shown instead', self.names.source(shown, in_sentence=True))}"
            )
        elif own:
            notice += f" ({self.word('not measured')})"
        return tag("p", escape(notice), class_="skipped")

    def _provenance(self, outcome: MachineResult) -> str:
        snippet, record = outcome.snippet, outcome.record
        program = self.page.to_site + whole_program_path(snippet, self.page.lang)
        label = f"{self.word('whole program')} {escape(snippet.file_name)}"
        links = [tag("a", label, href=program, download="")]
        facts = [tag("b", self.word("modelled")), self.word("from assumptions")]
        if record:
            facts = [
                tag("b", self.word(outcome.kind)),
                tag("b", escape(self.names.source(outcome))),
                escape(self.names.hardware(record)),
                *self._revision(outcome),
            ]
            if record.dataset:
                size = min(record.dataset.values())
                count = f"{size:,}".replace(",", "\u00a0" if size >= 10_000 else "")
                sample = tag("mark", self.word("sample", count))
                facts.append(sample if record.on_sample else self.word("images", count))
            folder = (
                "build" if outcome.machine == THIS_MACHINE else f"records/{outcome.machine}"
            )
            href = self.link_to(f"data/{folder}/{record.snippet}.json", record.to_json())
            links.insert(0, tag("a", self.word("data"), href=href))
        return " · ".join(facts) + tag("span", " · ".join(["", *links]), class_="screen-only")


def mark(state: str, sign: str, label: str) -> str:
    return tag(
        "span",
        sign,
        class_="claim",
        data_claim=state,
        title=label,
        role="img",
        aria_label=label,
    )


def short_program_path(snippet: Snippet) -> str:
    return f"short/{snippet.id}.py"


def whole_program_path(snippet: Snippet, lang: str) -> str:
    return ("" if lang == "en" else f"{lang}/") + f"snippets/{snippet.id}.py"


def table_html(part: DrawnTable) -> str:
    rows = [[with_code(cell) for cell in row] for row in part.rows]
    return table([with_code(cell) for cell in part.header], rows, part.numeric)
