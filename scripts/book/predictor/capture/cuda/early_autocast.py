"""An `autocast("cuda")` that was made before the trace, as a decorator is.

On a machine without a GPU it has turned itself off, and keeps no note of what it was asked for.
"""

import ast
import inspect
from textwrap import dedent
from typing import Any
from weakref import WeakSet

import torch

from book.predictor.capture import frames, internals
from book.predictor.capture.patching import Patches


def decorator_says(function: Any) -> bool | None:
    """The value of `enabled` in its source, or None if it has no such decorator."""
    try:
        definition = ast.parse(dedent(inspect.getsource(function))).body[0]
    except (OSError, TypeError, SyntaxError):
        return None
    for call in getattr(definition, "decorator_list", []):
        if isinstance(call, ast.Call) and "autocast" in ast.unparse(call.func):
            given = [each.value for each in call.keywords if each.arg == "enabled"]
            given += [a for a in call.args if ast.unparse(a) in ("True", "False")]
            scope = inspect.unwrap(function).__globals__
            return not given or bool(eval(ast.unparse(given[0]), dict(scope)))
    return None


def patches() -> Patches:
    made_here: WeakSet[torch.autocast] = WeakSet()

    def make(call: Any, block: torch.autocast, *args: Any, **kwargs: Any) -> None:
        made_here.add(block)
        call(block, *args, **kwargs)

    def enter(call: Any, block: torch.autocast) -> Any:
        was_on, entered = torch.is_autocast_enabled("cuda"), call(block)
        if block.device == "cuda" and block not in made_here:
            function = internals.decorated_by(block, frames.running())
            asked = decorator_says(function) if function else None
            # Without the source: a block is there to make a difference.
            torch.set_autocast_enabled("cuda", not was_on if asked is None else asked)
        return entered

    found = {"torch.autocast.__init__": make, "torch.autocast.__enter__": enter}
    return {} if torch.cuda.is_available() else found  # type: ignore[return-value]
