"""One function while it is walked: its variables, and what widening would change in it."""

import re
from typing import TYPE_CHECKING, NamedTuple

from porter.analysis.warp.native.branches import device_tree
from porter.analysis.warp.native.program import Definition, Program
from porter.analysis.warp.native.values import Refusal, Value
from porter.model import Edit, Span
from porter.semantic.declarations import FUNDAMENTAL
from porter.syntax import nodes

if TYPE_CHECKING:
    from tree_sitter import Node

Variables = dict[str, Value]

_NOT_FOLLOWED = {
    "lambda_expression": "a lambda",
    "goto_statement": "a `goto`",
    "ERROR": "code that porter cannot parse",
}


class Visit(NamedTuple):
    """The edits that a function needs, and the calls in it that were followed."""

    edits: frozenset[Edit]
    calls: frozenset[Span]


class Frame:
    """`depth` is the number of conditions that were in force at the call."""

    def __init__(self, program: Program, definition: Definition, depth: int) -> None:
        self.program, self.definition, self.depth = program, definition, depth
        self.path, self.unit = definition.path, program.unit(definition.path)
        self.variables: Variables = {}
        self.types: dict[str, str] = {}
        self.type_arguments: dict[str, str] = {}
        self.edits: list[Edit] = []
        self.calls: set[Span] = set()
        self.jumps: list[Variables] = []
        self.results: list[Value] = []
        self.aliased: set[str] = set()
        self.template_parameters: list[Node] = []
        self.node = self._parse()

    def _parse(self) -> "Node":
        function, found = self.definition.function, None
        for node in nodes.descendants(device_tree(self.unit, function)):
            if node.type in _NOT_FOLLOWED:
                raise self.refusal(node, f"holds {_NOT_FOLLOWED[node.type]}")
            if node.type == "function_definition":
                found = found or node
            elif node.type == "template_parameter_list" and not found:
                self.template_parameters = node.named_children
            elif node.type == "pointer_expression" and nodes.operator(node) == "&":
                self.aliased.add(
                    nodes.compact(nodes.unbracketed(node.children[-1])).partition(".")[0]
                )
            elif node.type == "init_declarator" and "&" in nodes.text(node).partition("=")[0]:
                self.aliased.add(nodes.declared_name(node))
                self.aliased.add(nodes.compact(nodes.child(node, "value")).partition(".")[0])
        if not found or found.has_error:
            raise Refusal(f"porter cannot parse `{function.name}`")
        return found

    @property
    def parameters(self) -> list["Node"]:
        lists = (n for n in nodes.descendants(self.node) if n.type == "parameter_list")
        return [p for p in next(lists).named_children if nodes.compact(p) != "void"]

    def written_type(self, declaration: "Node") -> str:
        """The type of a declaration, without pointers. A template's parameter is its argument."""
        return self.resolved(nodes.compact(declaration.child_by_field_name("type")))

    def resolved(self, written: str) -> str:
        """The type that a template's parameter or the project's alias stands for."""
        if written in self.type_arguments:
            return self.type_arguments[written]
        if written.isidentifier() and written not in FUNDAMENTAL:
            semantic, body = self.unit.semantic, self.definition.function.span
            found = [b for b in semantic.declarations(written) if b.kind == "type"]
            found = [b for b in found if not b.reach or body.holds(b.at)]
            plain = (
                b.declaration for b in found if not b.declaration.record and not b.is_parameter
            )
            targets = {"".join(d.type.split()) + "*" * d.depth for d in plain}
            written = targets.pop() if len(targets) == 1 else written
        return re.sub(r"^std::|(?<=unsigned)int$|(?<=long)int$", "", written)

    def is_shared(self, declaration: "Node") -> bool:
        code = self.unit.source.code
        start = max(code.rfind(mark, 0, declaration.start_byte) for mark in ";{}")
        return "__shared__" in code[start : declaration.end_byte]

    def words(self, node: "Node") -> set[str]:
        return self.program.expanded_words(self.path, nodes.text(node))

    def refusal(self, node: "Node", why: str) -> Refusal:
        quote = " ".join(nodes.text(node).split())
        quote = quote if len(quote) <= 40 else quote[:40] + "..."
        return Refusal(f"`{quote}` at {self.program.place(self.path, node.start_byte)} {why}")
