"""Widening a block's reduction: the same threads do the same work, in half as many warps.

The threads of a block may not see how they are grouped. A warp's result may only be added
atomically, by its first lane, to one place; or go through a shared array into a second reduction.
"""

import re
from typing import TYPE_CHECKING

from porter.analysis.warp.native.reductions import SHUFFLES, serial_loop
from porter.analysis.warp.native.threads import HOLD_FOR_FIRST_THREAD, SAME_AT_ANY_SIZE, Threads
from porter.analysis.warp.native.values import (
    IDEMPOTENT,
    PLAIN,
    SPOILT,
    UNIFORM,
    VARYING,
    Kind,
    Refusal,
    Value,
    joined,
)
from porter.model import Edit
from porter.syntax import nodes

if TYPE_CHECKING:
    from tree_sitter import Node

WAVE_COUNT = "porter::wave_count()"
_ATOMIC = re.compile(r"atomic(Add|Min|Max|And|Or|Xor)(?:_block|_system)?")
_ATOMIC_OPS = {"Add": "+", "Min": "min", "Max": "max", "And": "&", "Or": "|", "Xor": "^"}
_EXTREMES = {"max": r"-INFINITY|INT_MIN", "min": r"INFINITY|INT_MAX"}
_MOST_PADDED = 31 * 32
_BADLY_PADDED = SPOILT._replace(name="takes in padding that may change its result")


class Regroup(Threads):
    def operate(self, node: "Node", sign: str, left: Value, right: Value) -> Value | None:
        if sign == "==" and left.number == 0 and left.kind == Kind.UNIFORM:
            left, right = right, left
        number = right.number if right.kind == Kind.UNIFORM else None
        if left.kind == Kind.THREAD and self.widen_operand(node, sign, right):
            return Value(Kind.LANE if sign in "%&" else Kind.WARP)
        if in_grid := self._in_grid(node, sign, left, right):
            return in_grid
        if left.kind == Kind.BLOCK:
            if sign in "+-" and number is not None:
                return left._replace(
                    number=(left.number or 0) + (number if sign == "+" else -number)
                )
            divides = (sign, number) in (("/", 32), (">>", 5)) or re.search(
                r"/32\.0?f?$", nodes.compact(node)
            )
            if divides and left.number in (0, 31):
                self.frame.edits.append(Edit(nodes.span(node), WAVE_COUNT))
                return Value(Kind.WARP_COUNT)
        if sign == "==" and number == 0:
            firsts = {
                Kind.LANE: Kind.ONE_LANE,
                Kind.WARP: Kind.FIRST_WARP,
                Kind.THREAD: Kind.FIRST_THREAD,
            }
            return Value(firsts[left.kind]) if left.kind in firsts else None
        if sign == "<" and (left.kind, number) == (Kind.THREAD, 32):
            return Value(Kind.FIRST_32)
        if (
            sign == "<"
            and left.kind in (Kind.LANE, Kind.THREAD)
            and self._counts_warps(node, right)
        ):
            return Value(Kind.HAS_SLOT, everywhere=left.kind == Kind.LANE)
        if sign == "&&" and {left.kind, right.kind} == {Kind.ONE_LANE, Kind.FIRST_WARP}:
            return Value(Kind.FIRST_THREAD)
        if (
            sign == "&&"
            and Kind.FIRST_THREAD in (left.kind, right.kind)
            and Kind.UNIFORM in (left.kind, right.kind)
        ):
            return Value(Kind.FIRST_THREAD, op="sometimes")
        return None

    def _in_grid(self, node: "Node", sign: str, left: Value, right: Value) -> Value | None:
        """The thread's index in the grid gives its lane too, if blocks are whole wavefronts."""
        kinds = {left.kind, right.kind}
        if not self.shape.x or self.shape.x % 64:
            return None
        if sign == "*" and kinds == {Kind.BLOCK_INDEX, Kind.BLOCK}:
            return None if left.number or right.number else Value(Kind.BLOCKS)
        if sign == "+" and kinds == {Kind.BLOCKS, Kind.THREAD}:
            return Value(Kind.GRID_THREAD)
        if left.kind == Kind.GRID_THREAD and sign in "%&" and self.widen_operand(node, sign, right):
            return Value(Kind.LANE)
        return None

    def _counts_warps(self, test: "Node", bound: Value) -> bool:
        """A constant counts warps if it equals their number, and a scratch array awaits reading."""
        is_due = any(held.kind == Kind.SLOT for held in self._scratch.values())
        if is_due and bound.kind == Kind.UNIFORM and (bound.number or 0) * 32 == self.shape.x:
            self.frame.edits.append(Edit(nodes.span(nodes.child(test, "right")), WAVE_COUNT))
            return True
        return bound.kind == Kind.WARP_COUNT

    def merge(self, guard: Value, taken: Value, other: Value) -> Value:
        if guard.kind == Kind.HAS_SLOT and taken.kind == Kind.SLOT:
            everywhere = guard.everywhere and taken.everywhere and self._kinds() == set()
            gathered = taken._replace(kind=Kind.GATHERED, everywhere=everywhere)
            return gathered if self._pads(other, taken) else _BADLY_PADDED
        if guard.kind == Kind.UNIFORM and taken == other:
            return taken
        arms = [v._replace(kind=SAME_AT_ANY_SIZE.get(v.kind, v.kind)) for v in (taken, other)]
        if Kind.SHARED in (taken.kind, other.kind):
            return SPOILT
        if (
            all(v.kind in PLAIN for v in arms)
            and SAME_AT_ANY_SIZE.get(guard.kind, guard.kind) in PLAIN
        ):
            return joined(*arms, guard._replace(type="literal"))
        is_certain = guard.kind in HOLD_FOR_FIRST_THREAD and not guard.op
        known = all(v.kind in (*PLAIN, Kind.LEADER) for v in arms[: 1 if is_certain else 2])
        return Value(Kind.LEADER, type=taken.type) if known else SPOILT

    def _pads(self, value: Value, slot: Value) -> bool:
        """Whether lanes that have no slot leave the result as it was at 32 lanes."""
        op = slot.op
        if value.kind != Kind.UNIFORM:
            return op in IDEMPOTENT and (value.kind, value.name) == (Kind.FIRST_SLOT, slot.name)
        if op in ("+", "^", "|") and value.number == 0:
            return True
        if op not in IDEMPOTENT:
            return False
        if re.fullmatch(_EXTREMES.get(op, "-"), value.name):
            return True
        # With fewer than 32 warps, some lane took the padding at either size.
        if self.shape.x is None:
            self.most_threads = _MOST_PADDED
        return (self.shape.x or 0) <= _MOST_PADDED

    def _unary_expression(self, node: "Node") -> Value:
        value = super()._unary_expression(node)
        return value._replace(name="-INFINITY") if nodes.compact(node) == "-INFINITY" else value

    # The stages of a reduction

    def reduce(self, value: Value, op: str, everywhere: bool, node: "Node") -> Value:
        kinds = self._kinds()
        if (
            value.kind == Kind.GATHERED
            and value.op == op
            and kinds <= {Kind.FIRST_WARP, Kind.FIRST_32}
        ):
            is_everywhere = everywhere and value.everywhere and not kinds
            return Value(Kind.UNIFORM if is_everywhere else Kind.LEADER, type=value.type)
        value = self.plain(value, node)
        if kinds:
            raise self.frame.refusal(node, "reduces in code that some threads of the block skip")
        return Value(
            Kind.PARTIAL, op=op, type=value.type, name=f"{self.frame.path}:{node.start_byte}:{op}"
        )

    def store(self, target: "Node", value: Value) -> None:
        if target.type == "subscript_expression":
            base, index = (
                self.value(nodes.child(target, "argument")),
                self.value(nodes.index_of(target)),
            )
            if (base.kind, index.kind, value.kind) == (Kind.SHARED, Kind.WARP, Kind.PARTIAL):
                if self._kinds() == {Kind.ONE_LANE}:
                    self._scratch[base.name] = self.converted(value, base.type, target)
                    return
            elif (
                base.name in self._scratch
                and index[:2] == (Kind.UNIFORM, 0)
                and self._is_first_thread()
            ):
                self._scratch[base.name] = self.plain(value, target)._replace(kind=Kind.UNIFORM)
                return
        self.plain(value, target.parent or target)
        self._allow_effect(target.parent or target)
        if target.type == "field_expression":
            self.unknown(target.parent or target)
        else:
            self.plain(self.value(target), target)

    def load(self, node: "Node", base: Value, index: Value) -> Value:
        held = self._scratch.get(base.name) if base.kind == Kind.SHARED else None
        is_own_slot = index.kind in (Kind.THREAD, Kind.LANE) and self._is_first_thread()
        if held and (is_own_slot or (index.kind, index.number) == (Kind.UNIFORM, 0)):
            if held.kind != Kind.PARTIAL:
                return held._replace(kind=Kind.FIRST_SLOT) if held.kind == Kind.SLOT else held
        elif held and held.kind == Kind.SLOT and index.kind in (Kind.LANE, Kind.THREAD):
            tests = [guard for guard in self.guards if guard.kind == Kind.HAS_SLOT]
            if tests and (
                index.kind == Kind.LANE
                or not tests[-1].everywhere
                or Kind.FIRST_WARP in self._kinds()
            ):
                return held._replace(everywhere=index.kind == Kind.LANE)
        return joined(self.plain(base, node), self.plain(index, node))._replace(type=base.type)

    def branch(self, node: "Node") -> None:
        before = dict(self._scratch)
        super().branch(node)
        if node.child_by_field_name("alternative") and self._scratch != before:
            raise self.frame.refusal(node, "fills the warps' scratch array on one of two paths")

    def special(self, node: "Node") -> bool:
        if node.type not in nodes.LOOPS:
            return node.type == "expression_statement" and self._adds_atomically(node)
        if self._sums_slots(node):
            return True
        words = self.frame.words(node)
        if SHUFFLES.isdisjoint(words) and not any(map(self._followed, words)):
            self.unknown(node)
            return True
        return False

    def _adds_atomically(self, statement: "Node") -> bool:
        """`if (lane == 0) atomicAdd(total, v);`"""
        call = statement.named_children[0] if statement.named_child_count else statement
        atomic = _ATOMIC.fullmatch(nodes.callee(call)) if call.type == "call_expression" else None
        if not atomic or self._kinds() != {Kind.ONE_LANE} or len(nodes.arguments(call)) != 2:
            return False
        address, value = map(self.value, nodes.arguments(call))
        if (value.kind, value.op) != (Kind.PARTIAL, _ATOMIC_OPS[atomic[1]]):
            raise self.frame.refusal(call, "runs once for each warp, and not on the warp's result")
        if self.plain(address, call).kind != Kind.UNIFORM:
            raise self.frame.refusal(call, "may go to a different place for each warp")
        self.converted(value, address.type, call)
        return True

    def _sums_slots(self, loop: "Node") -> bool:
        """One thread combines the warps' results in a loop."""
        if not (serial := serial_loop(loop)):
            return False
        (step, start, test), variables = serial, self.frame.variables
        array = variables.get(nodes.text(nodes.child(step.operand, "argument")), UNIFORM)
        held = self._scratch.get(array.name, SPOILT)
        if (held.kind, held.op) != (Kind.SLOT, step.op) or step.variable not in self.frame.types:
            return False
        if not self._counts_warps(test, self.value(nodes.child(test, "right"))):
            return False
        total = variables[step.variable]
        self.converted(held, total.type, loop)
        is_own = total.kind == Kind.PARTIAL and self._is_first_thread()
        has_first = (total.kind == Kind.FIRST_SLOT or is_own) and total.name == held.name
        if self.number(start) == 0 and not (has_first and step.op in IDEMPOTENT):
            total = self.plain(total, loop)
        elif not has_first or self.number(start) not in (0, 1):
            raise self.frame.refusal(loop, "leaves out some warps' results")
        self.assign(step.variable, VARYING if total.kind != Kind.FIRST_SLOT else UNIFORM, loop)
        return True

    def finish(self) -> None:
        if self.shape.rows != 1:
            raise Refusal("its blocks have more than one dimension")
        for array in sorted(self._scratch.keys() & self._other_uses.keys()):
            raise self._other_uses[array]
