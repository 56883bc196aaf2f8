"""The order in which a wave goes through a function's blocks."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

Graph = Mapping[int, Sequence[int]]


class Loop(NamedTuple):
    header: int
    blocks: frozenset[int]
    body: list["int | Loop"]  # starts with the header


def structured_order(successors: Graph) -> list[int | Loop]:
    """Each block after all that lead to it, with each loop in one piece before its exits.

    Blocks are numbered as they stand in the function, which decides between the arms of a branch.
    """
    components = {min(blocks): blocks for blocks in _strong_components(successors)}
    owner = {block: first for first, blocks in components.items() for block in blocks}
    entries: dict[int, list[int]] = {first: [] for first in components}
    for block, targets in successors.items():
        for target in targets:
            if owner[target] != owner[block]:
                entries[owner[target]].append(target)
    waiting = {first: len(edges) for first, edges in entries.items()}
    ready = sorted(first for first, count in waiting.items() if count == 0)
    order: list[int | Loop] = []
    while ready:
        first = heapq.heappop(ready)
        blocks = components[first]
        if len(blocks) == 1 and first not in successors[first]:
            order.append(first)
        else:
            header = min(entries[first], default=first)
            inside = {b: [t for t in successors[b] if t in blocks and t != header] for b in blocks}
            order.append(Loop(header, blocks, structured_order(inside)))
        for target in (owner[t] for block in blocks for t in successors[block] if t not in blocks):
            waiting[target] -= 1
            if waiting[target] == 0:
                heapq.heappush(ready, target)
    return order


def _strong_components(successors: Graph) -> Iterator[frozenset[int]]:
    """Kosaraju's algorithm, without recursion: unrolled code has thousands of blocks in a row."""
    finished: list[int] = []
    seen: set[int] = set()
    path = [(-1, iter(successors))]
    while path:
        block, targets = path[-1]
        target = next((target for target in targets if target not in seen), None)
        if target is None:
            finished.append(path.pop()[0])
        else:
            seen.add(target)
            path.append((target, iter(successors[target])))
    predecessors: dict[int, list[int]] = {block: [] for block in successors}
    for block in successors:
        for target in successors[block]:
            predecessors[target].append(block)
    for root in reversed(finished):
        if root in seen:
            seen.remove(root)
            component = [root]
            for block in component:
                found = seen.intersection(predecessors[block])
                seen -= found
                component += found
            yield frozenset(component)
