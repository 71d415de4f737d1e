"""One file of snippets/, parsed but not run: its kind, and the code that a name reaches."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal

from book.errors import BookError, unknown
from book.snippets.excerpts import Excerpt
from book.snippets.statements import Import, Statement, imports_of, is_docstring, is_main_guard

if TYPE_CHECKING:
    from book.snippets.index import SnippetIndex

LIBRARIES = ("helpers", "shared")
REPORT_ARGUMENTS = ("show", "summary", "claims", "measure", "DEVICES")
Uses = Callable[[Statement], Iterable[str]]
EVERY_USE: Uses = attrgetter("uses")


@dataclass(frozen=True, eq=False)
class Snippet:
    index: "SnippetIndex"
    id: str
    source: str
    docstring: str
    imports: list[Import]
    statements: list[Statement]
    main_guard: Statement | None

    @property
    def file_name(self) -> str:
        return f"{self.id.partition('/')[2]}.py"

    @cached_property
    def names(self) -> set[str]:
        return {name for statement in self.statements for name in statement.binds}

    @property
    def kind(self) -> Literal["helper", "listing", "experiment", "model", "diagram"]:
        if self.id.partition("/")[0] in LIBRARIES:
            return "helper"
        if "show" not in self.names:
            return "listing"
        if "measure" in self.names:
            return "experiment"
        return "model" if "summary" in self.names else "diagram"

    @property
    def needs_record(self) -> bool:
        return self.kind in ("listing", "experiment")

    @property
    def report_arguments(self) -> list[str]:
        return [name for name in REPORT_ARGUMENTS if name in self.names]

    def constant(self, name: str, default: Any) -> Any:
        for statement in self.statements:
            if name in statement.binds:
                try:
                    return ast.literal_eval(getattr(statement.node, "value", statement.node))
                except ValueError:
                    raise BookError(f"{self.id}: {name} must be a plain literal") from None
        return default

    @cached_property
    def version(self) -> int:
        """Its author raises this when what is measured changes, to retire the old records."""
        version = self.constant("VERSION", 1)
        if type(version) is not int or version < 1:
            raise BookError(f"{self.id}: VERSION must be a whole number above 0")
        return version

    def is_local(self, item: Import) -> bool:
        return item.module.partition(".")[0] in self.index.topics

    def excerpt(
        self, names: Iterable[str], side_effects: bool = False, uses: Uses = EVERY_USE
    ) -> Excerpt:
        """Those names and all that they reach, here and in the files that this imports."""
        imports: set[Import] = set()
        reached: set[Statement] = set()
        visited: set[tuple[str, str | None]] = set()

        def visit(snippet: Snippet, name: str | None) -> None:
            """None stands for what importing the file does, apart from binding names."""
            if (snippet.id, name) in visited:
                return
            visited.add((snippet.id, name))
            visit(snippet, None)
            for item in snippet.imports:
                if item.binds == name and self.is_local(item):
                    visit(snippet._imported_from(item), name)
                elif item.binds == name or item.module == "__future__":
                    imports.add(item)
            for statement in snippet.statements:
                if name in statement.binds or (side_effects and not statement.binds):
                    reached.add(statement)
                    for used in uses(statement):
                        visit(snippet, used)

        for name in names:
            visit(self, name)
        ordered = [s for file in self.files for s in file.statements if s in reached]
        self._check_clashes(imports, ordered)
        return Excerpt(frozenset(imports), tuple(ordered))

    def measuring_code(self, uses: Uses = EVERY_USE) -> Excerpt:
        if self.kind == "listing":
            guard = [self.main_guard] if self.main_guard else []
            return Excerpt(frozenset(self.imports), (*self.statements, *guard))
        return self.excerpt(["measure", "DEVICES"], side_effects=True, uses=uses)

    @cached_property
    def uses_data(self) -> bool:
        return any(s.module == "helpers/datasets" for s in self.measuring_code().statements)

    @cached_property
    def may_use_gpu(self) -> bool:
        """An experiment is handed the device. A listing has to ask for it."""
        if self.kind == "listing":
            return bool(re.search(r"torch\.(cuda|accelerator)", self.source))
        return set(self.constant("DEVICES", ["cuda"])) != {"cpu"}

    @cached_property
    def files(self) -> list["Snippet"]:
        """All that it imports from the book, each after those that it needs; then itself."""
        return self._files_in_order([])

    def _files_in_order(self, seen: list["Snippet"]) -> list["Snippet"]:
        if self in seen:
            return []
        seen.append(self)
        sources = [self._imported_from(item) for item in self.imports if self.is_local(item)]
        return [file for source in sources for file in source._files_in_order(seen)] + [self]

    def _imported_from(self, item: Import) -> "Snippet":
        try:
            source = self.index[item.module.replace(".", "/")]
            if item.binds not in source.names:
                known = source.names | {other.binds for other in source.imports}
                if item.binds not in known:
                    raise unknown("name", item.binds, known)
        except BookError as error:
            raise BookError(f"{self.id}: `{item}`: {error}") from None
        return source

    def _check_clashes(self, imports: set[Import], statements: list[Statement]) -> None:
        origins = {(name, s.module) for s in statements for name in s.binds}
        for item in imports:  # `import a.b` and `from a import b` can name one module
            dotted = f"{item.module}.{item.name}" if item.name else item.module
            origins.add((item.binds, dotted if item.name or item.alias else item.binds))
        first: dict[str, str] = {}
        for name, origin in sorted(origins):
            if first.setdefault(name, origin) != origin:
                raise BookError(
                    f"{self.id}: '{name}' comes from both {first[name]} and {origin}, "
                    "which its standalone file would mix up: rename one"
                )


def parse_snippet(index: "SnippetIndex", name: str, source: str) -> Snippet:
    if not re.fullmatch(r"[\w-]+/[\w-]+", name, re.ASCII):
        raise BookError(f"snippets/{name}.py: name it with ASCII letters, digits and '_' only")
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise BookError(f"{name}, line {error.lineno}: {error.msg}") from None
    imports, statements, guard, lines = [], [], None, source.split("\n")
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports += imports_of(node)
        elif is_main_guard(node):
            guard = Statement(name, node, lines)
        elif not is_docstring(node):
            statements.append(Statement(name, node, lines))
    docstring = ast.get_docstring(tree) or ""
    snippet = Snippet(index, name, source, docstring, imports, statements, guard)
    check_imports(snippet, tree)
    return snippet


def check_imports(snippet: Snippet, tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        for item in filter(snippet.is_local, imports_of(node)):
            where = f"{snippet.id}, line {node.lineno}"
            if node not in tree.body or item.alias or item.name in (None, "*"):
                raise BookError(
                    f"{where}: write `from topic.file import name` at the top of the file, "
                    "with no `as`, so that it can be pasted into the standalone file"
                )
            if snippet.kind == "listing":
                raise BookError(
                    f"{where}: a file with no `show` is a listing, "
                    "and a listing imports nothing from the book"
                )
