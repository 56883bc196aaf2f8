"""Numbers that stand for the size of a warp, told from the many other 32s by how they are used."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from porter.analysis.warp.body import Body, Role, role_of_name
from porter.analysis.warp.builtins import WARP_SIZE, builtin_uses
from porter.caches import per_unit
from porter.model import Span
from porter.syntax import nodes
from porter.unit import Unit

if TYPE_CHECKING:
    from tree_sitter import Node

_SUFFIX = r"[uUlL]*\b"
# What makes a function worth parsing when nothing else in it speaks of warps.
ARITHMETIC = re.compile(rf"[%/&>](?:(?<!>)[\s(]*(?:32|31|0[xX]0*1[fF])|(?<=>>)\s*5){_SUFFIX}")
# A pattern that starts with plain characters is searched for far faster than one with `\b`.
_NUMBER = re.compile(
    rf"(?:3(?<!\w.)[12]|1(?<!\w.)6|5(?<!\w.)|0(?<!\w.)[xX]0*(?:1[fF]|20)){_SUFFIX}"
)
_NAMED_OPERAND = re.compile(r"(?:[%/&]|>>)[\s(]*([A-Z]\w*|k[A-Z]\w*)")
_WARP_CONSTANT = re.compile(
    r"warp_?(?:size|sz|width|len|threads|lanes|mask|shift|bits|log)|wave(?:front)?_?size"
    r"|(?:threads?|lanes?|size)_?(?:per|in|of)?_?a?_?warp$|^(?:k|c_|full_?|half_?)?warp$"
    r"|lane_?(?:mask|count)|num_?lanes|^k?lanes$|lo?g2?_?warp$",
    re.IGNORECASE,
)
_WARP_WORD = re.compile(r"warp|lane|^_*wid$", re.IGNORECASE)
_OTHER_WORD = re.compile(
    r"row|col|tile|bank|bit|word|byte|pad|chan|^[a-z]?_?[xyz]\d?$|_[xyz]$", re.IGNORECASE
)
_CROSS_LANE = re.compile(r"shfl|shuffle|syncwarp|ballot|volatile", re.IGNORECASE)
_BIT_INDEX = re.compile(r"(?:<<|>>)(?=\(*+([^;]{1,200}?)(?:%32|&31|&0x1[fF]))")
_PER_THREAD = Role.THREAD | Role.LANE


@lru_cache(maxsize=4096)
def names_warp_size(name: str) -> bool:
    lowered = name.lower()
    is_likely = "warp" in lowered or "lane" in lowered or "wave" in lowered
    return is_likely and bool(_WARP_CONSTANT.search(name))


def warp_constants(unit: Unit) -> dict[str, int]:
    """The constants in the file, such as `WARP_SIZE`, that are named and sized for a warp."""
    lowered = unit.source.vocabulary.lower()
    if "warp" not in lowered and "lane" not in lowered and "wave" not in lowered:
        return {}
    found = {}
    for name in filter(names_warp_size, unit.source.names):
        if name == WARP_SIZE and WARP_SIZE in builtin_uses(unit).values():
            continue
        values = _values_of(unit, name)
        if len(values) == 1 and (value := values.pop()) in (5, 16, 31, 32):
            found[name] = value
    return found


def _values_of(unit: Unit, name: str) -> set[int | None]:
    """Those of the macros of that name, or else of the constants in any scope."""
    semantic = unit.semantic
    if macros := unit.files.macros(name):
        return {semantic.value_at(macro.text, len(unit.source.text)) for macro in macros}
    declared = semantic.declarations(name)
    constants = (b for b in declared if b.declaration.is_constant and b.declaration.initialiser)
    return {semantic.value_declared(binding) for binding in constants}


def literal_sites(body: Body, uses_warps: bool) -> Iterator[tuple[Span, str]]:
    """Each literal use of the warp size, and what it does. `uses_warps`: other code here does."""
    if uses_warps:
        places = [*body.find(_NUMBER), *_other_constants(body)]
    else:
        places = [at for at in body.find(_NUMBER) if _is_operand(body, at)]
    for at in (at for at in places if _may_have_purpose(body, at)):
        node, parent = nodes.outer(body.node_at(at))
        if parent and node.type != "identifier" and _is_size_minus_one(parent, node):
            node, parent = nodes.outer(parent)
        if parent and (purpose := _purpose(body, node, parent, uses_warps)):
            is_operation = parent.type in ("binary_expression", "assignment_expression")
            yield nodes.span(parent if is_operation else node), purpose


def _may_have_purpose(body: Body, at: Span) -> bool:
    """What the neighbours of a number rule out, so that fewer functions are parsed."""
    code = body.source.code_without_directives if body.function else body.source.code
    before = code[max(0, at.start - 40) : at.start].rstrip("( \t\r\n")
    after = code[at.end : at.end + 40].lstrip(") \t\r\n")
    if not before or before[-1] == ")":
        return True
    number = code[at.start : at.end].rstrip("uUlL")
    if number == "5":
        return before.endswith((">>", "<<")) or after.startswith("<<")
    if number == "16":
        return before[-1] == "="
    return not (before[-1] == "," and after.startswith((",", ";")))


def _is_operand(body: Body, at: Span) -> bool:
    before = body.source.code[max(0, at.start - 20) : at.start]
    return before.rstrip("( \t\r\n").endswith(("%", "/", "&", ">>"))


def _is_size_minus_one(parent: "Node", node: "Node") -> bool:
    return nodes.compact(parent) == f"{nodes.compact(node)}-1"


def _other_constants(body: Body) -> Iterator[Span]:
    """Constants whose names say nothing of warps, but which give a lane or a warp its number."""
    for at in body.find(_NAMED_OPERAND, 1):
        line = body.source.code[max(body.span.start, at.start - 60) : at.start]
        target = re.search(r"(\w+)\s*=[^=;,]*$", line)
        is_index = target and role_of_name(target[1]) & (Role.LANE | Role.WARP)
        if is_index and not names_warp_size(body.source.code_of(at)):
            yield at


def _purpose(body: Body, node: "Node", parent: "Node", uses_warps: bool) -> str | None:
    value = body.number(node)
    if parent.type == "binary_expression":
        left, right = nodes.child(parent, "left"), nodes.child(parent, "right")
        other, sign = (left if node == right else right), nodes.operator(parent)
        if node == right and (sign, value) in (("%", 32), ("&", 31), ("/", 32), (">>", 5)):
            return _division(body, parent, uses_warps)
        return _operation(body, parent, other, sign, value) if uses_warps else None
    if not uses_warps:
        return None
    if parent.type == "assignment_expression" and nodes.operator(parent) == "+=":
        is_lane = Role.LANE in body.role(nodes.child(parent, "left"))
        return "steps a loop by one warp" if is_lane and value == 32 else None
    if parent.type in ("init_declarator", "assignment_expression"):
        if value == 32 and names_warp_size(_target(node) or ""):
            return None if "const" in nodes.text(parent.parent) else "sets the warp size"
        is_start = value in (16, 32) and _is_in_lane_loop(parent)
        return "starts a loop over the distances in a warp" if is_start else None
    if parent.type == "array_declarator" and value == 32:
        return "has one entry for each warp or lane" if _is_per_warp(body, parent) else None
    return None


def _division(body: Body, division: "Node", uses_warps: bool) -> str | None:
    role, sign = body.role(nodes.child(division, "left")), nodes.operator(division)
    target = _target(division) or ""
    is_lane = sign in ("%", "&")
    if _WARP_WORD.search(target) and (role or uses_warps or role_of_name(target)):
        pass
    elif _picks_bits(body, division) or _pads_banks(division):
        return None
    elif uses_warps:
        if not role & (Role.THREAD | Role.BLOCK_SIZE):
            return None
    elif _OTHER_WORD.search(target) or not _is_bare_thread_test(body, division, target):
        return None
    if is_lane:
        return "finds a thread's lane"
    return "finds a thread's warp" if Role.THREAD in role else "counts warps"


def _is_bare_thread_test(body: Body, division: "Node", target: str) -> bool:
    """With no other sign of warps, only `threadIdx.x & 31` and its kin count."""
    operand = nodes.bare(nodes.child(division, "left"))
    if operand.type == "identifier":
        operand = nodes.bare(next(body.values_of(nodes.text(operand)), operand))
    if nodes.compact(operand) != "threadIdx.x":
        return False
    if target:
        return not re.search(rf"\[{target}\]\[|\]\[{target}\]", body.compact)
    parent = nodes.outer(division)[1]
    if not parent or not body.function or parent.type == "return_statement":
        return True
    return nodes.operator(parent) in ("==", "!=", "!") or parent.type == "condition_clause"


def _picks_bits(body: Body, division: "Node") -> bool:
    """As in `bits[i / 32] >> i % 32 & 1`, where 32 is the width of a word."""
    written = nodes.compact(nodes.child(division, "left"))
    if written.lstrip("(") not in _bit_indices(body.unit, body):
        return False
    return _is_word_index(body.unit, body, written)


@per_unit
def _bit_indices(_: Unit, body: Body) -> set[str]:
    return set() if "ballot" in body.code else set(_BIT_INDEX.findall(body.compact))


@per_unit
def _is_word_index(_: Unit, body: Body, index: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(index)}(?:/32|>>5)", body.compact))


def _pads_banks(division: "Node") -> bool:
    """As in `i + (i >> 5)`, where 32 is the number of memory banks."""
    parent = nodes.outer(division)[1]
    if not parent or nodes.operator(parent) != "+":
        return False
    index = nodes.compact(nodes.bare(nodes.child(division, "left")))
    return index in (nodes.compact(nodes.bare(side)) for side in parent.named_children)


def _operation(
    body: Body, parent: "Node", other: "Node", sign: str, value: int | None
) -> str | None:
    role = body.role(other)
    if sign in ("<", "<=", ">", ">=", "==", "!=", "-") and value in (31, 32):
        if role & _PER_THREAD and not _is_in_lane_loop(parent):
            return "picks threads by their place in a warp"
        return "bounds a loop over the distances in a warp" if _is_in_lane_loop(parent) else None
    if role == Role.WARP and (sign, value) in (("*", 32), ("<<", 5)):
        return "finds a warp's first thread"
    return None


def _is_in_lane_loop(node: "Node") -> bool:
    """Whether `node` is in the head of a loop that halves or doubles a distance between lanes."""
    for loop in nodes.ancestors(node):
        if loop.type == "for_statement":
            steps = re.search(
                r"[*/]=?2\b|(?:<<|>>)=?1\b", nodes.compact(nodes.child(loop, "update"))
            )
            return bool(steps and _CROSS_LANE.search(nodes.text(nodes.child(loop, "body"))))
        if loop.type.endswith("statement"):
            break
    return False


def _is_per_warp(body: Body, declarator: "Node") -> bool:
    name = re.escape(nodes.declared_name(declarator))
    uses = body.find(re.compile(rf"\b{name}\s*\[\s*([^\[\]]+?)\s*\]"), 1)
    return any(body.role(body.node_at(at)) == Role.WARP for at in uses)


def _target(node: "Node") -> str | None:
    """The variable that gets the value which `node` is part of."""
    for parent in nodes.ancestors(node):
        if parent.type == "init_declarator":
            return nodes.declared_name(nodes.child(parent, "declarator"))
        if parent.type == "assignment_expression":
            return nodes.compact(nodes.child(parent, "left")).partition("[")[0]
        if parent.type == "subscript_argument_list" or parent.type.endswith("statement"):
            break
    return None
