"""One page's results, values and claims, for every machine.

The page holds the build's machine alone, so it does not grow with the number of machines. Each
other machine has a script that holds what differs, and assets/scripts/machines.js swaps it in.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable

from book.errors import BookError, unknown
from book.pages.source.page import Page
from book.pages.views.machine_view import MachineView, SiteFiles
from book.pages.views.markup import escape, tag
from book.results.results import Results
from book.snippets.index import SnippetIndex
from book.snippets.snippet import Snippet


class PageView:
    def __init__(
        self, page: Page, index: SnippetIndex, results: Results, files: SiteFiles
    ) -> None:
        """Whatever the HTML links to is added to `files`."""
        self.page = page
        self.lang = page.lang
        self.index = index
        self.results = results
        self.files = files
        self.own = MachineView(page, results, files, results.own_machine)
        self._others = [MachineView(page, results, files, m) for m in results.choices[1:]]
        self._scripts: defaultdict[str, str] = defaultdict(str)
        self._quoted: set[str] = set()
        self._anchors: Counter[str] = Counter()

    def word(self, key: str, *arguments: object) -> str:
        return self.own.word(key, *arguments)

    def link_to(self, path: str, content: str | bytes) -> str:
        return self.own.link_to(path, content)

    def machine_name(self, machine: str | None) -> str:
        return self.own.names.name(machine)

    def following(
        self, element: str, key: str, render: Callable[[MachineView], str], **attributes: object
    ) -> str:
        """An element whose content follows the reader's machine. `key` names that content."""
        own = render(self.own)
        follows = self._offer(key, render, own)
        return tag(element, own, **attributes, data_follows=key if follows else None)

    def own_hardware(self) -> str:
        """The machine behind the values that the page has quoted so far."""

        def hardware(view: MachineView) -> str:
            outcomes = (self.results.on(name, view.machine) for name in sorted(self._quoted))
            return view.names.behind(view.machine, outcomes)

        def note(view: MachineView) -> str:
            return escape(self.word("page machine", found)) if (found := hardware(view)) else ""

        self._offer("note", note, note(self.own))
        return hardware(self.own)

    def listing_output(self, snippet: Snippet) -> str:
        self._quoted.add(snippet.id)
        return self.following(
            "div",
            snippet.id,
            lambda view: view.listing_output(snippet),
            class_="output",
            data_listing=snippet.id,
        )

    def result(self, snippet: Snippet) -> str:
        self._quoted.add(snippet.id)
        return self.following(
            "div",
            snippet.id,
            lambda view: view.result(snippet),
            class_=f"exhibit {snippet.kind}",
            id=self._unique(f"result-{snippet.id.replace('/', '-')}"),
            data_snippet=snippet.id,
            data_kind=shown.kind if (shown := self.results.quoted(snippet.id)) else "measured",
        )

    def value(self, snippet: Snippet, name: str, machine: str | None = None) -> str:
        self._check_name(snippet, "values", name)
        if machine is not None:
            if machine not in self.results.machines:
                raise unknown("machine", machine, self.results.machines)
            return self.own.bare_value(self.results.on(snippet.id, machine), name)
        if not snippet.needs_record:
            return self.own.value(snippet, name)
        self._quoted.add(snippet.id)
        return self.following("span", f"{snippet.id}:{name}", lambda v: v.value(snippet, name))

    def claim(self, snippet: Snippet, name: str) -> str:
        self._check_name(snippet, "claims", name)
        self._quoted.add(snippet.id)
        return self.following(
            "span",
            f"{snippet.id}?{name}",
            lambda view: view.claim(snippet, name),
            id=self._unique(claim_anchor(snippet.id, name)),
        )

    def _offer(self, key: str, render: Callable[[MachineView], str], own: str) -> bool:
        """Add the other machines' HTML to their scripts. True if any differs from `own`."""
        differs = False
        for view in self._others:
            if (html := render(view)) != own:
                arguments = json.dumps([view.machine, key, html], ensure_ascii=False)[1:-1]
                self._scripts[view.machine] += f"Machines.offer({arguments});\n"
                differs = True
            self.files[script_path(self.page, view.machine)] = self._scripts[view.machine]
        return differs

    def _unique(self, anchor: str) -> str:
        self._anchors[anchor] += 1
        return anchor + "-again" * (self._anchors[anchor] - 1)

    def _check_name(self, snippet: Snippet, kind: str, name: str) -> None:
        if snippet.kind not in ("experiment", "model"):
            raise BookError(f"{snippet.id} is a {snippet.kind}, which has no {kind}")
        outcomes = self.results.available(snippet.id)
        known = {known for outcome in outcomes for known in getattr(outcome, kind)}
        if outcomes and name not in known:
            raise unknown(f"{kind[:-1]} of {snippet.id}", name, known)


def claim_anchor(snippet_id: str, name: str) -> str:
    return f"claim-{snippet_id.replace('/', '-')}-{name}"


def script_path(page: Page, machine: str) -> str:
    return f"by-machine/{machine}/{page.lang}/{page.name.removesuffix('.md')}.js"
