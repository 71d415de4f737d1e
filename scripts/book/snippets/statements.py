"""Split Python source into top-level statements, with the names that each binds and uses."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Import:
    """One imported name: `import module`, or `from module import name`."""

    module: str
    name: str | None
    alias: str | None

    @property
    def binds(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def target(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")

    def __str__(self) -> str:
        return (
            f"from {self.module} import {self.target}" if self.name else f"import {self.target}"
        )


@dataclass(frozen=True, eq=False)
class Statement:
    module: str
    node: ast.stmt
    file_lines: list[str] = field(repr=False)

    @cached_property
    def code_lines(self) -> range:
        """Their numbers, decorators included."""
        parts = [self.node, *getattr(self.node, "decorator_list", [])]
        return range(min(part.lineno for part in parts), span(self.node).stop)

    @cached_property
    def first_line(self) -> int:
        """Of the comment above it, if there is one."""
        first = self.code_lines.start
        while first > 1 and self.file_lines[first - 2].startswith("#"):
            first -= 1
        return first

    @property
    def last_line(self) -> int:
        return self.code_lines[-1]

    @property
    def text(self) -> str:
        return "\n".join(self.file_lines[self.first_line - 1 : self.last_line])

    @cached_property
    def binds(self) -> frozenset[str]:
        return frozenset({*bound_names(self.node), *changed_names(self.node)})

    @cached_property
    def uses(self) -> frozenset[str]:
        return frozenset(free_names(self.node))

    @property
    def is_block(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.ClassDef)

    @property
    def is_helper(self) -> bool:
        return self.module.startswith("helpers/")


def span(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def imports_of(node: ast.Import | ast.ImportFrom) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(alias.name, None, alias.asname) for alias in node.names]
    return [Import(node.module or ".", alias.name, alias.asname) for alias in node.names]


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def bound_names(node: ast.AST) -> Iterator[str]:
    """The names that a node binds in the scope where it stands."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from (item.binds for item in imports_of(node))
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, (ast.Lambda, *COMPREHENSIONS)):
        if isinstance(node, ast.ExceptHandler) and node.name:
            yield node.name
        for child in ast.iter_child_nodes(node):
            yield from bound_names(child)


def free_names(*nodes: ast.AST) -> set[str]:
    """The names that nodes read from outside. `symtable` would differ between Pythons."""
    free: set[str] = set()
    for node in nodes:
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            free.add(node.id)
        elif isinstance(node, FUNCTIONS):
            body: list[ast.AST] = [*node.body] if isinstance(node.body, list) else [node.body]
            local = {
                arg.arg for arg in ast.iter_child_nodes(node.args) if isinstance(arg, ast.arg)
            }
            local.update(name for child in body for name in bound_names(child))
            shared = {n for g in ast.walk(node) if isinstance(g, ast.Global) for n in g.names}
            free |= free_names(*body) - (local - shared)
            free |= free_names(*(child for child in children if child not in body))
        elif isinstance(node, COMPREHENSIONS):
            local = {name for loop in node.generators for name in bound_names(loop.target)}
            free |= (free_names(*children) - local) | free_names(node.generators[0].iter)
        else:
            free |= free_names(*children)
    return free


def changed_names(node: ast.stmt) -> set[str]:
    """`TABLE[key] = …` and `Tensor.method = …` are part of what those names mean."""
    targets = node.targets if isinstance(node, ast.Assign) else []
    return free_names(
        *(t.value for t in targets if isinstance(t, ast.Attribute | ast.Subscript))
    )


@lru_cache(maxsize=16384)
def names_needed_at_once(node: ast.AST, annotations_run: bool) -> frozenset[str]:
    """The names that a statement reads as it runs. A function's body waits for a call."""
    if isinstance(node, ast.ClassDef):
        header = free_names(*node.bases, *node.keywords, *node.decorator_list)
        return frozenset(header).union(
            *(names_needed_at_once(n, annotations_run) for n in node.body)
        )
    if isinstance(node, ast.FunctionDef):
        defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
        annotations = filter(None, [node.args, node.returns] if annotations_run else [])
        return frozenset(free_names(*node.decorator_list, *defaults, *annotations))
    if isinstance(node, ast.AnnAssign) and not annotations_run:
        return frozenset(free_names(*filter(None, [node.value])))
    return frozenset(free_names(node))
