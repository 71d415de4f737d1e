"""Have Linux refuse the writes that Python never sees: a C library's, or another program's."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF, NO_NEW_PRIVILEGES = 444, 445, 446, 38
# From linux/landlock.h: to write a file, and to remove or make one of each kind.
CHANGES = 1 << 1 | sum(1 << bit for bit in range(4, 13))
MOVE, TRUNCATE = 1 << 13, 1 << 14  # since versions 2 and 3


def write_only_in(folders: Iterable[Path]) -> bool:
    """For this process and all that it starts. False where the system has no Landlock."""
    if sys.platform != "linux":
        return False
    libc = ctypes.CDLL(None)
    if (version := libc.syscall(CREATE_RULESET, None, 0, 1)) < 1:
        return False
    rights = CHANGES | MOVE * (version >= 2) | TRUNCATE * (version >= 3)
    rules = libc.syscall(CREATE_RULESET, struct.pack("Q", rights), 8, 0)
    for folder in (*folders, Path("/dev")):
        opened = os.open(folder, os.O_PATH)
        libc.syscall(ADD_RULE, rules, 1, struct.pack("=Qi", rights, opened), 0)
        os.close(opened)
    libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    return libc.syscall(RESTRICT_SELF, rules, 0) == 0
