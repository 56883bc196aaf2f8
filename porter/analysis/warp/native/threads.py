"""Walking the code around a block's reduction, which must not see how threads are grouped."""

from typing import TYPE_CHECKING

from porter.analysis.warp.native.effects import may_change, takes_values
from porter.analysis.warp.native.expressions import DEPENDS
from porter.analysis.warp.native.launches import Shape
from porter.analysis.warp.native.program import Definition, Program
from porter.analysis.warp.native.reductions import SHUFFLES
from porter.analysis.warp.native.values import PLAIN, SPOILT, VARYING, Kind, Refusal, Value
from porter.analysis.warp.native.walker import Walker
from porter.syntax import nodes

if TYPE_CHECKING:
    from tree_sitter import Node

SAME_AT_ANY_SIZE = {
    Kind.THREAD: Kind.VARYING,
    Kind.GRID_THREAD: Kind.VARYING,
    Kind.FIRST_32: Kind.VARYING,
    Kind.FIRST_THREAD: Kind.VARYING,
    Kind.BLOCK: Kind.UNIFORM,
    Kind.BLOCK_INDEX: Kind.UNIFORM,
    Kind.BLOCKS: Kind.UNIFORM,
    Kind.SHARED: Kind.UNIFORM,
}
HOLD_FOR_FIRST_THREAD = (
    Kind.ONE_LANE,
    Kind.FIRST_WARP,
    Kind.FIRST_32,
    Kind.FIRST_THREAD,
    Kind.HAS_SLOT,
)
_LONGEST_LANE_HELPER = 100


class Threads(Walker):
    def __init__(self, program: Program, shape: Shape) -> None:
        super().__init__(program, shape)
        # What each scratch array holds: PARTIAL once written, SLOT after a barrier.
        self._scratch: dict[str, Value] = {}
        self._other_uses: dict[str, Refusal] = {}
        self._has_diverged = False

    # Who runs the code

    def _kinds(self) -> set[Kind]:
        kinds = {guard.kind for guard in self.guards} - {Kind.UNIFORM}
        return kinds | {Kind.VARYING} if self._has_diverged else kinds

    def _is_first_thread(self) -> bool:
        kinds = self._kinds()
        in_first_warp = Kind.FIRST_WARP in kinds or Kind.FIRST_32 in kinds
        return Kind.FIRST_THREAD in kinds or (in_first_warp and Kind.ONE_LANE in kinds)

    def _allow_effect(self, node: "Node") -> None:
        if not self._is_first_thread() and not self._kinds() <= {Kind.VARYING, Kind.FIRST_32}:
            raise self.frame.refusal(node, "runs once for each warp, or in some warps only")

    def leave(self, node: "Node") -> None:
        self._allow_effect(node)
        self._has_diverged = bool(self._kinds())

    def condition(self, node: "Node") -> tuple[Value, Value]:
        guard = self.value(node)
        if guard.kind in HOLD_FOR_FIRST_THREAD:
            return guard, VARYING if guard.kind in SAME_AT_ANY_SIZE else SPOILT
        guard = self.plain(guard, nodes.unbracketed(node))
        return guard, guard

    # Values

    def plain(self, value: Value, node: "Node") -> Value:
        if value.kind in PLAIN:
            return value
        if value.kind == Kind.SHARED:
            self._other_uses[value.name] = self.frame.refusal(node, "uses the warps' scratch array")
        if value.kind == Kind.LEADER and self._is_first_thread():
            return value._replace(kind=Kind.VARYING)
        if value.kind not in SAME_AT_ANY_SIZE:
            why = value.name if value.kind == Kind.SPOILT else ""
            raise self.frame.refusal(node, why or DEPENDS)
        return Value(SAME_AT_ANY_SIZE[value.kind], type=value.type, name=value.name)

    def memory(self, name: str, declaration: "Node") -> Value:
        if not self.frame.is_shared(declaration):
            return VARYING
        if "[" not in nodes.text(declaration):
            return Value(Kind.UNIFORM, name=name)
        # All `extern` arrays are one array.
        is_dynamic = nodes.text(declaration).startswith("extern")
        return Value(
            Kind.SHARED,
            name="extern" if is_dynamic else f"{self.frame.definition.function.name}::{name}",
        )

    # Other code

    def _followed(self, name: str) -> Definition | None:
        """The function to walk into: one that may reduce, or a short one such as `lane_id`."""
        found = self.program.definitions(self.frame.path, name)
        if len(found) != 1 or found[0] == self.frame.definition or name in self.frame.variables:
            return None
        body, words = found[0].function.body, self.program.reachable_words(found[0])
        is_helper = body and body.end - body.start < _LONGEST_LANE_HELPER and "threadIdx" in words
        return found[0] if is_helper or not SHUFFLES.isdisjoint(words) else None

    def call(self, node: "Node") -> Value:
        frame, name = self.frame, nodes.callee(node)
        is_function = nodes.child(node, "function").type != "field_expression"
        if is_function and (found := self._followed(name)) and not frame.unit.files.macros(name):
            return self.inline(node, found)
        if name == "__syncthreads" and not self._kinds():
            for array, held in self._scratch.items():
                if held.kind == Kind.PARTIAL:
                    self._scratch[array] = held._replace(kind=Kind.SLOT)
        elif not takes_values(frame, node):
            self.unknown(node)
        elif name != "__syncwarp":
            self._allow_effect(node)
            for operand in nodes.arguments(node):
                self.plain(self.value(operand), node)
            self._note_dynamic_memory({name}, node)
        return VARYING

    def unknown(self, node: "Node") -> Value:
        """Such code is not edited, so it does the same as before if all that it names does."""
        frame, words = self.frame, self.frame.words(node)
        self._allow_effect(node)
        jumps = {"return"} if node.type in nodes.LOOPS else {"return", "break", "continue"}
        self._has_diverged |= bool(words & jumps)
        changed = may_change(frame, node)
        for name in sorted(words.intersection(frame.variables)):
            value = self.plain(frame.variables[name], node)
            if name in changed and name in frame.types:
                frame.variables[name] = Value(Kind.VARYING, type=value.type)
        self._note_dynamic_memory(words.difference(frame.variables), node)
        return VARYING

    def _note_dynamic_memory(self, names: set[str], node: "Node") -> None:
        called = (d for name in names for d in self.program.definitions(self.frame.path, name))
        if any("extern" in self.program.reachable_words(definition) for definition in called):
            self._other_uses["extern"] = self.frame.refusal(node, "may use the scratch array")
