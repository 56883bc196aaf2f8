"""Small questions about syntax-tree nodes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from porter.model import Span

if TYPE_CHECKING:
    from tree_sitter import Node

LOOPS = frozenset({"for_statement", "while_statement", "do_statement", "for_range_loop"})
_HIGHEST_CLIMB = 60
_NAMED_CASTS = ("static_cast<", "reinterpret_cast<", "const_cast<")
_INTEGER_CASTS = frozenset({"int", "unsigned", "uint", "uint32_t", "int32_t", "size_t"})


def text(node: "Node | None") -> str:
    return node.text.decode() if node and node.text else ""


def compact(node: "Node | None") -> str:
    return "".join(text(node).split())


def span(node: "Node") -> Span:
    return Span(node.start_byte, node.end_byte)


def child(node: "Node", field: str) -> "Node":
    """The field; where it is missing, the last token, which no caller takes for an expression."""
    if found := node.child_by_field_name(field):
        return found
    while node.child_count:
        node = node.children[-1]
    return node


def operator(node: "Node") -> str:
    sign = node.child_by_field_name("operator")
    return sign.type if sign else ""


def arguments(call: "Node") -> list["Node"]:
    return child(call, "arguments").named_children


def callee(call: "Node") -> str:
    """The called name, without qualifiers, object or template arguments."""
    name = compact(call.child_by_field_name("function")).partition("<")[0]
    return name.rpartition("::")[2].rpartition(".")[2].rpartition("->")[2]


def cast_of(node: "Node") -> "tuple[str, Node] | None":
    """The type and the operand, if `node` is a cast."""
    if node.type == "cast_expression":
        return compact(node.child_by_field_name("type")), child(node, "value")
    if node.type == "call_expression" and len(operands := arguments(node)) == 1:
        function = compact(node.child_by_field_name("function"))
        if function.startswith(_NAMED_CASTS):
            return function.partition("<")[2][:-1], operands[0]
        if function in _INTEGER_CASTS or function in ("float", "double"):
            return function, operands[0]
    return None


def unbracketed(node: "Node") -> "Node":
    while node.type in ("parenthesized_expression", "condition_clause") and node.named_child_count:
        node = node.named_children[-1]
    return node


def bare(node: "Node") -> "Node":
    """`node` without the brackets and casts around it."""
    while cast := cast_of(node := unbracketed(node)):
        node = cast[1]
    return node


def outer(node: "Node") -> "tuple[Node, Node | None]":
    """`node` with the brackets and casts around it, and the parent of that."""
    while (parent := node.parent) and parent.type in (
        "parenthesized_expression",
        "cast_expression",
    ):
        node = parent
    return node, parent


def index_of(subscript: "Node") -> "Node":
    indices = child(subscript, "indices")
    return indices.named_children[0] if indices.named_child_count else indices


def ancestors(node: "Node") -> Iterator["Node"]:
    """The nearest ones. Each step up is a search from the root, so the climb has a limit."""
    for _ in range(_HIGHEST_CLIMB):
        if not (parent := node.parent):
            return
        yield parent
        node = parent


def descendants(node: "Node") -> Iterator["Node"]:
    """`node` and the named nodes under it, in source order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def declared_name(declarator: "Node") -> str:
    while declarator.type != "identifier" and declarator.named_child_count:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return text(declarator)


def guards(node: "Node") -> Iterator[tuple["Node", bool]]:
    """The `if` statements around `node`, innermost first, and whether it is in their first arm."""
    for parent in ancestors(node):
        if parent.type == "if_statement" and node != parent.child_by_field_name("condition"):
            yield parent, node.type != "else_clause"
        node = parent
