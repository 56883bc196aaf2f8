"""Which variables a piece of code may change, judged without walking it."""

import re
from typing import TYPE_CHECKING

from porter.analysis.warp.native.expressions import PURE
from porter.analysis.warp.native.frames import Frame
from porter.syntax import nodes

if TYPE_CHECKING:
    from tree_sitter import Node


def may_change(frame: Frame, node: "Node") -> set[str]:
    """The names that are assigned to, or given to what may take a reference."""
    changed = set()
    for part in nodes.descendants(node):
        if part.type in ("assignment_expression", "update_expression"):
            target = nodes.compact(part.named_children[0]).lstrip("(")
            changed.add(re.split(r"[.)]", target)[0])
        elif (
            part.type in ("gnu_asm_expression", "initializer_list")
            or (part.type == "call_expression" and not takes_values(frame, part))
            or (part.type == "identifier" and frame.unit.files.macros(nodes.text(part)))
        ):
            changed |= frame.words(part)
    return changed


def takes_values(frame: Frame, call: "Node") -> bool:
    """Whether a call surely gets copies of its arguments, and has no object to change."""
    name, program = nodes.callee(call), frame.program
    if nodes.child(call, "function").type == "field_expression" or frame.unit.files.macros(name):
        return False
    found = program.definitions(frame.path, name)
    if not found:
        is_builtin = PURE.fullmatch(name) or name.startswith(("__", "atomic", "printf"))
        return bool(is_builtin or nodes.cast_of(call))
    lists = (program.unit(path).source.code_of(function.parameters) for path, function in found)
    return not any("&" in parameters for parameters in lists)
