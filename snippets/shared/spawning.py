"""What a program needs before it can start more processes."""

import os


def runs_from_a_file() -> bool:
    """A new process gets its code by importing this file, and a notebook cell is no file."""
    if os.path.isfile(globals().get("__file__", "")):
        return True
    print("This needs a file for its processes to import: save it, and run `python FILE`.")
    return False
