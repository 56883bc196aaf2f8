"""A function as the device compiler sees it, once porter has answered the guards inside it."""

from typing import TYPE_CHECKING

from porter.rules.guards.choice import plan_for
from porter.syntax.outline import Function
from porter.syntax.platforms import mentions_hip
from porter.syntax.source import per_source
from porter.syntax.tree import as_plain_cpp, parse
from porter.unit import Unit
from porter.warp.native.values import Refusal

if TYPE_CHECKING:
    from tree_sitter import Node

_plain_cpp = per_source(as_plain_cpp)


def device_tree(unit: Unit, function: Function) -> "Node":
    """The function's tree without its dead branches. Refuses any directive that stays open."""
    source, span = unit.source, function.span
    unsettled = {d for d in source.directives if span.holds(d.span) and d.name != "pragma"}
    if not unsettled:
        return source.tree(span)
    code = bytearray(_plain_cpp(source))
    for chain in plan_for(unit.scope).chains.get(unit.path, ()):
        taken = chain.taken(chain.answer.device)
        if not span.holds(chain.span) or len(taken) != 1 or mentions_hip(chain.branches):
            continue
        for branch in chain.branches:
            start, end = branch.body
            if branch not in taken:
                code[start:end] = b" " * (end - start)
                unsettled = {d for d in unsettled if not branch.body.holds(d.span)}
            # A branch that splits brackets may be missing from the tree.
            if branch not in taken or code[start:end].strip() or not source.code[start:end].strip():
                unsettled.discard(branch.directive)
    if any(directive.name != "endif" for directive in unsettled):
        raise Refusal(f"`{function.name}` has preprocessor directives inside it")
    return parse(bytes(code), span)
