"""Put numbered sites into a function, at which the lanes of a wavefront wait for each other.

The runtime always resumes the lanes at the lowest site. Sites are numbered in structured order, so
branches join, and lanes that leave a loop wait for those still in it, as they do on the GPU.

Sites cost time, so they go only where a program could tell: at cross-lane operations, around
volatile and atomic accesses and fences, and before the next memory access of a lane that may have
overtaken others.
"""

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from porter.emulate import ir
from porter.emulate.control_flow import Loop, structured_order
from porter.emulate.effects import Effect, effects_of

_MAY_WAIT_ON_MEMORY = (Effect.ORDERED_READ, Effect.ORDERED_UPDATE, Effect.CALL)


class _Edge(NamedTuple):
    source: int
    last_site: int
    must_wait: bool


def add_sites(function: ir.Function, synchronising: Container[str], last_site: int) -> int:
    """Number the function's sites from after `last_site`, and return the new last one."""
    placer = _Placer(function, effects_of(function, synchronising), last_site)
    placer.visit(structured_order(placer.successors), may_wait=True)
    return placer.last_site


class _Placer:
    def __init__(self, function: ir.Function, effects: list[list[Effect]], last_site: int) -> None:
        self.blocks = function.blocks
        self.effects = effects
        self.last_site = last_site
        number = {block.label: index for index, block in enumerate(self.blocks)}
        self.successors = {
            index: [number[label] for label in block.successors()]
            for index, block in enumerate(self.blocks)
        }
        self.edges_into: dict[int, list[_Edge]] = defaultdict(list)
        self.polling_headers: set[int] = set()

    def visit(self, items: list[int | Loop], may_wait: bool) -> None:
        # A site inside a loop that needs none would be paid for in every round: wait before it.
        plain_headers = {
            item.header for item in items if isinstance(item, Loop) and not self._synchronises(item)
        }
        for item in items:
            if isinstance(item, Loop):
                self._visit_loop(item, item.header not in plain_headers)
            else:
                settle = may_wait and not plain_headers.isdisjoint(self.successors[item])
                self._visit_block(item, may_wait, settle)

    def _synchronises(self, loop: Loop) -> bool:
        return any(effect.synchronises for block in loop.blocks for effect in self.effects[block])

    def _visit_loop(self, loop: Loop, synchronises: bool) -> None:
        polls = any(e in _MAY_WAIT_ON_MEMORY for block in loop.blocks for e in self.effects[block])
        if polls:
            self.polling_headers.add(loop.header)
        self.visit(loop.body, synchronises)
        if not synchronises:
            return
        # A lane that starts the next round waits at the header, under a number from the loop's end.
        back_edges = [edge for edge in self.edges_into[loop.header] if edge.source in loop.blocks]
        needed = polls or self._must_wait(back_edges)
        site = self._site("poll" if polls else "converge")
        if needed:
            instructions = self.blocks[loop.header].instructions
            instructions.insert(sum(" = phi " in line for line in instructions), site)

    def _must_wait(self, edges: list[_Edge]) -> bool:
        """Whether a lane that came this way may have passed others, which wait at a site."""
        return any(edge.must_wait or edge.last_site != self.last_site for edge in edges)

    def _visit_block(self, index: int, may_wait: bool, settle: bool) -> None:
        # `together`: no lane has touched memory since they all met. `reading`: they have only read.
        together = reading = index in self.polling_headers
        must_wait = not together and self._must_wait(self.edges_into[index])
        output = []
        for instruction, effect in zip(
            self.blocks[index].instructions, self.effects[index], strict=True
        ):
            after = []
            if effect is Effect.FENCE:
                must_wait = must_wait or not together
                reading = together
            elif effect is Effect.MEMORY:
                if must_wait and may_wait:
                    output.append(self._site("converge"))
                    must_wait = False
                together = reading = False
            elif effect is Effect.CROSS_LANE:
                instruction = self._with_site_argument(instruction)
                together, reading, must_wait = True, True, False
            elif effect is Effect.CALL:
                output.append(self._site("enter_call"))
                after = ["call void @porter_leave_call()"]
                together, reading, must_wait = False, False, True
            elif effect is not Effect.NONE:
                if not (reading if effect is Effect.ORDERED_READ else together):
                    output.append(self._site("converge"))
                together, reading, must_wait = False, effect is Effect.ORDERED_READ, True
            output += [instruction, *after]
        if settle and must_wait:
            output.insert(-1, self._site("converge"))
            must_wait = False
        self.blocks[index].instructions = output
        for target in self.successors[index]:
            self.edges_into[target].append(_Edge(index, self.last_site, must_wait))

    def _site(self, kind: str) -> str:
        self.last_site += 1
        return f"call void @porter_{kind}(i32 {self.last_site})"

    def _with_site_argument(self, instruction: str) -> str:
        self.last_site += 1
        start = instruction.index("(", instruction.index("@llvm.")) + 1
        comma = "" if instruction[start] == ")" else ", "
        return f"{instruction[:start]}i32 {self.last_site}{comma}{instruction[start:]}"
