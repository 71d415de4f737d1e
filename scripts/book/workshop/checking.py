"""Check one task, or run a stage's last program, on top of the reader's earlier work."""

import ast
import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from .assembly import assemble, replace_function
from .running import Verdict, describe, error_verdict, printing, run_program, shortened
from .tasks import Case, tasks, tasks_of
from .words import word

Work = Mapping[str, str]  # the reader's source, by task


def plain(value: Any) -> Any:
    """Tensors and arrays as lists, and numbers as short as a float32 makes them."""
    if type(value).__name__ == "Tensor" and value.device == "cpu":
        value = value.numpy()
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(plain, value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return float(f"{value:.6g}") if isinstance(value, float) else value


def same(got: Any, expected: Any) -> bool:
    if isinstance(expected, list | tuple):
        is_alike = type(got) is type(expected) and len(got) == len(expected)
        return is_alike and all(map(same, got, expected))
    if isinstance(got, float) and isinstance(expected, int | float):
        return math.isclose(got, expected, rel_tol=1e-4, abs_tol=1e-5)
    return bool(got == expected)


def value_of(code: str, names: dict[str, Any]) -> Any:
    *steps, last = ast.parse(code).body
    assert isinstance(last, ast.Expr)
    exec(compile(ast.Module(steps, []), "<check>", "exec"), names)
    return plain(eval(compile(ast.Expression(last.value), "<check>", "eval"), names))


def failure_of(case: Case, task_id: str, names: dict[str, Any], lang: str) -> Verdict | None:
    expected, line, hint = plain(eval(case.expect, names)), None, getattr(case, lang)
    wants_error = isinstance(expected, type)
    try:
        got = value_of(case.run, dict(names))
        if not wants_error and same(got, expected):
            return None
        came = shortened(repr(got))
        if got is None and not wants_error:
            hint = word(lang, "none")
    except (Exception, SystemExit) as error:
        came, line = describe(error, task_id)
        if isinstance(error, NotImplementedError):  # which is a kind of RuntimeError
            hint = word(lang, "blank")
        elif wants_error and isinstance(error, expected):
            return None
        elif isinstance(error, NameError):
            hint = word(lang, "name")
        elif "'NoneType'" in came:
            hint = word(lang, "none")
    facts = [
        (word(lang, "input"), case.run.strip()),
        (word(lang, "came"), came),
        (word(lang, "expected"), expected.__name__ if wants_error else repr(expected)),
    ]
    return Verdict(False, "", facts, word(lang, "hint", hint), line=line)


def attempt(task_id: str, source: str, earlier: Work, lang: str) -> Verdict:
    with printing(lang, lambda _: None):
        names = assemble(earlier)
    try:
        replace_function(names, task_id, source)
    except (Exception, SystemExit) as error:
        return error_verdict(error, task_id, lang)
    cases = tasks()[task_id].cases
    for number, case in enumerate(cases, 1):
        names["MODES"].clear()
        if failure := failure_of(case, task_id, names, lang):
            failure.message = word(lang, "failed", number, len(cases))
            return failure
    return Verdict(True, word(lang, "passed", len(cases)))


def passes_with(task_id: str, source: str, earlier: Work) -> bool:
    with printing("en", lambda _: None):
        return attempt(task_id, source, earlier, "en").passed


@lru_cache(maxsize=256)
def passes(task_id: str, source: str) -> bool:
    return passes_with(task_id, source, {})


def usable(work: Work, task_ids: list[str]) -> dict[str, str]:
    """Checked again, since it may have been saved under another edition of the book."""
    return {i: work[i] for i in task_ids if i in work and passes(i, work[i])}


def whose_code(used: Work, task_ids: list[str], lang: str) -> str:
    missing = [task_id for task_id in task_ids if task_id not in used]
    if not task_ids:
        return ""
    if not used:
        return word(lang, "all the book's")
    if not missing:
        return word(lang, "all yours")
    return word(lang, "some yours", len(used), ", ".join(missing))


def check(task_id: str, source: str, work: Work, lang: str) -> Verdict:
    before = list(tasks())[: list(tasks()).index(task_id)]
    earlier = usable(work, before)
    verdict = attempt(task_id, source, earlier, lang)
    verdict.note = whose_code(earlier, before, lang)
    if not verdict.passed and earlier and passes(task_id, source):
        # An earlier answer has a fault that its own checks missed. This one is not to blame.
        suspects = [i for i in earlier if not passes_with(task_id, source, {i: earlier[i]})]
        note = word(lang, "earlier fault", ", ".join(suspects or earlier))
        message = word(lang, "passed", len(tasks()[task_id].cases))
        return Verdict(True, message, verdict.facts, note=note)
    return verdict


def run_finale(stage: str, source: str, work: Work, lang: str) -> Verdict:
    so_far = list(tasks())[: list(tasks()).index(tasks_of(stage)[-1].id) + 1]
    used = usable(work, so_far)
    with printing(lang, lambda _: None):
        names = assemble(used)
    verdict = run_program(source, lang, names)
    verdict.note = whose_code(used, so_far, lang)
    return verdict
