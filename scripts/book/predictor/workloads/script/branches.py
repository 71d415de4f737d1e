"""Which of a script's branches can be tried both ways."""

import ast
import linecache
from collections.abc import Collection
from functools import cache

from book.predictor.capture.frames import Site

LOOPS = ast.For, ast.While


def only_chooses_work(site: Site, backward_sites: Collection[Site]) -> bool:
    """Whether the value read there picks a branch, or ends a loop inside the forward pass.
    It must not end the training: what follows may save or upload a model."""
    if not site.is_readers:
        return False
    loops, branches = around(site)
    lines = [other.line for other in backward_sites if other.file == site.file]
    training = [loop for loop in loops if any(spans(loop, line) for line in lines)]
    exits: tuple[type, ...] = (ast.Raise, ast.Return) if training else (ast.Raise,)
    if training and training[-1] is loops[-1]:
        may_end, exits = False, (*exits, ast.Break, ast.Continue)
    else:
        may_end = any(type(loop) is ast.While or has(loop, ast.Break) for loop in loops[-1:])
    return bool(may_end or branches) and not any(has(branch, exits) for branch in branches)


@cache
def around(site: Site) -> tuple[list[ast.stmt], list[ast.If | ast.IfExp]]:
    """The loops that hold a line, outermost first, and the branches whose test does."""
    nodes = list(ast.walk(ast.parse("".join(linecache.getlines(site.file)))))
    return (
        [node for node in nodes if isinstance(node, LOOPS) and spans(node, site.line)],
        [n for n in nodes if isinstance(n, ast.If | ast.IfExp) and spans(n.test, site.line)],
    )


@cache
def has(node: ast.AST, kinds: type | tuple[type, ...]) -> bool:
    return any(isinstance(each, kinds) for each in ast.walk(node))


def spans(node: ast.stmt | ast.expr, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)
