"""A Python file as `ast` reads it: its imports, what its names stand for, and its tests for ROCm.

That is enough for most findings, and takes a twentieth of libcst's time.
"""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from porter.analysis.python.parsing import (
    abstract_tree,
    line_starts,
    may_overflow_libcst,
    one_byte_each,
    parsable,
)
from porter.analysis.python.vendor_tests import Platform
from porter.caches import per_unit
from porter.model import Span
from porter.unit import Unit

Placed = ast.stmt | ast.expr | ast.alias | ast.keyword

_ROCM_TEST = re.compile(r"(?i)version\.hip|rocm|(?<![a-z])hip(?![a-z])")
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_MOST_ALIASES_IN_A_ROW = 5


class Import(NamedTuple):
    """`local` is the name that the file uses for `full`."""

    local: str
    full: str
    node: ast.alias


class Survey:
    """`parsed` is what `ast` was given: `text`, or the same in older syntax."""

    def __init__(self, text: str, parsed: str, is_respelled: bool = False) -> None:
        self.text, self._parsed, self.is_respelled = text, parsed, is_respelled
        self.tree = abstract_tree(parsed)
        self._lines = line_starts(parsed)
        self._byte_columns: dict[int, list[int]] = {}

    def span(self, node: Placed) -> Span:
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._offset(node.lineno, node.col_offset)
        return Span(start, self._offset(node.end_lineno, node.end_col_offset))

    def _offset(self, line: int, byte_column: int) -> int:
        start = self._lines[line - 1]
        if self._parsed.isascii():
            return start + byte_column
        if line not in self._byte_columns:
            sizes = map(len, map(str.encode, self._parsed[start : self._lines[line]]))
            self._byte_columns[line] = list(accumulate(sizes))
        return start + bisect_right(self._byte_columns[line], byte_column)

    def code(self, node: Placed) -> str:
        return self.text[slice(*self.span(node))]

    def line_start(self, line: int) -> int:
        return self._lines[line - 1]

    @cached_property
    def statements(self) -> list[ast.AST]:
        """At every depth, in the order of the text."""
        found: list[ast.AST] = []
        pending: list[ast.AST] = [*reversed(self.tree.body)]
        while pending:
            found.append(statement := pending.pop())
            if hasattr(statement, "body") or isinstance(statement, ast.Match):
                for block in reversed(_BLOCKS):
                    pending += reversed(getattr(statement, block, ()))
        return found

    def near(self, *words: str) -> Iterator[ast.AST]:
        """The nodes that share a line with one of the words, in any case, each before its parts.

        A walk of the whole tree takes half as long as parsing it.
        """
        lines = sorted({line for word in words for line in self._lines_with(word)})
        pending: list[ast.AST] = [self.tree] if lines else []
        while pending:
            yield (node := pending.pop())
            if isinstance(node, ast.JoinedStr):  # Python 3.11 is unsure of the lines of its parts
                yield from (part for value in node.values for part in ast.walk(value))
            else:
                pending += _parts_on(lines, node)

    @cached_property
    def _lower_case(self) -> bytes:
        return one_byte_each(self.text).lower()

    def _lines_with(self, word: str) -> Iterator[int]:
        wanted, start = word.lower().encode(), 0
        while (at := self._lower_case.find(wanted, start)) >= 0:
            yield (line := bisect_right(self._lines, at))
            start = self._lines[line]

    def calls(self, *endings: str) -> list[ast.Call]:
        """The calls whose qualified name has one of the endings."""
        if not any(ending in self.text for ending in endings):
            return []
        names = (*self._imported, *self._assigned)
        is_renamed = any(
            self.meaning(name).endswith(endings) and not name.endswith(endings) for name in names
        )
        nodes = ast.walk(self.tree) if is_renamed else self.near(*endings)
        calls = (node for node in nodes if isinstance(node, ast.Call))
        return [call for call in calls if self.qualified(call.func).endswith(endings)]

    @cached_property
    def imports(self) -> list[Import]:
        found = []
        for statement in self.statements:
            if isinstance(statement, ast.Import):
                package = ""
            elif isinstance(statement, ast.ImportFrom) and not statement.level:
                package = f"{statement.module}."
            else:
                continue
            named = (alias for alias in statement.names if alias.name != "*")
            found += [Import(a.asname or a.name, package + a.name, a) for a in named]
        return found

    @cached_property
    def _imported(self) -> dict[str, str]:
        return {local: full for local, full, _ in self.imports}

    @cached_property
    def _assigned(self) -> dict[str, ast.expr]:
        """The names whose one value is another name, without regard to scope."""
        values: dict[str, list[ast.expr]] = {}
        for target, value in self._bindings():
            if isinstance(target, ast.Name | ast.Attribute):
                name = target.id if isinstance(target, ast.Name) else target.attr
                values.setdefault(name, []).append(value)
        return {
            name: given[0]
            for name, given in values.items()
            if len(given) == 1 and isinstance(given[0], ast.Name | ast.Attribute)
        }

    def _bindings(self) -> Iterator[tuple[ast.expr, ast.expr]]:
        for statement in self.statements:
            if isinstance(statement, ast.Assign):
                for target in statement.targets:
                    yield target, statement.value
            elif isinstance(statement, ast.AugAssign | ast.AnnAssign) and statement.value:
                yield statement.target, statement.value

    def meaning(self, name: str, depth: int = 0) -> str:
        """A name as its package spells it, through imports and assigned aliases."""
        if name in self._assigned and depth < _MOST_ALIASES_IN_A_ROW:
            return self.qualified(self._assigned[name], depth + 1)
        return self._imported.get(name, name)

    def qualified(self, node: ast.expr, depth: int = 0) -> str:
        """The `meaning` of a dotted name. `?` stands for what is not a name."""
        parts = []
        while isinstance(node, ast.Attribute):
            parts.append(node.attr)
            node = node.value
        first = self.meaning(node.id, depth) if isinstance(node, ast.Name) else "?"
        return ".".join([first, *reversed(parts)])

    def is_for_one_platform(self, span: Span) -> bool:
        """Whether a test for ROCm already decides if the code at `span` runs."""
        return _is_inside(self._platform_branches, span) or self.is_for_nvidia(span)

    def is_for_nvidia(self, span: Span) -> bool:
        """Whether such a test surely keeps the code at `span` from running on ROCm."""
        return _is_inside(self._skipped_branches[True], span, or_all=True)

    def is_for_amd(self, span: Span) -> bool:
        return _is_inside(self._skipped_branches[False], span, or_all=True)

    @cached_property
    def _platform_branches(self) -> list[Span]:
        choices = (n for n in self.near("hip", "rocm") if isinstance(n, ast.If | ast.IfExp))
        return _outermost(self.span(n) for n in choices if _ROCM_TEST.search(self.code(n.test)))

    @cached_property
    def _skipped_branches(self) -> dict[bool, list[Span]]:
        """Those that never run on ROCm, under `True`, and those that never run on CUDA."""
        values = {
            target.id: value
            for target, value in reversed(list(self._bindings()))
            if isinstance(target, ast.Name)
        }
        near = self.near("hip", "rocm", "cuda", "nvidia", "platform", "os.name")
        choices = [node for node in near if isinstance(node, ast.If | ast.IfExp)]
        platforms = (Platform(is_rocm, self.qualified, values.get) for is_rocm in (True, False))
        return {each.is_rocm: _outermost(self._skipped(each, choices)) for each in platforms}

    def _skipped(self, platform: Platform, choices: list[ast.If | ast.IfExp]) -> Iterator[Span]:
        for choice in choices:
            truth = platform.truth(choice.test)
            skipped = [] if truth is None else choice.orelse if truth else choice.body
            if parts := skipped if isinstance(skipped, list) else [skipped]:
                yield Span(self.span(parts[0]).start, self.span(parts[-1]).end)


def _outermost(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not found or not found[-1].holds(span):
            found.append(span)
    return found


def _is_inside(branches: list[Span], span: Span, or_all: bool = False) -> bool:
    after = bisect_right(branches, span.start, key=lambda branch: branch.start)
    return after > 0 and branches[after - 1].holds(span) and (or_all or branches[after - 1] != span)


def _parts_on(lines: list[int], node: ast.AST) -> Iterator[ast.AST]:
    for field in node._fields:
        value = getattr(node, field)
        for part in value if isinstance(value, list) else (value,):
            if last := getattr(part, "end_lineno", None):
                decorators = getattr(part, "decorator_list", None)
                after = bisect_left(lines, decorators[0].lineno if decorators else part.lineno)
                if after < len(lines) and lines[after] <= last:
                    yield part
            elif getattr(part, "_fields", None):  # such as parameters, whose own parts have places
                yield part


def arguments_of(call: ast.Call) -> list[ast.expr | ast.keyword]:
    """In the order of the text."""
    given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    return sorted(given, key=lambda argument: (argument.lineno, argument.col_offset))


def value_of(argument: ast.expr | ast.keyword) -> ast.expr:
    return argument.value if isinstance(argument, ast.keyword | ast.Starred) else argument


def read_survey(text: str) -> Survey | None:
    """`None` if the text is not valid Python."""
    readable = parsable(text)
    try:
        try:
            return Survey(text, readable)
        except SyntaxError:
            if may_overflow_libcst(text):
                return None
            from porter.analysis.python.newer_syntax import in_older_syntax

            older = in_older_syntax(readable)
            return Survey(text, older, is_respelled=True) if older else None
    except (SyntaxError, RecursionError, MemoryError, ValueError):
        return None


@per_unit
def survey_of(unit: Unit) -> Survey | None:
    """Not kept with the source, since a tree takes many times the memory of its text."""
    return read_survey(unit.source.text)
