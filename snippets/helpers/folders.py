"""Where the book keeps its "data" and its "cache". A short program may use this helper."""

import os
from pathlib import Path


def user_folder(name: str) -> Path:
    at = os.getenv("XDG_CACHE_HOME") or os.getenv("LOCALAPPDATA") or "~/.cache"
    return Path(os.getenv(f"BOOK_{name.upper()}") or f"{at}/framework-book/{name}").expanduser()
