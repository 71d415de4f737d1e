"""Check a reader's code against known answers, and tell them what is left to do."""

from collections.abc import Callable, Mapping
from typing import Any

import torch

from helpers.report import Result, Table

CHECK_WORDS = {
    "vi": {
        "header": "Nội dung kiểm tra|Kết quả",
        "unwritten": "chưa viết",
        "differs": "mã của bạn cho {}, đúng ra là {}",
        "some": "Đạt {} trên {} mục kiểm tra.",
        "all": "Đạt mọi mục kiểm tra.",
    },
    "en": {
        "header": "Check|Result",
        "unwritten": "not written yet",
        "differs": "got {}, expected {}",
        "some": "Checks passed: {} of {}.",
        "all": "Every check passes.",
    },
}


def in_brief(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        shape = f"{tuple(value.shape)} {str(value.dtype).removeprefix('torch.')}"
        return f"{shape} {in_brief(value.flatten()[:7].tolist())}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(in_brief, value[:6]))}{', …' * (len(value) > 6)}]"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)[:80]


def fault_of(attempt: Callable[[], Any], expected: Any, lang: str) -> str:
    """Nothing if the attempt gives what is expected, to within the rounding of FP32."""
    try:
        found = attempt()
    except NotImplementedError:
        return CHECK_WORDS[lang]["unwritten"]
    except Exception as error:  # the other checks still run
        return f"{type(error).__name__}: {error}".strip().splitlines()[0]
    try:
        torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-6)
    except (AssertionError, TypeError):
        return CHECK_WORDS[lang]["differs"].format(in_brief(found), in_brief(expected))
    return ""


def verdicts(rows: list[tuple[str, bool, str]], lang: str) -> Result:
    """Each row is a check's name, whether it passed, and what there is to say."""
    words, passed = CHECK_WORDS[lang], sum(is_met for _, is_met, _ in rows)
    cells = [[name, f"{'✓' if is_met else '✗'} {note}".strip()] for name, is_met, note in rows]
    caption = words["all"] if passed == len(rows) else words["some"].format(passed, len(rows))
    return Result(caption, Table(words["header"].split("|"), cells))


def check_cases(cases: Mapping[str, tuple[Callable[[], Any], Any]], lang: str) -> Result:
    """`cases` gives, for a line of code, a function that runs it and the right answer."""
    faults = {name: fault_of(*case, lang) for name, case in cases.items()}
    return verdicts([(f"`{name}`", not fault, fault) for name, fault in faults.items()], lang)
