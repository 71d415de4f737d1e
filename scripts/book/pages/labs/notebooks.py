"""A lab as a notebook to download and run. It quotes one machine, in plain text."""

import re

from nbformat import NotebookNode, v4

from book.pages.downloads import FOLDED, notebook_json, on_paper, without_the_site
from book.pages.expansion import DirectiveExpander
from book.pages.labs.cells import Cell, LabPart, lab_parts
from book.pages.labs.words import lab_word
from book.pages.source.page import (
    CODE_SPAN,
    HEADING,
    INLINE_VERBS,
    Directive,
    Fence,
    Text,
    replace_directives,
)
from book.pages.views.machine_view import table_html
from book.pages.views.markup import escape, fence, keep_numbers_together
from book.pages.views.words import spoken
from book.results.drawn import DrawnFigure
from book.results.results import MachineResult
from book.snippets.snippet import Snippet

CALLOUT = re.compile(r'(!!!|\?\?\?\+?) +(\w+)(?: +"(.*)")? *')
# On the site a formula has no space just inside its dollars. Jupyter pairs any two.
DOLLAR = re.compile(CODE_SPAN + r"|\$\$|\$(?!\s)(?:\\.|[^\\$`])+?(?<!\s)\$|(?P<price>\\?\$)")


class Notebook:
    def __init__(self, expander: DirectiveExpander) -> None:
        self.page, self.view, self.index = expander.page, expander.view, expander.index
        self.results = expander.view.results
        self.cells: list[NotebookNode] = []
        self.prose: list[str] = []
        self.callout_end: str | None = None

    def to_json(self) -> str:
        for part in self._parts():
            with self.page.blame(part.line):
                if isinstance(part, Text):
                    self._add_text(part)
                elif isinstance(part, Fence):
                    self.prose.append(fence(part.info, part.body))
                elif isinstance(part, Cell):
                    self._close_prose()
                    self._add_cell(part)
        self._close_prose()
        self._introduce()
        return notebook_json(self.cells)

    def _parts(self) -> list[LabPart]:
        return lab_parts(self.page, self.index)

    def _add_text(self, part: Text) -> None:
        text = without_the_site(self.page, part.text)
        text = DOLLAR.sub(lambda m: r"<span>\$</span>" if m["price"] else m[0], text)
        text = replace_directives(keep_numbers_together(text), part.line, self._inline)
        if text[:1].strip():
            self._close_callout()
        if self.callout_end:
            text = text.removeprefix("    ")
        elif heading := HEADING.fullmatch(text):
            self._close_prose()
            text = f"{heading[1]} {heading[2]}"
        elif callout := CALLOUT.fullmatch(text):
            marks, kind, title = callout[1], callout[2], callout[3] or callout[2].title()
            if marks == "!!!":
                text = f'<div class="admonition {kind}">'
                text += f'<p class="admonition-title"><b>{title}</b></p>\n'
            else:
                text = f'<details class="{kind}"><summary>{title}</summary>\n'
            self.callout_end = "\n</div>\n" if marks == "!!!" else "\n</details>\n"
        self.prose.append(text)

    def _inline(self, directive: Directive) -> str:
        snippet_id, name, *machine = directive.arguments
        outcome = (
            self.results.on(snippet_id, *machine)
            if machine
            else self.results.quoted(snippet_id)
        )
        if directive.verb == "claim":
            held = outcome.claims.get(name) if outcome else None
            if outcome is None or held is None:
                return ""
            own = outcome.machine in (None, self.results.own_machine)
            fails = (
                self.view.word("fails") if own else self.view.word("fails on", outcome.machine)
            )
            return "✓" + self._borrowed(outcome) if held else f"(✗ {escape(fails)})"
        value = outcome.values.get(name) if outcome else None
        if outcome is None or value is None or value.number is None:
            return self.view.word("not measured")
        text = spoken(self.view.page.lang, value.text)
        return escape(text) + ("" if machine or value.modelled else self._borrowed(outcome))

    def _borrowed(self, outcome: MachineResult) -> str:
        own = outcome.machine in (None, self.results.own_machine)
        return "" if own else f"\u00a0({escape(outcome.machine)})"

    def _close_callout(self) -> None:
        if self.callout_end:
            self.prose.append(self.callout_end)
        self.callout_end = None

    def _close_prose(self) -> None:
        self._close_callout()
        if text := "\n".join(self.prose).strip():
            self.cells.append(v4.new_markdown_cell(text))
        self.prose = []

    def _introduce(self) -> None:
        title, _, rest = self.cells[0]["source"].partition("\n")
        self.cells[0]["source"] = f"{title}\n\n{self._machine_note()}\n\n{rest}"

    def _machine_note(self) -> str:
        verbs, own = ("listing", "result", *INLINE_VERBS), self.results.own_machine
        quoted = (d.arguments[0] for d in self.page.directives() if d.verb in verbs)
        hardware = self.view.own.names.behind(own, map(self.results.quoted, quoted))
        return f"*{escape(self.view.word('stored numbers', hardware))}*" if hardware else ""

    def _add_cell(self, cell: Cell) -> None:
        title = f"# @title {cell.folded_as}\n" if cell.folded_as else ""
        metadata = {**FOLDED, "tags": ["folded"]} if cell.folded_as else {}
        outputs = self._outputs(cell.output_of) if cell.output_of else []
        self.cells.append(
            v4.new_code_cell(title + cell.code, metadata=metadata, outputs=outputs)
        )

    def _outputs(self, snippet: Snippet) -> list[NotebookNode]:
        """What running the cell showed on the quoted machine."""
        outcome = self.results.quoted(snippet.id)
        if outcome is None:
            return []
        if snippet.kind == "listing":
            text = outcome.record.data["output"] if outcome.record else ""
            return [v4.new_output("stream", text=text)] if text else []
        shown, outputs = outcome.drawing.exhibits[self.page.lang], []
        for part in shown.parts:
            if isinstance(part, DrawnFigure):
                outputs.append(display("image/svg+xml", on_paper(part)))
            else:
                outputs.append(display("text/html", table_html(part)))
        lines = [shown.caption.replace("`", "")]
        if outcome.values:
            lines += ["", lab_word(self.page.lang, "figures")]
            lines += [f"  {name} = {value.text}" for name, value in outcome.values.items()]
        return [*outputs, v4.new_output("stream", text="\n".join(lines) + "\n")]


def display(media_type: str, content: str) -> NotebookNode:
    return v4.new_output("display_data", {media_type: content})
