"""The Python that a page runs: Pyodide, NumPy, and the workshop's own package."""

import io
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from book.errors import BookError
from book.pages.workshop.corpus import corpus
from book.project import Project
from book.workshop.tasks import HERE
from book.workshop.text import TEXT_FILE

PYODIDE_VERSION = "314.0.8"  # .ci/fetch-pyodide has it too
CDN_HOST = "cdn.jsdelivr.net"
CDN = f"https://{CDN_HOST}/pyodide/v{PYODIDE_VERSION}/full/"
PYODIDE_FILES = (
    *("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"),
    *("pyodide-lock.json", "python_stdlib.zip"),
)
PYTHON_MB, WITH_NUMPY_MB = 14, 19  # before any compression by the server


@dataclass(frozen=True)
class LocalPyodide:
    wheel: str  # NumPy's file name
    files: dict[str, bytes]  # by path from the site's root


def pyodide_paths() -> list[Path]:
    """What BOOK_PYODIDE gives the site, with NumPy's wheel last. None of it, if it is unset."""
    if not (name := os.environ.get("BOOK_PYODIDE")):
        return []
    folder = Path(name).expanduser()
    wheels = sorted(folder.glob("numpy-*wasm32.whl"))
    missing = [file for file in PYODIDE_FILES if not (folder / file).is_file()]
    if missing or not wheels:
        raise BookError(
            f"BOOK_PYODIDE names {folder}, which lacks {(missing or ['a NumPy wheel'])[0]}: "
            "fill it with .ci/fetch-pyodide"
        )
    return [*(folder / file for file in PYODIDE_FILES), wheels[-1]]


def pyodide_key() -> list[tuple[str, int]]:
    return [(str(path), path.stat().st_mtime_ns) for path in pyodide_paths()]


@lru_cache(maxsize=1)
def read_pyodide(*key: tuple[str, int]) -> LocalPyodide:
    paths = [Path(name) for name, _ in key]
    return LocalPyodide(paths[-1].name, {f"pyodide/{p.name}": p.read_bytes() for p in paths})


def local_pyodide() -> LocalPyodide | None:
    return read_pyodide(*key) if (key := pyodide_key()) else None


@cache
def package_code() -> dict[str, str]:
    paths = sorted(path for path in HERE.rglob("*") if path.suffix in (".py", ".toml"))
    return {path.relative_to(HERE).as_posix(): path.read_text("utf-8") for path in paths}


def package_files(project: Project, lang: str) -> dict[str, str]:
    files = package_code() | {TEXT_FILE.name: corpus(project, lang)}
    return {f"workshop/{name}": text for name, text in files.items()}


def zipped(files: Mapping[str, str]) -> bytes:
    return zip_of(tuple(files.items()))


@lru_cache(maxsize=8)
def zip_of(files: tuple[tuple[str, str], ...]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files:
            entry = zipfile.ZipInfo(name)  # with a fixed date, so that builds are alike
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()
