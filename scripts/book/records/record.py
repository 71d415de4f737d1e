"""Records: what one snippet measured on one machine, as a validated JSON file."""

import datetime
import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from book.errors import BookError
from book.measure.execute import MAX_BYTES
from book.measure.skips import SkipReason
from book.records.migration import FORMAT, checksum_of, migrated
from book.snippets.hashing import snippet_hash
from book.snippets.snippet import Snippet

FULL_TRAINING_SET = 60_000


def is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def is_count(value: object) -> bool:
    return type(value) is int and value > 0


def is_date(value: Any) -> bool:
    try:
        return bool(datetime.date.fromisoformat(value).isoformat() == value)
    except (TypeError, ValueError):
        return False


# What each field must be, and the test of that.
Rule = tuple[str, Callable[[Any], bool]]
TEXT: Rule = ("some text", is_text)
COUNT: Rule = ("a whole number above 0", is_count)
OBJECT: Rule = ("an object", lambda value: isinstance(value, dict))
FIELDS: dict[str, Rule] = {
    "snippet": TEXT,
    "version": COUNT,
    "hash": TEXT,
    "date": ("a date as YYYY-MM-DD", is_date),
    "machine": OBJECT,
    "seconds": ("a running time", lambda v: type(v) in (int, float) and 0 <= v < 1e6),
    "dataset": (
        "counts of images",
        lambda v: isinstance(v, dict) and all(map(is_count, v.values())),
    ),
    "skipped": ("null or a reason", lambda v: v is None or isinstance(v, dict)),
    "data": OBJECT,
}
MACHINE_FIELDS: dict[str, Rule] = {
    **dict.fromkeys(["cpu", "device_name", "os", "python", "torch"], TEXT),
    "device": ("cpu, cuda or mps", lambda value: value in ("cpu", "cuda", "mps")),
    "cores": COUNT,
    "threads": COUNT,
}


class BadRecord(BookError):
    pass


class NewerRecord(BadRecord):
    pass


@dataclass(frozen=True)
class Record:
    snippet: str
    version: int
    hash: str
    date: str
    machine: dict[str, Any]
    seconds: float
    dataset: dict[str, int]  # training images, for each data set that it read
    skipped: SkipReason | None
    data: dict[str, Any]

    def is_of(self, snippet: Snippet) -> bool:
        """Whether it measured the snippet's present code."""
        return self.version == snippet.version and self.hash == snippet_hash(snippet)

    @property
    def on_sample(self) -> bool:
        return any(size < FULL_TRAINING_SET for size in self.dataset.values())

    def to_json(self) -> str:
        """A field a line, so that a diff shows what changed."""
        skipped = self.skipped and asdict(self.skipped)
        fields = {"format": FORMAT, **vars(self), "skipped": skipped}
        fields["checksum"] = checksum_of(fields)
        lines = [
            f'"{key}": {json.dumps(value, allow_nan=False)}' for key, value in fields.items()
        ]
        return "{\n " + ",\n ".join(lines) + "\n}\n"


def finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


def finite_integer(text: str) -> int:
    finite(text)
    return int(text)


def refusal(path: Path, fault: str) -> BadRecord:
    snippet_id, machine = f"{path.parent.name}/{path.stem}", path.parent.parent.name
    return BadRecord(
        f"the record {path} {fault}: restore it or delete it, "
        f"or on its machine run `book measure {snippet_id} --save {machine}`"
    )


def read_record(path: Path, snippet_id: str) -> Record:
    if path.is_symlink() or not path.is_file():
        raise refusal(path, "is not a plain file")
    if path.stat().st_size > MAX_BYTES:
        raise refusal(path, "is larger than 5 MB")
    return parse_record(path, snippet_id, path.read_bytes())


@lru_cache(maxsize=4096)  # `serve` reads every record again after each edit
def parse_record(path: Path, snippet_id: str, content: bytes) -> Record:
    try:
        fields = json.loads(
            content, parse_float=finite, parse_int=finite_integer, parse_constant=finite
        )
        json.dumps(fields, ensure_ascii=False).encode()  # half a surrogate pair is not text
    except (ValueError, RecursionError) as error:
        raise refusal(path, f"is not valid JSON ({error})") from None
    number = fields.get("format") if isinstance(fields, dict) else None
    if type(number) is not int or number < 1:
        raise refusal(path, "has no format number")
    if number > FORMAT:
        raise NewerRecord(
            f"the record {path} has format {number}, newer than this book's {FORMAT}: "
            "update the book"
        )
    fields = migrated(fields)
    for holder, rules in [(fields, FIELDS), (fields.get("machine", {}), MACHINE_FIELDS)]:
        for name, (expected, is_valid) in rules.items():
            if name not in holder or not is_valid(holder[name]):
                raise refusal(path, f"has no valid '{name}' ({expected})")
    if not isinstance(fields["machine"].get("gpu", ""), str):
        raise refusal(path, "has no valid 'gpu' (some text)")
    if fields["snippet"] != snippet_id:
        raise refusal(path, f"belongs to {fields['snippet']!r}")
    try:
        record = record_from(fields)
    except (TypeError, ValueError):
        raise refusal(path, "has no valid 'skipped' (null or a reason)") from None
    if fields.get("checksum") != checksum_of(fields):
        raise refusal(path, "was changed after it was measured (its checksum does not match)")
    return record


def record_from(fields: dict[str, Any]) -> Record:
    known = {name: fields[name] for name in FIELDS}
    if (skipped := known["skipped"]) is not None:
        reason = SkipReason(**skipped)
        known["skipped"] = reason = replace(reason, arguments=tuple(reason.arguments))
        texts = (reason.text, reason.code or "", *reason.arguments)
        if not is_text(reason.text) or not all(isinstance(text, str) for text in texts):
            raise ValueError(skipped)
    return Record(**known)
