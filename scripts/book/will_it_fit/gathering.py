"""Each model's table: the published one, or one that today's predictor makes, cached."""

import gc
import json
import os
import tempfile
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from book.console import print_message
from book.files import digest, read_cached, read_text, write_atomically, write_cached
from book.measure.isolation import Isolated
from book.project import PACKAGE, Project
from book.will_it_fit.catalogue import MODELS

PUBLISHED = Path(__file__).with_name("published")
MOST_PROCESSES, SECONDS_A_MODEL = 4, 600
# The predictor's files that can change a table.
DECIDING = (
    *("trace.py", "capture/**/*", "workloads/*", "workloads/hugging_face/*", "passes/*"),
    *("pricing/*", "hardware/machine.py", "hardware/gpus.json", "render/words.py"),
    *("render/outline.py", "advice/trust.py", "routing.py"),
)


def code_key() -> str:
    files = [path for pattern in DECIDING for path in (PACKAGE / "predictor").glob(pattern)]
    files = [p for p in (*files, *PUBLISHED.parent.glob("*")) if p.suffix in (".py", ".json")]
    errors = json.loads(read_text(PACKAGE / "predictor/advice/accuracy.json"))["gpu"]
    return digest([errors, *(read_text(path) for path in sorted(files, key=Path.as_posix))])


def published_tables() -> dict[str, str]:
    return {name: read_text(PUBLISHED / f"{name}.json") for name in MODELS}


def current_tables(project: Project, may_trace: bool) -> dict[str, str]:
    if read_text(PUBLISHED / "key.txt") != code_key():
        if may_trace and find_spec("transformers"):
            return made_tables(project)
        print_message(
            "will-it-fit: an earlier predictor's tables; `book will-it-fit` remakes them"
        )
    return published_tables()


def publish_tables(project: Project) -> None:
    for name, table in made_tables(project).items():
        write_atomically(PUBLISHED / f"{name}.json", table)
    write_atomically(PUBLISHED / "key.txt", code_key())
    print_message(f"will-it-fit: saved {len(MODELS)} tables in {PUBLISHED}")


def made_tables(project: Project) -> dict[str, str]:
    folder = project.cache / "will-it-fit" / code_key()
    if missing := [name for name in MODELS if read_cached(folder / name) is None]:
        print_message(f"will-it-fit: tracing {len(missing)} models")
        count = min(os.cpu_count() or 1, MOST_PROCESSES, len(missing))
        # The longest first, so that the processes end together.
        missing.sort(key=lambda name: -len(MODELS[name].methods) * len(MODELS[name].regimes))
        with ExitStack() as stack:
            claims = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="book-")))
            job, limit = (
                partial(make_tables, folder, missing, claims),
                SECONDS_A_MODEL * len(missing),
            )
            running = [
                stack.enter_context(Isolated("will-it-fit", job, limit)) for _ in range(count)
            ]
            for process in running:
                process.result()
    return {name: read_cached(folder / name) for name in MODELS}


def make_tables(folder: Path, names: list[str], claims: Path) -> None:
    from book.will_it_fit.tables import table_of  # it imports torch and transformers

    gc.set_threshold(100_000)  # or a third of the time goes in searching for garbage
    for name in names:
        try:
            (claims / name).mkdir()
        except FileExistsError:  # another process has it
            continue
        write_cached(folder / name, table_of(name))
