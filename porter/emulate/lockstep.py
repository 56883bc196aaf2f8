"""Choose numbered sites in a function, at which the lanes of a wave wait for each other.

The runtime always resumes the lanes at the lowest site. Sites are numbered in structured order, so
branches join, and lanes that leave a loop wait for those still in it, as they do on the GPU.

Sites cost time, so they go only where a program could tell: at cross-lane operations, around
volatile and atomic accesses and fences, between accesses that may carry a value from lane to lane,
and before the next access of a lane that may have overtaken others.
"""

from collections import defaultdict
from collections.abc import Sequence
from enum import Flag, auto
from typing import Literal, NamedTuple

from porter.emulate.control_flow import Graph, Loop, structured_order


class Effect(Flag):
    READ = auto()
    WRITE = auto()
    SHARED_READ = auto()
    SHARED_WRITE = auto()
    OPAQUE = auto()  # a call that may touch memory, but does not synchronise
    ORDERED_READ = auto()  # volatile or atomic
    ORDERED_WRITE = auto()
    ORDERED_UPDATE = auto()
    FENCE = auto()
    CROSS_LANE = auto()
    CALL = auto()  # of a function that synchronises


NOTHING = Effect(0)
SHARED = Effect.SHARED_READ | Effect.SHARED_WRITE
ORDINARY = Effect.READ | Effect.WRITE | SHARED | Effect.OPAQUE
SYNCHRONISING = ~ORDINARY
_MAY_WAIT_ON_MEMORY = Effect.ORDERED_READ | Effect.ORDERED_UPDATE | Effect.CALL
# Earlier and later accesses that all lanes do in this order. A write to global memory after a read
# is left out: nearly every kernel has one, and none could run without fibers.
_KEPT_IN_ORDER = (
    (Effect.SHARED_WRITE, Effect.SHARED_READ),
    (Effect.SHARED_READ, Effect.SHARED_WRITE),
    (Effect.WRITE, Effect.READ),
)


BLOCK_START = -1

Effects = Sequence[Sequence[Effect]]  # of each instruction, block by block
SiteKind = Literal["converge", "poll", "enter_call", "cross_lane"]


class Site(NamedTuple):
    """A cross-lane operation is its own site. The others come before their instruction."""

    kind: SiteKind
    number: int


class Sites(NamedTuple):
    places: dict[tuple[int, int], Site]  # by block, and by instruction or BLOCK_START
    last: int


class _Edge(NamedTuple):
    source: int
    last_site: int
    must_wait: bool
    done: Effect  # since the last site


def needs_sites(effects: Effects, successors: Graph) -> bool:
    placer = _Placer(effects, successors, 0)
    found = placer.effects_in(frozenset(successors))
    if _conflict(found, found) and not found & SYNCHRONISING:
        placer.visit(structured_order(successors), may_wait=True)
    return bool(found & SYNCHRONISING or placer.last_site)


def place_sites(effects: Effects, successors: Graph, last_site: int) -> Sites:
    """Numbered from after `last_site`. Each block must end with an instruction of no effect."""
    placer = _Placer(effects, successors, last_site)
    placer.visit(structured_order(successors), may_wait=True)
    return Sites(placer.places, placer.last_site)


def _conflict(earlier: Effect, later: Effect) -> bool:
    return any(first in earlier and second in later for first, second in _KEPT_IN_ORDER)


def _needs_sites_inside(loop: Effect) -> bool:
    """Global accesses alone earn a loop none: they would slow most loops many times over."""
    return bool(loop & SYNCHRONISING) or SHARED in loop


class _Placer:
    def __init__(self, effects: Effects, successors: Graph, last_site: int) -> None:
        self.effects, self.successors, self.last_site = effects, successors, last_site
        self.places: dict[tuple[int, int], Site] = {}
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
        self.last_site += 1
        if polls or must_wait or _conflict(done, effects):
            site = Site("poll" if polls else "converge", self.last_site)
            self.places[loop.header, BLOCK_START] = site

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
        for place, effect in enumerate(self.effects[index]):
            if effect is Effect.FENCE:
                must_wait = must_wait or not together or bool(done)
            elif effect is Effect.CROSS_LANE:
                self._add(index, place, "cross_lane")
                together, must_wait, done = True, False, NOTHING
            elif effect is Effect.CALL:
                self._add(index, place, "enter_call")
                together, must_wait, done = False, True, NOTHING
            elif effect is not NOTHING:
                if effect in ORDINARY:
                    wait = may_wait and (must_wait or _conflict(done, effect))
                else:  # ordered reads in a row need only one site
                    wait = not together or done not in effect & Effect.ORDERED_READ
                if wait:
                    self._add(index, place, "converge")
                    together, must_wait, done = True, False, NOTHING
                must_wait, done = must_wait or effect not in ORDINARY, done | effect
        # A loop with no sites of its own waits before it starts.
        loops = [self.plain_loops[s] for s in self.successors[index] if s in self.plain_loops]
        if may_wait and any(must_wait or _conflict(done, effects) for effects in loops):
            self._add(index, len(self.effects[index]) - 1, "converge")
            must_wait, done = False, NOTHING
        for target in self.successors[index]:
            self.edges_into[target].append(_Edge(index, self.last_site, must_wait, done))

    def _add(self, block: int, place: int, kind: SiteKind) -> None:
        self.last_site += 1
        self.places[block, place] = Site(kind, self.last_site)
