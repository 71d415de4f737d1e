"""Every task under CPython: its stub, solution and typical mistakes, and what checks say."""

import ast
import re
from collections import Counter

import pytest

import prose_checks
from book.project import LANGUAGES
from book.workshop import folder
from book.workshop.checking import check, run_finale
from book.workshop.running import MOST_PRINTED, printing, run_program
from book.workshop.tasks import MARK, STAGES, given_code, stage_source, tasks, tasks_of

TASKS = tasks()
SOLUTIONS = {task.id: task.solution for task in TASKS.values()}
# NumPy warns of the overflows that some mistakes are about.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_the_stub_fails_and_the_solution_passes(task):
    verdict = check(task.id, task.stub, {}, "en")
    assert not verdict.passed and "in place of `raise NotImplementedError`" in verdict.hint
    verdict = check(task.id, task.solution, SOLUTIONS, "en")
    assert verdict.passed and not verdict.facts, str(verdict)


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_each_typical_mistake_gets_its_own_hint(task):
    assert len({case.en for case in task.cases}) == len(task.cases) > 1
    for case in task.cases:
        right, wrong = case.mistake
        assert right in task.solution
        for lang in LANGUAGES:
            verdict = check(task.id, task.solution.replace(right, wrong), {}, lang)
            assert getattr(case, lang) in verdict.hint, f"{wrong}\n{verdict}"
        assert prose_checks.vietnamese_faults(case.vi) == []


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_has_three_to_five_tasks_and_its_given_code_hides_them(stage):
    assert 3 <= len(tasks_of(stage)) <= 5
    for task in tasks_of(stage):
        assert task.source.partition(MARK)[2] not in given_code(stage)


def test_no_two_stages_define_one_name():
    """They share one module when the reader's code runs."""
    defined = Counter()
    for stage in STAGES:
        for node in ast.parse(stage_source(stage)).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                defined[node.name] += 1
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                names = (n for n in ast.walk(node) if isinstance(n, ast.Name))
                defined.update(
                    {n.id for n in names if n.id.isupper() and type(n.ctx) is ast.Store}
                )
    assert [name for name, times in defined.items() if times > 1] == []


def test_a_failure_shows_the_input_what_came_and_what_was_expected():
    verdict = check("row_major", "def row_major(shape):\n    return shape", {}, "en")
    assert verdict.facts == [
        ("Input", "row_major((2, 3))"),
        ("Got", "(2, 3)"),
        ("Expected", "(3, 1)"),
    ]


@pytest.mark.parametrize(
    ("source", "line", "said"),
    [
        (
            "def row_major(shape):\n    x = 1\n    return x +* 2",
            3,
            "x +* 2\n              ^\nSyntaxError",
        ),
        ("def row_major(shape):\n    x = 1\n      return x", 3, "IndentationError"),
        ("def row_major(shape):\n    return “a”", 2, "invalid character '“'"),
        ("def row_major(shape):\n\n    return 1 / 0", 3, "ZeroDivisionError"),
        ("def row_major(shape):\n    return row_major(shape)", 2, "RecursionError"),
        ("def row_major(shape):\n    raise SystemExit", 2, "SystemExit"),
        ("def row_major(shape):\n    return strides", 2, "Check its spelling"),
        ("def row_major(shape):\n    shape[::-1]", None, "lack a `return`"),
        ("def rowmajor(shape):\n    return (3, 1)", None, "no function named row_major"),
        ("", None, "no function named row_major"),
    ],
)
def test_an_error_is_named_and_points_at_its_line(source, line, said):
    verdict = check("row_major", source, {}, "en")
    shown = "\n".join([*(text for _, text in verdict.facts), verdict.hint])
    assert not verdict.passed and verdict.line == line and said in shown, shown


def test_earlier_work_is_used_where_it_passes_and_the_note_says_so(capsys):
    work = {
        "row_major": SOLUTIONS["row_major"],
        "address": TASKS["address"].stub,
        "gone": "1 +",
    }
    whose = "print(row_major.__code__.co_filename, address.__code__.co_filename)\n"
    verdict = check("transpose", whose + SOLUTIONS["transpose"], work, "en")
    assert verdict.passed and capsys.readouterr().out == "<your row_major> tensors.py\n"
    assert verdict.note.endswith("your code: 1. The book's code stood in for: address.")
    verdict = run_finale("tensors", whose, work, "en")
    assert capsys.readouterr().out == "<your row_major> tensors.py\n"
    assert verdict.note.endswith("address, transpose, expand, contiguous.")


def test_a_print_left_in_an_earlier_task_is_silent(capsys):
    noisy = SOLUTIONS["row_major"].replace(
        "    strides, step", "    print(1)\n    strides, step"
    )
    assert check("row_major", noisy, {}, "en").passed and capsys.readouterr().out
    assert run_finale("tensors", "print(arange(2).strides)", {"row_major": noisy}, "en").passed
    assert capsys.readouterr().out == "(1,)\n"


def test_a_right_answer_is_not_blamed_for_an_earlier_one():
    flawed = SOLUTIONS["row_major"].replace("step *= size", "step *= size + (size == 1)")
    assert check("row_major", flawed, {}, "en").passed
    verdict = check("expand", SOLUTIONS["expand"], SOLUTIONS | {"row_major": flawed}, "en")
    assert verdict.passed and verdict.note.endswith("look again at: row_major.")


def test_the_readers_code_cannot_damage_the_next_check():
    source = "OPS.clear()\nMODES.append(None)\ntensor = None\n" + SOLUTIONS["address"]
    check("address", source, {}, "en")
    assert check("count", SOLUTIONS["count"], {}, "en").passed


def test_what_is_printed_is_cut_and_says_where():
    pieces = []
    with printing("en", pieces.append):
        assert run_program("for _ in range(9999): print('x' * 99)", "en").passed
    kept, note = re.fullmatch(r"([x\n]*)\n(\[.*\])\n", "".join(pieces)).groups()
    assert len(kept) == MOST_PRINTED and str(MOST_PRINTED) in note


def test_in_the_folder_an_endless_loop_fails_its_own_task_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "TIME_LIMIT", 1)
    work = {
        "row_major": "def row_major(shape):\n    while True: pass",
        "address": SOLUTIONS["address"],
    }
    (tmp_path / folder.stage_folder("tensors")).mkdir()
    for name, source in work.items():
        (tmp_path / folder.task_file(TASKS[name])).write_text(source)
    looping, later = (folder.check_file(tmp_path, name, "en") for name in work)
    assert not looping.passed and "Does a loop never end?" in str(looping) and later.passed
