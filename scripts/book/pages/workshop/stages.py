"""The workshop's pages, and what its directives may name."""

from book.errors import unknown
from book.pages.source.page import Directive, Page
from book.project import Project
from book.workshop.tasks import STAGES, tasks

WORKSHOP_VERBS = ("task", "given", "finale", "workshop")


def stage_page(project: Project, lang: str, stage: str) -> Page:
    return Page.read(project, lang, f"workshop/{STAGES.index(stage) + 1}-{stage}.md")


def check_name(verb: str, name: str) -> None:
    kinds = {"task": ("task", tasks()), "workshop": ("part", ("progress", "work", "downloads"))}
    kind, known = kinds.get(verb, ("stage", STAGES))
    if name not in known:
        raise unknown(kind, name, known)


def snippets_of_workshop(directive: Directive, page: Page, project: Project) -> list[str]:
    """The downloads hold every stage's figure."""
    check_name(directive.verb, name := directive.arguments[0])
    if name != "downloads":
        return []
    pages = [stage_page(project, page.lang, stage) for stage in STAGES]
    return [d.arguments[0] for p in pages for d in p.directives() if d.verb == "result"]
