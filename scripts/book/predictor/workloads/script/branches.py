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
    if not loops or not any(spans(loops[-1], line) for line in lines):
        may_end = any(type(loop) is ast.While or has(loop, ast.Break) for loop in loops[-1:])
        exits: tuple[type, ...] = (ast.Raise,)
        if any(spans(loop, line) for loop in loops for line in lines):
            exits += (ast.Return,)
    else:
        may_end, exits = False, (ast.Raise, ast.Return, ast.Break, ast.Continue)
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
