"""The HTML of the workshop's directives, and of the primer's Run button.

assets/scripts/workshop/ makes them work. Without it, the code stays there to be read.
"""

import ast
import json
import sys

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from book.files import digest
from book.pages.labs.links import download_button, notebook_buttons
from book.pages.source.page import edition_url
from book.pages.views.markup import escape, fence, html_block, tag
from book.pages.views.page_view import PageView
from book.pages.workshop import runtime
from book.pages.workshop.downloads import folder_files, workshop_notebook
from book.pages.workshop.stages import check_name, stage_page
from book.pages.workshop.words import script_words, workshop_word
from book.workshop.tasks import STAGES, finale, given_code, tasks, tasks_of

SCRIPTS = ("saved-work", "editor", "python", "blocks", "progress")
NOTEBOOK, FOLDER = "workshop/workshop.ipynb", "workshop/framework-workshop.zip"


def coloured(code: str) -> str:
    """Not marked as a Python block, which is a promise that it runs alone."""
    return str(highlight(code, PythonLexer(), HtmlFormatter(wrapcode=True)))


def needs_only_python(code: str) -> bool:
    imports = [
        n for n in ast.walk(ast.parse(code)) if isinstance(n, ast.Import | ast.ImportFrom)
    ]
    modules = {getattr(n, "module", None) or alias.name for n in imports for alias in n.names}
    return all(name.partition(".")[0] in sys.stdlib_module_names for name in modules)


class WorkshopBlocks:
    """Of one page. Each method gives Markdown."""

    def __init__(self, view: PageView) -> None:
        self.view, self.page, self.project = view, view.page, view.index.project
        self.has_scripts = False

    def directive(self, verb: str, name: str) -> str:
        check_name(verb, name)
        if verb == "task":
            return self._with_scripts(self._task(name))
        if verb == "finale":
            return self._with_scripts(self._runnable("finale", name, coloured(finale(name))))
        if verb == "given":
            content = tag("summary", self._word("given")) + coloured(given_code(name))
            return html_block(tag("details", content, class_="note given-code screen-only"))
        if name == "progress":
            return self._with_scripts(self._progress())
        if name == "work":
            return self._with_scripts(self._work_buttons())
        return html_block(self._downloads())

    def program(self, name: str, code: str) -> str:
        """A block of Python. In the primer it gets a Run button, if a browser can run it."""
        block = fence("python", code)
        if self.page.name.startswith("primer/") and needs_only_python(code):
            return f"{block}\n\n{self._with_scripts(self._runnable('program', name, ''))}"
        return block

    def _word(self, key: str, *arguments: object) -> str:
        return escape(workshop_word(self.page.lang, key, *arguments))

    def _button(self, action: str, extra: str = "", **attributes: object) -> str:
        label = self._word(action) + extra
        return tag(
            "button", label, type="button", class_="md-button", data_action=action, **attributes
        )

    def _task(self, name: str) -> str:
        task = tasks()[name]
        marks = {"id": f"task-{name}", "data_task": name, "data_solution": task.solution}
        return self._runnable("task", name, coloured(task.stub), **marks)

    def _runnable(self, kind: str, name: str, code: str, **attributes: object) -> str:
        size = runtime.PYTHON_MB if kind == "program" else runtime.WITH_NUMPY_MB
        key = "size" if runtime.local_pyodide() else "size from"
        cost = tag("small", f" ({self._word(key, size, runtime.CDN_HOST)})", class_="cost")
        buttons = self._button("check" if kind == "task" else "run", cost)
        buttons += self._button("stop", hidden="")
        buttons += {"task": self._button("solution"), "program": self._button("edit")}.get(
            kind, ""
        )
        buttons += self._button("reset", hidden="")
        content = code + tag("div", buttons, class_="workshop-buttons screen-only")
        return tag(
            "div", content, class_="runnable", data_runs=kind, data_name=name, **attributes
        )

    def _work_buttons(self) -> str:
        content = self._button("export") + self._button("import") + tag("span", role="status")
        return tag("div", content, class_="workshop-buttons saved-work screen-only")

    def _progress(self) -> str:
        rows = ""
        for stage in STAGES:
            page = stage_page(self.project, self.page.lang, stage)
            url = self.page.to_edition + page.url
            links = " ".join(
                tag("a", tag("code", t.id), href=f"{url}#task-{t.id}", data_progress=t.id)
                for t in tasks_of(stage)
            )
            rows += tag("dt", tag("a", escape(page.title), href=url)) + tag("dd", links)
        return tag("div", tag("dl", rows), class_="workshop-progress")

    def _downloads(self) -> str:
        edition = edition_url(self.page.lang)
        self.view.files[edition + NOTEBOOK] = workshop_notebook(self.view)
        folder = self.view.link_to(edition + FOLDER, runtime.zipped(folder_files(self.view)))
        buttons = notebook_buttons(self.view, edition + NOTEBOOK)
        buttons += download_button(folder, workshop_word(self.page.lang, "folder"))
        return tag("div", buttons, class_="lab-links")

    def _with_scripts(self, html: str) -> str:
        """A page's first block brings the scripts and their settings."""
        if not self.has_scripts:
            self.has_scripts, assets = True, f"{self.page.to_edition}assets"
            tags = f'<link rel="stylesheet" href="{assets}/styles/workshop.css">' + "".join(
                tag("script", src=f"{assets}/scripts/workshop/{name}.js", defer="")
                for name in SCRIPTS
            )
            settings = json.dumps(self._settings(), ensure_ascii=False)
            html = tag("div", tags, class_="screen-only", data_workshop=settings) + html
        return html_block(html)

    def _settings(self) -> dict[str, object]:
        lang, local = self.page.lang, runtime.local_pyodide()
        package = runtime.zipped(runtime.package_files(self.project, lang))
        url = self.view.link_to(f"{edition_url(lang)}workshop/package.zip", package)
        self.view.files.update(local.files if local else {})
        return {
            "lang": lang,
            "words": script_words(lang),
            "worker": f"{self.page.to_edition}assets/scripts/workshop/worker.js",
            "pyodide": f"{self.page.to_site}pyodide/" if local else runtime.CDN,
            "wheel": local and local.wheel,
            # The query keeps a browser from pairing this page with older checks.
            "package": f"{url}?{digest(runtime.package_code())[:12]}",
            "notebook": self.page.to_edition + NOTEBOOK,
        }
