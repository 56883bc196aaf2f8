"""Put numbered sites into a function, at which the lanes of a wavefront wait for each other.

The runtime always resumes the lanes at the lowest site. Sites are numbered in structured order, so
branches join, and lanes that leave a loop wait for those still in it, as they do on the GPU.

Sites cost time, so they go only where a program could tell: at cross-lane operations, around
volatile and atomic accesses and fences, between accesses that may carry a value from lane to lane,
and before the next access of a lane that may have overtaken others.
"""

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from porter.emulate import ir
from porter.emulate.control_flow import Loop, structured_order
from porter.emulate.effects import NOTHING, ORDINARY, SHARED, SYNCHRONISING, Effect, effects_of

_MAY_WAIT_ON_MEMORY = Effect.ORDERED_READ | Effect.ORDERED_UPDATE | Effect.CALL
# Earlier and later accesses that all lanes do in this order. A write to global memory after a read
# is left out: nearly every kernel has one, and none could run without fibers.
_KEPT_IN_ORDER = (
    (Effect.SHARED_WRITE, Effect.SHARED_READ),
    (Effect.SHARED_READ, Effect.SHARED_WRITE),
    (Effect.WRITE, Effect.READ),
)


class _Edge(NamedTuple):
    source: int
    last_site: int
    must_wait: bool
    done: Effect  # since the last site


def needs_sites(function: ir.Function) -> bool:
    """For its own instructions, whatever the functions that it calls do."""
    copies = [ir.Block(block.label, list(block.instructions)) for block in function.blocks]
    placer = _Placer(copies, effects_of(function, ()), 0)
    effects = placer.effects_in(frozenset(placer.successors))
    if _conflict(effects, effects):
        placer.visit(structured_order(placer.successors), may_wait=True)
    return bool(effects & SYNCHRONISING or placer.last_site)


def add_sites(function: ir.Function, synchronising: Container[str], last_site: int) -> int:
    """Number the function's sites from after `last_site`, and return the new last one."""
    placer = _Placer(function.blocks, effects_of(function, synchronising), last_site)
    placer.visit(structured_order(placer.successors), may_wait=True)
    return placer.last_site


def _conflict(earlier: Effect, later: Effect) -> bool:
    return any(first in earlier and second in later for first, second in _KEPT_IN_ORDER)


def _needs_sites_inside(loop: Effect) -> bool:
    """Global accesses alone earn a loop none: they would slow most loops many times over."""
    return bool(loop & SYNCHRONISING) or SHARED in loop


class _Placer:
    def __init__(self, blocks: list[ir.Block], effects: list[list[Effect]], last_site: int) -> None:
        self.blocks = blocks
        self.effects = effects
        self.last_site = last_site
        number = {block.label: index for index, block in enumerate(blocks)}
        self.successors = {
            index: [number[label] for label in block.successors()]
            for index, block in enumerate(blocks)
        }
        self.edges_into: dict[int, list[_Edge]] = defaultdict(list)
        self.polling_headers: set[int] = set()
        self.plain_loops: dict[int, Effect] = {}  # by header: those with no site inside

    def effects_in(self, blocks: frozenset[int]) -> Effect:
        found = NOTHING
        for effect in {effect for block in blocks for effect in self.effects[block]}:
            found |= effect
        return found

    def visit(self, items: list[int | Loop], may_wait: bool) -> None:
        loops = {
            item.header: self.effects_in(item.blocks) for item in items if isinstance(item, Loop)
        }
        self.plain_loops |= {
            h: effects for h, effects in loops.items() if not _needs_sites_inside(effects)
        }
        for item in items:
            if not isinstance(item, Loop):
                self._visit_block(item, may_wait)
            elif item.header in self.plain_loops:
                self.visit(item.body, may_wait=False)
            else:
                self._visit_synchronising_loop(item, loops[item.header])

    def _visit_synchronising_loop(self, loop: Loop, effects: Effect) -> None:
        polls = bool(effects & _MAY_WAIT_ON_MEMORY)
        if polls:
            self.polling_headers.add(loop.header)
        self.visit(loop.body, may_wait=True)
        # A lane that starts the next round waits at the header, under a number from the loop's end.
        must_wait, done = self._merge(
            [e for e in self.edges_into[loop.header] if e.source in loop.blocks]
        )
        site = self._site("poll" if polls else "converge")
        if polls or must_wait or _conflict(done, effects):
            instructions = self.blocks[loop.header].instructions
            instructions.insert(sum(" = phi " in line for line in instructions), site)

    def _merge(self, edges: list[_Edge]) -> tuple[bool, Effect]:
        """Whether a lane that came these ways may have passed others, and what it has done."""
        done = NOTHING
        for edge in edges:
            done |= edge.done
        return any(edge.must_wait or edge.last_site != self.last_site for edge in edges), done

    def _visit_block(self, index: int, may_wait: bool) -> None:
        together = index in self.polling_headers  # they all met in this block
        must_wait, done = (False, NOTHING) if together else self._merge(self.edges_into[index])
        done |= self.plain_loops.get(index, NOTHING)
        output = []
        for instruction, effect in zip(
            self.blocks[index].instructions, self.effects[index], strict=True
        ):
            if effect is NOTHING:
                output.append(instruction)
            elif effect is Effect.FENCE:
                must_wait = must_wait or not together or bool(done)
                output.append(instruction)
            elif effect is Effect.CROSS_LANE:
                output.append(self._with_site_argument(instruction))
                together, must_wait, done = True, False, NOTHING
            elif effect is Effect.CALL:
                output += [self._site("enter_call"), instruction, "call void @porter_leave_call()"]
                together, must_wait, done = False, True, NOTHING
            else:
                if effect in ORDINARY:
                    wait = may_wait and (must_wait or _conflict(done, effect))
                else:  # ordered reads in a row need only one site
                    wait = not together or done not in effect & Effect.ORDERED_READ
                if wait:
                    output.append(self._site("converge"))
                    together, must_wait, done = True, False, NOTHING
                output.append(instruction)
                must_wait, done = must_wait or effect not in ORDINARY, done | effect
        # A loop with no sites of its own waits before it starts.
        loops = [self.plain_loops[s] for s in self.successors[index] if s in self.plain_loops]
        if may_wait and any(must_wait or _conflict(done, effects) for effects in loops):
            output.insert(-1, self._site("converge"))
            must_wait, done = False, NOTHING
        self.blocks[index].instructions = output
        for target in self.successors[index]:
            self.edges_into[target].append(_Edge(index, self.last_site, must_wait, done))

    def _site(self, kind: str) -> str:
        self.last_site += 1
        return f"call void @porter_{kind}(i32 {self.last_site})"

    def _with_site_argument(self, instruction: str) -> str:
        self.last_site += 1
        start = instruction.index("(", instruction.index("@llvm.")) + 1
        comma = "" if instruction[start] == ")" else ", "
        return f"{instruction[:start]}i32 {self.last_site}{comma}{instruction[start:]}"
