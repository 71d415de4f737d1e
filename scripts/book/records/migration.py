"""Bring a record of an earlier format to today's. Nothing else knows the earlier ones."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from book.files import digest

FORMAT = 3
# Format 1 gave the reason for a skip only as an English sentence.
FORMAT_1_SENTENCES = {
    "compiler": r"needs a C\+\+ compiler",
    "package": r"needs the package (.*)",
    "device": r"needs a (\w+)(?: or (\w+))? device",
    "capability": r"needs a GPU of compute capability (.*) or later",
    "mps": r"needs what MPS lacks(?:: )?(.*)",
}


def checksum_of(fields: dict[str, Any]) -> str:
    return digest({name: value for name, value in fields.items() if name != "checksum"})


def migrated(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields are not yet validated, so whatever is wrong with them stays wrong."""
    if fields["format"] == FORMAT:
        return fields
    new = fields | {"format": FORMAT, "version": 1}
    if fields["format"] == 1:
        new["hash"] = format_1_hashes().get(str(fields.get("hash")), fields.get("hash"))
        if isinstance(fields.get("skipped"), str):
            new["skipped"] = format_1_reason(fields["skipped"])
    # Format 1 had no checksum, and that of format 2 was optional and covered the data alone.
    is_intact = fields.get("checksum") in (None, digest(fields.get("data")))
    return new | {"checksum": checksum_of(new) if is_intact else None}


@cache
def format_1_hashes() -> dict[str, str]:
    """Format 1 hashed the source's text: its hash of each released snippet, to today's kind."""
    return dict(json.loads(Path(__file__).with_name("format1_hashes.json").read_bytes()))


def format_1_reason(text: str) -> dict[str, Any]:
    for code, pattern in FORMAT_1_SENTENCES.items():
        if match := re.fullmatch(pattern, text):
            return {"text": text, "code": code, "arguments": list(filter(None, match.groups()))}
    return {"text": text}
