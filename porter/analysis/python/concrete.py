"""libcst's tree of a file, which knows each quote, comma and bracket that an edit must mind."""

import dataclasses
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, Self, TypeVar

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from porter.analysis.python.parsing import deep_recursion, line_starts, parsable
from porter.model import Span

N = TypeVar("N", bound=cst.CSTNode)
Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement


class Parsed(NamedTuple):
    """`starts` has the offset of each statement of the module, with the comments above it."""

    text: str
    tree: cst.Module
    starts: dict[cst.CSTNode, int]


def parse(text: str) -> Parsed | None:
    """`None` if libcst cannot read the text, which must be known not to nest too deeply."""
    readable = parsable(text)
    try:
        with deep_recursion():
            tree = cst.parse_module(readable)
            parts: list[cst.CSTNode] = [*tree.header, *tree.body, *tree.footer]
            printed = [tree.code_for_node(part) for part in parts]
    except Exception:  # what libcst raises for text that it cannot read has no common class
        return None
    # Positions come from printing the tree, so they hold only if that gives the text back.
    if "".join(printed).rstrip() != readable.rstrip():
        return None
    starts, at = {}, 0
    for part, code in zip(parts, printed, strict=True):
        starts[part], at = at, at + len(code)
    return Parsed(text, tree, starts)


class _Unvisited(cst.Module):
    """Resolving metadata visits every node even if no provider asks, and this one only prints."""

    def visit(self, visitor: cst.CSTVisitorT) -> Self:
        return self


class ConcreteTree:
    """Positions cost more than parsing, so a statement of the module gets them when first asked."""

    def __init__(self, parsed: Parsed) -> None:
        self.text, self.tree, self._starts = parsed
        self.parents: dict[cst.CSTNode, cst.CSTNode] = dict.fromkeys(self.tree.body, self.tree)
        self._statements: dict[cst.CSTNode, Statement] = {}
        self._kinds: dict[type, list[cst.CSTNode]] = {}
        self._ranges: dict[cst.CSTNode, CodeRange] = {}
        self._lines = line_starts(self.text + "\n")
        self._first_lines: dict[Statement, int] = {}
        for statement in self.tree.body:
            nodes: list[cst.CSTNode] = [statement]
            for node in nodes:
                self._kinds.setdefault(type(node), []).append(node)
                for child in _children(node):
                    self.parents[child] = node
                    nodes.append(child)
            self._statements.update(dict.fromkeys(nodes, statement))

    @property
    def nodes(self) -> Iterable[cst.CSTNode]:
        """All but white space and comments, each before those inside it."""
        return self._statements

    def find(self, kind: type[N]) -> list[N]:
        """The nodes of a class. See `in_order`."""
        return [node for node in self._kinds.get(kind, ()) if isinstance(node, kind)]

    def in_order(self, nodes: Iterable[N]) -> list[N]:
        """In the order of the text, the outer first."""
        return sorted(nodes, key=lambda node: (self.span(node).start, -self.span(node).end))

    def span(self, node: cst.CSTNode) -> Span:
        statement = self._statements[node]
        if statement not in self._first_lines:
            self._place(statement)
        place, above = self._ranges[node], self._first_lines[statement] - 1
        start, end = (self._lines[above + p.line] + p.column for p in (place.start, place.end))
        return Span(start, end)

    def _place(self, statement: Statement) -> None:
        alone = _Unvisited((statement,), default_indent=self.tree.default_indent)
        with deep_recursion():
            ranges = MetadataWrapper(alone, unsafe_skip_copy=True).resolve(PositionProvider)
        self._ranges.update(ranges)
        self._first_lines[statement] = bisect_left(self._lines, self._starts[statement])

    def code(self, node: cst.CSTNode) -> str:
        return self.text[slice(*self.span(node))]


def _children(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """`node.children` copies the node to find them, and takes several times as long."""
    for name in _fields(type(node)):
        value = getattr(node, name)
        for child in value if isinstance(value, tuple | list) else (value,):
            if isinstance(child, cst.CSTNode):
                yield child


@cache
def _fields(kind: type[cst.CSTNode]) -> list[str]:
    names = (field.name for field in dataclasses.fields(kind))
    return [name for name in names if "whitespace" not in name and "lines" not in name]
