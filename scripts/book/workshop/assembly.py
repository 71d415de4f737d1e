"""Put the framework together afresh, with the reader's functions in place of the book's."""

import ast
import sys
from collections.abc import Mapping
from functools import cache
from types import CodeType, ModuleType
from typing import Any

from .running import execute_source
from .tasks import STAGES, stage_source
from .text import Text


@cache
def stage_code(stage: str) -> CodeType:
    """Without its imports from other stages, since all of them share one module here."""
    tree = ast.parse(stage_source(stage))
    tree.body = [n for n in tree.body if not (isinstance(n, ast.ImportFrom) and n.level)]
    return compile(tree, f"{stage}.py", "exec")


def assemble(work: Mapping[str, str]) -> dict[str, Any]:
    """Every name of the framework. `work` has the source of some tasks, earliest first."""
    module = sys.modules["framework"] = ModuleType("framework")
    names = vars(module)
    names.update(dispatch=module, Text=Text)
    for stage in STAGES:
        exec(stage_code(stage), names)
    for task_id, source in work.items():
        # A `print` left in an earlier task would bury what the present one prints.
        replace_function(names, task_id, source, print=lambda *_, **__: None)
    return names


def replace_function(names: dict[str, Any], task_id: str, source: str, **extra: Any) -> None:
    """The source runs in a copy of the names, so its variables cannot damage the framework."""
    own = {name: value for name, value in names.items() if name != task_id} | extra
    execute_source(source, task_id, own)
    if not callable(own.get(task_id)):
        raise NameError(f"there is no function named {task_id}")
    names[task_id] = own[task_id]
