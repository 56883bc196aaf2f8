"""One Python file, parsed with libcst: where its nodes are, and what its names stand for."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from functools import cached_property
from threading import Lock
from typing import TypeVar

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, PositionProvider

from porter.caches import per_source
from porter.encoding import legible
from porter.model import Span
from porter.syntax.source import Source

N = TypeVar("N", bound=cst.CSTNode)

_DEEPEST_CALL = 20_000
_GROWS = ("append", "extend", "insert", "add")
# Parsing changes the recursion limit and the warning filters, which all threads share.
_PARSING = Lock()


class PythonModule:
    """Names are followed without regard to scope or order: each stands for all its values."""

    def __init__(self, text: str, tree: cst.Module) -> None:
        self.text, self.tree = text, tree
        self._ranges = MetadataWrapper(tree, unsafe_skip_copy=True).resolve(PositionProvider)
        self._lines = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self._nodes: dict[type, list[cst.CSTNode]] = {}
        pending: list[cst.CSTNode] = [tree]
        while pending:
            node = pending.pop()
            self._nodes.setdefault(type(node), []).append(node)
            children = node.children
            self.parents.update(dict.fromkeys(children, node))
            pending += reversed(children)

    def find(self, kind: type[N]) -> list[N]:
        """The nodes of a class, in the order of the text."""
        return [node for node in self._nodes.get(kind, ()) if isinstance(node, kind)]

    def span(self, node: cst.CSTNode) -> Span:
        place = self._ranges[node]
        start, end = (self._lines[p.line - 1] + p.column for p in (place.start, place.end))
        return Span(start, end)

    def code(self, node: cst.CSTNode) -> str:
        return self.text[slice(*self.span(node))]

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    @cached_property
    def imports(self) -> list[tuple[str, str, cst.ImportAlias]]:
        """The local name, what it is, and the node, for each import."""
        found = []
        for alias in self.find(cst.ImportAlias):
            statement, name = self.parents[alias], alias.evaluated_name
            if not isinstance(statement, cst.ImportFrom):
                found.append((alias.evaluated_alias or name, name, alias))
            elif statement.module and not statement.relative:
                package = get_full_name_for_node(statement.module)
                found.append((alias.evaluated_alias or name, f"{package}.{name}", alias))
        return found

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {local: full for local, full, _ in self.imports}

    def qualified(self, node: cst.CSTNode, depth: int = 0) -> str:
        """A dotted name as its package spells it, through imports and assigned aliases."""
        if isinstance(node, cst.Attribute):
            return f"{self.qualified(node.value, depth)}.{node.attr.value}"
        if not isinstance(node, cst.Name):
            return "?"
        values = self.values.get(node.value, ())
        if len(values) == 1 and isinstance(values[0], cst.Attribute | cst.Name) and depth < 5:
            return self.qualified(values[0], depth + 1)
        return self._aliases.get(node.value, node.value)

    def key(self, node: cst.CSTNode) -> str:
        """What `values` knows a variable, an attribute or a dictionary's item by."""
        if isinstance(node, cst.Attribute):
            return node.attr.value
        if isinstance(node, cst.Subscript):
            index = node.slice[0].slice
            if isinstance(index, cst.Index) and isinstance(index.value, cst.SimpleString):
                return f"[{index.value.raw_value}]"
        return node.value if isinstance(node, cst.Name) else ""

    @cached_property
    def values(self) -> dict[str, list[cst.BaseExpression]]:
        """For each key, what is assigned to it, added to it, or returned by that function."""
        pairs: list[tuple[str, cst.BaseExpression | None]] = []
        for assign in self.find(cst.Assign):
            pairs += [(self.key(target.target), assign.value) for target in assign.targets]
        for other in (*self.find(cst.AugAssign), *self.find(cst.AnnAssign)):
            assert isinstance(other, cst.AugAssign | cst.AnnAssign)
            pairs.append((self.key(other.target), other.value))
        for item in self.find(cst.DictElement):
            if isinstance(item.key, cst.SimpleString):
                pairs.append((f"[{item.key.raw_value}]", item.value))
        for call in self.find(cst.Call):
            function = call.func
            if isinstance(function, cst.Attribute) and function.attr.value in _GROWS and call.args:
                pairs.append((self.key(function.value), call.args[-1].value))
            elif self.key(function) == "dict":
                pairs += [(f"[{a.keyword.value}]", a.value) for a in call.args if a.keyword]
        for result in self.find(cst.Return):
            around = (n for n in self.ancestors(result) if isinstance(n, cst.FunctionDef))
            if definition := next(around, None):
                pairs.append((f"{definition.name.value}()", result.value))
        found: dict[str, list[cst.BaseExpression]] = {}
        for key, value in pairs:
            if key and value:
                found.setdefault(key, []).append(value)
        return {key: sorted(values, key=self.span) for key, values in found.items()}

    def flowing_into(self, roots: list[cst.BaseExpression]) -> list[cst.BaseExpression]:
        """`roots`, and every expression whose value may become part of them."""
        found = dict.fromkeys(roots)
        pending = list(found)
        for node in pending:
            fresh = [source for source in self._sources(node) if source not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return sorted(found, key=self.span)

    def _sources(self, node: cst.BaseExpression) -> list[cst.BaseExpression]:
        if isinstance(node, cst.BinaryOperation):
            is_template = isinstance(node.operator, cst.Modulo)
            return [node.left] if is_template else [node.left, node.right]
        if isinstance(node, cst.BooleanOperation):
            return [node.left, node.right]
        if isinstance(node, cst.IfExp):
            return [node.body, node.orelse]
        if isinstance(node, cst.List | cst.Tuple):
            return [element.value for element in node.elements]
        if isinstance(node, cst.FormattedString):
            fields = (p for p in node.parts if isinstance(p, cst.FormattedStringExpression))
            return [field.expression for field in fields]
        if not isinstance(node, cst.Call):
            return self.values.get(self.key(node), [])
        name, arguments = self.key(node.func), [a.value for a in node.args if not a.keyword]
        if f"{name}()" in self.values:
            return [*self.values[f"{name}()"], *arguments]
        if name in ("list", "tuple", "dedent", "Template", "join", "bytes", "str"):
            return arguments[:1]
        if isinstance(node.func, cst.Attribute):
            is_function = self.qualified(node.func) == "str.encode"
            return arguments[:1] if is_function else [node.func.value]
        return []


def argument(call: cst.Call, keyword: str, position: int | None) -> cst.BaseExpression | None:
    for index, given in enumerate(call.args):
        if given.keyword.value == keyword if given.keyword else index == position:
            return given.value
    return None


@per_source
def parse(source: Source) -> PythonModule | None:
    """`None` if the file is not valid Python."""
    with _PARSING:
        return _parse(source)


def _parse(source: Source) -> PythonModule | None:
    text = legible(source.text)  # of the same length, and UTF-8 as libcst needs
    if _is_too_deep(text):
        return None
    # libcst nests one level for each of a run of adjacent strings, and kernels are written so.
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST_CALL))
    try:
        tree = cst.parse_module(text)
        # Positions come from printing the tree, so they hold only if that gives the text back.
        return PythonModule(source.text, tree) if tree.code.rstrip() == text.rstrip() else None
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError, ValueError, TypeError):
        return None
    finally:
        sys.setrecursionlimit(limit)


def _is_too_deep(text: str) -> bool:
    """libcst's native parser has no limit of its own, and would overflow its stack."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(text)
    except (RecursionError, MemoryError, ValueError):
        return True
    except SyntaxError:
        # It may be newer Python than ours, which libcst reads. Brackets are the danger then.
        depth = deepest = 0
        for bracket in re.findall(r"[][(){}]", text):
            depth = max(depth + (1 if bracket in "([{" else -1), 0)
            deepest = max(deepest, depth)
        return deepest > 50 or any(len(line) > 5000 for line in text.split("\n"))
    return False
