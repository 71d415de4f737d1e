"""What a short program of plain Python prints. It needs no record, since it times nothing."""

import subprocess
import sys
from functools import cache

from book.errors import BookError
from book.snippets.programs import short_code, short_program
from book.snippets.snippet import Snippet

TIME_LIMIT = 60  # seconds
SAME_EVERYWHERE = sys.stdlib_module_names - {"time", "timeit"}


def printed_by(snippet: Snippet, entry: str) -> str:
    """Nothing for a program whose output would depend on the machine."""
    imports = short_code(snippet, entry).imports
    if any(item.module.partition(".")[0] not in SAME_EVERYWHERE for item in imports):
        return ""
    return output_of(short_program(snippet, entry))


@cache
def output_of(program: str) -> str:
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-"]
    done = subprocess.run(
        command, input=program, capture_output=True, encoding="utf-8", timeout=TIME_LIMIT
    )
    if done.returncode:
        raise BookError(f"the program failed: {done.stderr.strip().splitlines()[-1]}")
    return done.stdout.rstrip()
