"""The workshop away from the site: one notebook, and a folder to check with pytest."""

import base64
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from nbformat import NotebookNode, v4

from book.errors import BookError
from book.pages.downloads import FOLDED, notebook_json, on_paper, without_the_site
from book.pages.source.page import HEADING, Directive, Fence, Page, Text
from book.pages.views.markup import fence
from book.pages.views.page_view import PageView
from book.pages.workshop.runtime import package_files, zipped
from book.pages.workshop.stages import WORKSHOP_VERBS, check_name, stage_page
from book.pages.workshop.words import workshop_word
from book.results.drawn import DrawnFigure
from book.workshop.folder import finale_file, stage_folder, task_file
from book.workshop.tasks import STAGES, finale, given_code, tasks

ANSWER = re.compile(r'^\?\?\? success "(.*)"\n    (.*)', re.MULTILINE)  # of one paragraph
FOLDED_ANSWER = r"<details><summary>\1</summary>\n\n\2\n\n</details>"
SET_UP = """\
# @title {title}
import base64, io, sys, tempfile, zipfile

package = "{package}"
sys.path.insert(0, tempfile.mkdtemp())
zipfile.ZipFile(io.BytesIO(base64.b64decode(package))).extractall(sys.path[0])
from workshop.notebook import add_magics

add_magics(get_ipython(), "{lang}")"""
COMMANDS = "$ pip install numpy pytest\n$ pytest -x\n$ python finale.py tensors"
TEST_FILE = """\
from pathlib import Path

import pytest

from workshop.folder import check_file
from workshop.tasks import tasks


@pytest.mark.parametrize("task", tasks())
def test_task(task):
    verdict = check_file(Path(__file__).parent, task, "{lang}")
    if not verdict.passed:
        pytest.fail(str(verdict), pytrace=False)
    print(verdict)
"""
FINALE_FILE = """\
import argparse
import sys
from pathlib import Path

from workshop.folder import run_finale_file
from workshop.tasks import STAGES

sys.stdout.reconfigure(errors="replace")  # not every console has every letter
parser = argparse.ArgumentParser()
parser.add_argument("stage", choices=STAGES)
verdict = run_finale_file(Path(__file__).parent, parser.parse_args().stage, "{lang}")
print(verdict)
raise SystemExit(not verdict.passed)
"""


class Code(NamedTuple):
    source: str
    magic: str = ""  # the first line of its cell
    file: str = ""  # in the folder; without one, it is shown in the stage's README


def picture(view: PageView, snippet_id: str) -> str:
    exhibit = view.results.available(snippet_id)[0].drawing.exhibits[view.lang]
    images = []
    for figure in (part for part in exhibit.parts if isinstance(part, DrawnFigure)):
        svg = base64.b64encode(on_paper(figure).encode()).decode()
        images.append(f"![{figure.alt}](data:image/svg+xml;base64,{svg})")
    return "\n\n".join([*images, exhibit.caption])


def piece_of(view: PageView, page: Page, part: Text | Fence | Directive) -> str | Code:
    if isinstance(part, Text):
        heading = HEADING.fullmatch(part.text)
        return f"{heading[1]} {heading[2]}" if heading else without_the_site(page, part.text)
    if isinstance(part, Fence):
        return fence(part.info, part.body)
    name = part.arguments[0]
    if part.verb in WORKSHOP_VERBS:
        check_name(part.verb, name)
    match part.verb:
        case "task":
            return Code(tasks()[name].stub, f"%%task {name}\n", task_file(tasks()[name]))
        case "finale":
            return Code(finale(name), f"%%finale {name}\n", finale_file(name))
        case "listing":
            return Code(view.index[name].source)
        case "result":
            return picture(view, name)
        case "workshop":
            return ""
        case "given":
            summary = f"<summary>{workshop_word(view.lang, 'given')}</summary>"
            return f"<details>{summary}\n\n{fence('python', given_code(name))}\n\n</details>"
    raise BookError(f"a stage of the workshop cannot hold a '{part.verb}' directive")


def markdown_of(lines: list[str]) -> str:
    return ANSWER.sub(FOLDED_ANSWER, "\n".join(lines)).strip()


def pieces(view: PageView, stage: str) -> Iterator[str | Code]:
    """A stage's page as runs of plain Markdown, and code."""
    page, lines = stage_page(view.index.project, view.lang, stage), []
    for part in page.parts:
        with page.blame(part.line):
            piece = piece_of(view, page, part)
        if isinstance(piece, str):
            lines.append(piece)
        else:
            yield from (markdown_of(lines), piece)
            lines.clear()
    yield markdown_of(lines)


def workshop_notebook(view: PageView) -> str:
    lang = view.lang
    package = base64.b64encode(zipped(package_files(view.index.project, lang))).decode()
    cells: list[NotebookNode] = [
        v4.new_markdown_cell(f"# {view.page.title}\n\n{workshop_word(lang, 'notebook guide')}"),
        v4.new_code_cell(
            SET_UP.format(title=workshop_word(lang, "set-up"), package=package, lang=lang),
            metadata=FOLDED,
        ),
    ]
    for piece in (piece for stage in STAGES for piece in pieces(view, stage) if piece):
        if isinstance(piece, Code):
            cells.append(v4.new_code_cell(piece.magic + piece.source.rstrip()))
        else:
            cells.append(v4.new_markdown_cell(piece))
    return notebook_json(cells)


def folder_files(view: PageView) -> dict[str, str]:
    guide = workshop_word(view.lang, "folder guide")
    files = package_files(view.index.project, view.lang) | {
        "README.md": f"# {view.page.title}\n\n{guide}\n\n{fence('console', COMMANDS)}\n",
        "test_tasks.py": TEST_FILE.format(lang=view.lang),
        "finale.py": FINALE_FILE.format(lang=view.lang),
    }
    for stage in STAGES:
        readme = []
        for piece in pieces(view, stage):
            if isinstance(piece, str):
                readme.append(piece)
            elif piece.file:
                files[piece.file] = piece.source
                readme.append("[`{0}`]({0})".format(posixpath.basename(piece.file)))
            else:
                readme.append(fence("python", piece.source))
        files[f"{stage_folder(stage)}/README.md"] = "\n\n".join(readme).rstrip() + "\n"
    return {f"framework-workshop/{name}": text for name, text in files.items()}
