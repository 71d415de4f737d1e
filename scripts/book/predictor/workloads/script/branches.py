"""Which of a script's branches can be tried both ways."""

import ast
import linecache
from functools import cache

from book.predictor.capture.frames import Site


@cache
def only_chooses_work(site: Site) -> bool:
    """An `if` that stays in its loop: what follows the loop may save or upload a model."""
    if not site.is_readers:
        return False
    tree = ast.parse("".join(linecache.getlines(site.file)))
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt | ast.IfExp)
        and node.lineno <= site.line <= last_line(node)
    ]
    exits: tuple[type, ...] = ast.Break, ast.Continue, ast.Raise
    if any(isinstance(node, ast.For | ast.While) for node in around):
        exits += (ast.Return,)
    branches = [
        node
        for node in around
        if isinstance(node, ast.If | ast.IfExp) and site.line <= last_line(node.test)
    ]
    inside = (node for branch in branches for node in ast.walk(branch))
    return bool(branches) and not any(isinstance(node, exits) for node in inside)


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno
