"""Run the reader's code: limit what it prints, and say where it went wrong."""

import io
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from typing import Any

from .words import word

MOST_PRINTED = 20_000  # characters of one run
MOST_SHOWN = 600  # characters of one value or error


@dataclass
class Verdict:
    passed: bool
    message: str
    facts: list[tuple[str, str]] = field(default_factory=list)  # a label, and code or a value
    hint: str = ""
    note: str = ""
    line: int | None = None  # at fault, in the code that was sent

    def __str__(self) -> str:
        facts = [f"{label}:\n    " + text.replace("\n", "\n    ") for label, text in self.facts]
        return "\n".join(filter(None, [self.message, *facts, self.hint, self.note]))


class Printer(io.TextIOBase):
    def __init__(self, show: Callable[[str], object], lang: str) -> None:
        self.show, self.lang, self.room = show, lang, MOST_PRINTED

    def write(self, text: str) -> int:
        if text and self.room >= 0:
            self.show(text[: self.room].encode(errors="replace").decode())
            self.room -= len(text)
            if self.room < 0:
                self.show(f"\n{word(self.lang, 'cut', MOST_PRINTED)}\n")
        return len(text)


@contextmanager
def printing(lang: str, show: Callable[[str], object] | None = None) -> Iterator[None]:
    printer: Any = Printer(show or sys.stdout.write, lang)
    with redirect_stdout(printer), redirect_stderr(printer):
        yield


def file_name(name: str) -> str:
    return f"<your {name}>"


def execute_source(source: str, name: str, names: dict[str, Any]) -> None:
    file = file_name(name)
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec", dont_inherit=True), names)


def shortened(text: str) -> str:
    return text if len(text) <= MOST_SHOWN else text[:MOST_SHOWN] + "…"


def describe(error: BaseException, name: str) -> tuple[str, int | None]:
    """The reader's lines that led to the error, with it; and the last of them in `name`."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno, frame.line) for frame in frames]
    message, caret = str(error), ""
    if isinstance(error, SyntaxError):
        text = error.text or ""
        places.append((error.filename or "", error.lineno, text.strip()))
        message = error.msg
        if places[-1][0].startswith("<your ") and text.strip() and error.offset:
            caret = " " * max(4, 3 + error.offset - len(text) + len(text.lstrip())) + "^\n"
    places = list(dict.fromkeys(place for place in places if place[0].startswith("<your ")))
    shown = "".join(
        f"{file[len('<your ') : -1]}, line {line}\n    {shortened(text or '')}\n"
        for file, line, text in places[-3:]
    )
    lines = [line for file, line, _ in places if file == file_name(name)]
    summary = shortened(f"{type(error).__name__}: {message}".removesuffix(": "))
    return shown + caret + summary, lines[-1] if lines else None


def error_verdict(error: BaseException, name: str, lang: str) -> Verdict:
    text, line = describe(error, name)
    message = word(lang, "error at", line) if line else word(lang, "error")
    return Verdict(False, message, [(word(lang, "python says"), text)], line=line)


def run_program(source: str, lang: str, names: dict[str, Any] | None = None) -> Verdict:
    try:
        execute_source(source, "program", {**(names or {}), "__name__": "__main__"})
    except (Exception, SystemExit) as error:
        if not isinstance(error, SystemExit) or error.code:
            return error_verdict(error, "program", lang)
    return Verdict(True, word(lang, "finished"))
