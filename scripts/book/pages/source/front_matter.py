"""The settings at the top of a page, found where MkDocs finds them."""

import re
from typing import Any

import yaml

from book.errors import BookError, unknown

FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)(?:\.\.\.|---)[ \t]*\n", re.DOTALL)
# Without its marks, MkDocs would print it, or take it for settings that the book never sees.
ASTRAY = re.compile(r"\s*(---[ \t]*\n|[\w-]+:)")
KEYS: dict[str, tuple[tuple[type, ...], str]] = {
    "order": ((int, float), "a number"),
    "download": ((bool,), "true or false, without quotes"),
    **dict.fromkeys(["name", "title", "description"], ((str,), "text")),
}
KEYS_OF_THE_THEME = ("hide", "icon", "search", "status", "subtitle", "tags", "template")


def read_front_matter(source: str) -> dict[str, Any]:
    if not (found := FRONT_MATTER.match(source)):
        if ASTRAY.match(source):
            raise BookError("front matter starts with --- on line 1, and ends with --- too")
        return {}
    try:
        meta = yaml.safe_load(found[1]) or {}
    except (yaml.YAMLError, ValueError) as error:
        raise BookError(
            f"the front matter is not YAML: {' '.join(str(error).split())}"
        ) from None
    if not isinstance(meta, dict):
        raise BookError("the front matter needs `name: value` lines")
    for key, value in meta.items():
        if key not in KEYS and key not in KEYS_OF_THE_THEME:
            raise unknown("front-matter key", str(key), [*KEYS, *KEYS_OF_THE_THEME])
        if key in KEYS and type(value) not in KEYS[key][0]:
            raise BookError(f"`{key}` is {KEYS[key][1]}")
    return meta
