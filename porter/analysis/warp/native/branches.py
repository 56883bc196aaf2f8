"""A function as the device compiler sees it, once porter has answered the guards inside it."""

from typing import TYPE_CHECKING

from porter.analysis.guards.choice import plan_for
from porter.analysis.warp.native.values import Refusal
from porter.syntax.outline import Function
from porter.syntax.parser import as_plain_cpp, parse, syntax_tree
from porter.syntax.platforms import mentions_hip
from porter.unit import Unit

if TYPE_CHECKING:
    from tree_sitter import Node


def device_tree(unit: Unit, function: Function) -> "Node":
    """The function's tree without its dead branches. Refuses any directive that stays open."""
    source, span = unit.source, function.span
    unsettled = {d for d in source.directives if span.holds(d.span) and d.name != "pragma"}
    if not unsettled:
        return syntax_tree(source, span)
    code = bytearray(as_plain_cpp(source))
    plan = plan_for(unit)
    for chain in plan.chains:
        taken = chain.taken(plan.answer(chain).device) if span.holds(chain.span) else []
        if len(taken) != 1 or mentions_hip(chain.branches):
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
