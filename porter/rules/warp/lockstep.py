"""Warp-synchronous stores get a fence, so that the compiler keeps the order that they rely on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from porter.analysis.warp.lockstep import lockstep_candidates, unordered_stores
from porter.model import Change, Edit, Outcome, insertion
from porter.rules import Stage, rule
from porter.syntax import nodes
from porter.unit import Unit

if TYPE_CHECKING:
    from tree_sitter import Node

_FENCE = " porter::lockstep();"
_REASON = "Other lanes read this value next, so the store must come first."


@rule("volatile", "__shared__", stage=Stage.WARPS)
def order_stores(unit: Unit) -> Iterator[Outcome]:
    for body in lockstep_candidates(unit):
        statements = {whole.start_byte: whole for whole in map(_whole, unordered_stores(body))}
        for statement in statements.values():
            at = nodes.span(statement)
            if not unit.source.code_of(at).count("#") and not unit.is_frozen(at.end - 1):
                yield Change(at, _REASON, _fence_after(unit, statement), ["warp:lockstep"])


def _whole(statement: "Node") -> "Node":
    """The `if` that a lone store belongs to: the fence goes where its lanes meet again."""
    while (parent := statement.parent) and parent.type in ("if_statement", "else_clause"):
        statement = parent
    return statement


def _fence_after(unit: Unit, statement: "Node") -> list[Edit]:
    start, end = nodes.span(statement)
    if statement.parent and statement.parent.type in nodes.LOOPS:
        return [insertion(start, "{ "), insertion(end, _FENCE + " }")]
    if statement.type == "if_statement":
        # On the same line it would look as if the `if` guarded it.
        line_end = unit.source.line_at(end - 1).end
        if not unit.source.code[end:line_end].strip() and unit.source.code[line_end - 1] == "\n":
            return [insertion(line_end, f"{unit.source.indent_at(start)}{_FENCE.strip()}\n")]
    return [insertion(end, _FENCE)]
