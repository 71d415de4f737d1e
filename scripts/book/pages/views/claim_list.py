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
            content = title + by_section(view, sentences, group != HOLD)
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


def by_section(view: PageView, sentences: Sequence[ClaimSentence], with_verdicts: bool) -> str:
    """A sentence says "it" and "both", so each stands under the title of its section."""
    html = ""
    for (title, heading), members in groupby(sentences, lambda s: (s.page.title, s.heading)):
        items = []
        for _, claims in groupby(members, lambda s: s.markdown):  # a sentence may make several
            first, *others = claims
            marks = dict.fromkeys(verdicts(view, s) for s in (first, *others) if with_verdicts)
            items.append(linked(view, first) + "".join(marks))
        html += tag("p", with_code(" › ".join(filter(None, [title, heading]))), class_="place")
        html += tag("ul", "".join(tag("li", item) for item in items))
    return html


def linked(view: PageView, sentence: ClaimSentence) -> str:
    def value(directive: Directive) -> str:
        snippet_id, *names = directive.arguments
        return view.value(view.index[snippet_id], *names)

    with sentence.page.blame(sentence.line):
        text = replace_directives(
            keep_numbers_together(sentence.markdown), sentence.line, value
        )
    anchor = claim_anchor(sentence.snippet_id, sentence.name)
    return tag("a", as_html(text), href=f"{view.page.to_edition}{sentence.page.url}#{anchor}")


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
    return "".join(lines)


def listed(view: PageView, outcomes: Sequence[MachineResult]) -> str:
    named, rest = outcomes[:MOST_MACHINES_NAMED], outcomes[MOST_MACHINES_NAMED:]
    names = ", ".join(view.own.names.source(outcome, in_sentence=True) for outcome in named)
    return view.word("and more", names, len(rest)) if rest else names
