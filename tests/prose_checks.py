"""Rules for pages. Each function returns the faults that it finds."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from book.pages.source.glossary import spellings
from book.pages.source.page import (
    CODE_SPAN,
    HEADING,
    Directive,
    Fence,
    Text,
    directives_in,
    page_url,
)

BANNED = dict(
    line.split("\t")
    for line in Path(__file__).with_name("banned_forms.tsv").read_text("utf-8").splitlines()
)
# The book writes hoà, khoá and tuỳ, with the tone on the second vowel.
OLD_TONE_MARK = re.compile(r"\w*(?:[òóỏõọ][ae]|(?<!q)[ùúủũụ]y)\b", re.IGNORECASE)
NOT_PROSE = re.compile(
    CODE_SPAN + r"|\{\{.*?\}\}|\$\$.*?\$\$|\$[^$\n]+\$|\]\([^)]*\)|https?://\S+", re.DOTALL
)
TYPED_FIGURE = re.compile(
    r"(?<![\w.])\d[\d.,]*[ \u00a0]?(?:"
    r"(?:[nµμum]s|(?<=[ \u00a0])s|(?:nano|micro|milli)?seconds?|(?:mili |micro )?giây"
    r"|minutes?|phút|hours?|giờ|[kMGTP]?FLOP/?[sS]|[kKMGT]i?B/s|\w+/(?:s|giây)"
    r"|\w+ (?:a|per) second|\w+ mỗi giây|times (?:faster|slower|as fast|as long)"
    r"|% (?:faster|slower))\b|(?<=\d)[×x](?![ \u00a0]?[\d(]|\w))"
    r"|(?:nhanh|chậm) (?:hơn|gấp)(?: \w+)? \d[\d.]* ?(?:lần|%)"
)
NOT_A_MEASUREMENT = "<!-- not a measurement -->"
# What a Vietnamese sentence must not hold, and what to write.
MISREAD = {
    r"(?:gấp|bằng|hơn|tăng) \d[\d.]*×": "write 'lần' in a sentence, and × only in a table",
    r"gấp ◊ lần": "a ratio prints its own 'lần'",
    r"gấp ◊ lượt": "after a ratio this reads as 'lần lượt'",
    r"lần nạp(?! (?:kernel|mô hình|dữ liệu|trọng số|tệp|lại))": "name its object",
    r"(?<![\w.])[1-9]\d{0,2}\.\d{3}(?![\w.%]| (?:\(tức|chỉ nhỉnh))": "reads as thousands",
    r"(?<![\w.,])\d{1,3},\d{3}\b": "separate thousands with a no-break space",
    r"(?:các|những|nhiều) (?:tensor|batch|kernel|epoch|logit|gradient|token)e?s\b": (
        "a borrowed word takes no plural"
    ),
}
# Practitioners say the English word, so each page gives it once.
GLOSSED = {
    "hệ số điều chỉnh": "bias",
    "tiến trình con": "worker",
    "trình điều khiển": "driver",
    "nạp kernel": "launch",
}


def outline(page):
    """What both languages must share, heading by heading."""
    sections = [{"heading": None, "blocks": [], "inline": Counter()}]
    for part in page.parts:
        section = sections[-1]
        if isinstance(part, Directive):
            section["blocks"].append((part.verb, *part.arguments))
            continue
        if isinstance(part, Fence):
            section["blocks"].append((part.info, part.body if part.info == "python" else ""))
            if part.info != "quiz":
                continue
        text = part.body if isinstance(part, Fence) else part.text
        if heading := HEADING.fullmatch(text):
            sections.append(
                {"heading": (heading[1], heading[3]), "blocks": [], "inline": Counter()}
            )
        elif callout := re.match(r" *(!!!|\?\?\?\+?) (\w+)", text):
            section["blocks"].append(callout.groups())
        section["inline"].update((d.verb, *d.arguments) for d in directives_in(text, part.line))
        links = r"\]\(([^)\s]+)\)|<(https?://[^>]+)>|(\[\^[\w-]+\])"
        section["inline"].update("".join(found) for found in re.findall(links, text))
    return sections


def differences(first, second):
    ours, theirs = outline(first), outline(second)
    headings = [[section["heading"] for section in side] for side in (ours, theirs)]
    if headings[0] != headings[1]:
        return [f"the headings differ: {headings[0]} against {headings[1]}"]
    faults = []
    for one, other in zip(ours, theirs, strict=True):
        if one["blocks"] != other["blocks"]:
            faults.append(f"under {one['heading']}: {one['blocks']} against {other['blocks']}")
        if odd := (one["inline"] - other["inline"]) + (other["inline"] - one["inline"]):
            faults.append(f"under {one['heading']}, in one language only: {list(odd)}")
    return faults


def heading_faults(page):
    ids = [name for level, _, name in page.headings() if level > 1]
    missing = [
        f"no id: {text}" for level, text, name in page.headings() if level > 1 and not name
    ]
    return missing + [
        f"repeated id: {name}" for name, n in Counter(ids).items() if name and n > 1
    ]


def vietnamese_faults(text):
    faults = [] if unicodedata.is_normalized("NFC", text) else ["not in NFC"]
    text = unicodedata.normalize("NFC", text)
    for form, better in BANNED.items():
        if re.search(rf"(?<!\w){re.escape(form)}(?!\w)", text, re.IGNORECASE):
            faults.append(f"'{form}': write '{better}'")
    return faults + [f"tone mark in '{word}'" for word in OLD_TONE_MARK.findall(text)]


def prose_of(page):
    """A directive becomes '◊'; code, mathematics and addresses become '…'."""
    lines = [part.text for part in page.parts if isinstance(part, Text)]
    return NOT_PROSE.sub(lambda found: "◊" if found[0][0] == "{" else "…", "\n".join(lines))


def misreadings(page):
    """Vietnamese wording that a reader would take for something else."""
    return [
        f"'{found[0]}': {advice}, in: {line.strip()}"
        for line in prose_of(page).splitlines()
        if not line.lstrip().startswith(("|", "[^"))
        for pattern, advice in MISREAD.items()
        for found in re.finditer(pattern, line, re.IGNORECASE)
    ]


def missing_glosses(page):
    prose = prose_of(page).replace("*", "").lower()
    return [
        f"write '{term} ({english})' once"
        for term, english in GLOSSED.items()
        if term in prose and f"{term} ({english}" not in prose
    ]


def unused_terms(terms, pages):
    """Glossary terms that the page said to explain them never uses."""
    prose = {page_url(page.name): prose_of(page).lower() for page in pages}
    return [
        f"'{term.name}' is not in {term.url}"
        for term in terms
        if not any(
            name.lower() in prose[term.url.partition("#")[0]] for name in spellings(term.name)
        )
    ]


def typed_figures(page):
    """Timings, rates and speed-ups in a sentence or table row that has no citation."""
    lines, in_problem = [], False
    for part in page.parts:
        text = part.text if isinstance(part, Text) else ""
        if text[:1].strip():
            in_problem = bool(
                re.match(r"(!!!|\?\?\?\+?) (question|success)|\[\^[\w-]+\]:", text)
            )
        lines.append("" if in_problem else text)
    prose = NOT_PROSE.sub("…", "\n".join(lines))
    sentences = re.split(
        r"\n\s*\n|\n(?=\s*[|*-])|(?<=[.?!])\s+(?![\[<])|(?<=[.?!]\[\^)\S+\s", prose
    )
    return [
        f"'{found[0]}' in: {sentence.strip()}"
        for sentence in sentences
        if "[^" not in sentence and NOT_A_MEASUREMENT not in sentence
        for found in TYPED_FIGURE.finditer(sentence)
    ]


def untestable_fences(page):
    """pytest-codeblocks would miss these, or would run them as shell commands."""
    allowed = ("python", "console", "text", "json", "yaml", "quiz")
    return [
        f"line {part.line}: a '{part.info}' fence"
        for part in page.parts
        if isinstance(part, Fence) and part.info not in allowed
    ]
