"""Every measured claim as its sentence, with the differences between machines first."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from markdown import Markdown

from book.pages.source.claim_sentences import ClaimSentence, claim_sentences
from book.pages.source.page import Directive, replace_directives
from book.pages.views.markup import escape, keep_numbers_together, tag, with_code
from book.pages.views.page_view import PageView, claim_anchor
from book.results.results import MachineResult

MOST_MACHINES_NAMED = 4
SENTENCES_OF_LEAD_IN = 2
MATHS = {"pymdownx.arithmatex": {"generic": True, "inline_syntax": ["dollar"]}}
MARKDOWN = Markdown(extensions=list(MATHS), extension_configs=MATHS)
FAIL, SOME, UNCHECKED, HOLD = GROUPS = (
    "claims that fail",
    "claims of some",
    "claims unchecked",
    "claims that hold",
)


def claim_list(view: PageView) -> str:
    groups: dict[str, list[ClaimSentence]] = {group: [] for group in GROUPS}
    for sentence in claim_sentences(view.index.project, view.lang):
        with sentence.page.blame(sentence.line):
            if view.index[sentence.snippet_id].needs_record:
                groups[group_of(view, sentence)].append(sentence)
    html = "" if groups[FAIL] else tag("p", view.word("no claim fails"))
    for group, sentences in groups.items():
        if sentences:
            title = tag("summary", view.word(group, len(sentences)))
            content = title + by_experiment(view, sentences)
            kind = {FAIL: "failure", HOLD: "success"}.get(group, "note")
            is_open = None if group == HOLD else ""
            html += tag("details", content, class_=kind, open=is_open, data_group=group)
    return tag("div", html, class_="claim-list")


def group_of(view: PageView, sentence: ClaimSentence) -> str:
    verdicts = {o.claims.get(sentence.name) for o in view.results.outcomes[sentence.snippet_id]}
    if False in verdicts:
        return FAIL
    if True not in verdicts:
        return UNCHECKED
    return SOME if None in verdicts else HOLD


def by_experiment(view: PageView, sentences: Sequence[ClaimSentence]) -> str:
    """A sentence says "it" and "both", so it follows its section, caption and lead-in."""
    html = ""
    for (*place, snippet_id), members in groupby(
        sentences, lambda s: (s.page.title, s.heading, s.snippet_id)
    ):
        items, said = [], set[str]()
        for _, claims in groupby(members, lambda s: s.markdown):  # a sentence may make several
            first, *others = claims
            lead_in = [s for s in first.lead_in[-SENTENCES_OF_LEAD_IN:] if s not in said]
            said |= {*lead_in, first.markdown}
            marks = dict.fromkeys(verdicts(view, s) for s in (first, *others))
            items.append(in_context(view, first, " ".join(lead_in)) + "".join(marks))
        html += tag("p", with_code(" › ".join(filter(None, place))), class_="place")
        if shown := view.results.quoted(snippet_id):
            html += tag(
                "p", with_code(shown.drawing.exhibits[view.lang].caption), class_="about"
            )
        html += tag("ul", "".join(tag("li", item) for item in items))
    return html


def in_context(view: PageView, sentence: ClaimSentence, lead_in: str) -> str:
    def value(directive: Directive) -> str:
        snippet_id, *names = directive.arguments
        return view.value(view.index[snippet_id], *names)

    def expanded(markdown: str) -> str:
        with sentence.page.blame(sentence.line):
            text = replace_directives(keep_numbers_together(markdown), sentence.line, value)
        return as_html(text)

    anchor = claim_anchor(sentence.snippet_id, sentence.name)
    href = f"{view.page.to_edition}{sentence.page.url}#{anchor}"
    link = tag("a", expanded(sentence.markdown), href=href)
    return f"{tag('span', expanded(lead_in), class_='lead-in')} {link}" if lead_in else link


@lru_cache(maxsize=4096)
def as_html(sentence: str) -> str:
    return MARKDOWN.reset().convert(sentence).removeprefix("<p>").removesuffix("</p>")


def verdicts(view: PageView, sentence: ClaimSentence) -> str:
    outcomes = view.results.available(sentence.snippet_id)
    lines = [
        tag("small", view.own.failure(outcome, sentence.name), class_="fails")
        for outcome in outcomes
        if outcome.claims.get(sentence.name) is False
    ]
    if holding := [o for o in outcomes if o.claims.get(sentence.name)]:
        text = f"✓ {view.word('holds on', listed(view, holding))}"
        lines.append(tag("small", escape(text), class_="holds"))
    checked = {o.machine for o in outcomes if o.claims.get(sentence.name) is not None}
    if rest := [view.machine_name(m) for m in view.results.choices if m not in checked]:
        lines.append(tag("small", escape(view.word("not checked on", shortened(view, rest)))))
    return "".join(lines)


def listed(view: PageView, outcomes: Sequence[MachineResult]) -> str:
    """With the size of the work, where an experiment lets that depend on the machine."""
    names = []
    for outcome in outcomes:
        name = view.own.names.source(outcome, in_sentence=True)
        workload = outcome.values.get("workload")
        names.append(view.word("at size", name, workload.text) if workload else name)
    return shortened(view, names)


def shortened(view: PageView, names: Sequence[str]) -> str:
    named, rest = ", ".join(names[:MOST_MACHINES_NAMED]), names[MOST_MACHINES_NAMED:]
    return view.word("and more", named, len(rest)) if rest else named
