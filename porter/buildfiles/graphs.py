"""Questions about variables and includes, which may form long chains and circles.

Nothing here recurses, and each node is worked out once however many questions pass through it.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)
Value = TypeVar("Value")


def reachable(starts: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """The starts, and all that they lead to."""
    found = set(starts)
    pending = list(found)
    while pending:
        for other in successors(pending.pop()):
            if other not in found:
                found.add(other)
                pending.append(other)
    return found


class Search(Generic[Node]):
    """Tells whether a node is wanted, or leads to one that is."""

    def __init__(
        self, is_wanted: Callable[[Node], object], successors: Callable[[Node], Iterable[Node]]
    ) -> None:
        self._is_wanted, self._successors = is_wanted, successors
        self._known: dict[Node, bool] = {}

    def __call__(self, start: Node) -> bool:
        if start not in self._known:
            self._explore(start)
        return self._known[start]

    def _explore(self, start: Node) -> None:
        predecessors: dict[Node, list[Node]] = {start: []}
        pending, wanted = [start], []
        for node in pending:
            known = self._known.get(node)
            if known or (known is None and self._is_wanted(node)):
                wanted.append(node)
            elif known is None:
                for other in self._successors(node):
                    if other not in predecessors:
                        pending.append(other)
                    predecessors.setdefault(other, []).append(node)
        found = reachable(wanted, predecessors.__getitem__) if wanted else ()
        for node in pending:
            self._known[node] = node in found


class Derived(Generic[Node, Value]):
    """A value for each node, which `derive` works out from those of the nodes that it `needs`.

    In a circle, a node that is still being worked out has the value `unfinished`.
    """

    def __init__(
        self,
        derive: Callable[[Node], Value],
        needs: Callable[[Node], Iterable[Node]],
        unfinished: Value,
    ) -> None:
        self._derive, self._needs, self._unfinished = derive, needs, unfinished
        self._known: dict[Node, Value] = {}

    def __call__(self, start: Node) -> Value:
        known = self._known
        if start not in known:
            known[start] = self._unfinished
            stack = [(start, iter(self._needs(start)))]
            while stack:
                node, needs = stack[-1]
                for other in needs:
                    if other not in known:
                        known[other] = self._unfinished
                        stack.append((other, iter(self._needs(other))))
                        break
                else:
                    known[node] = self._derive(node)
                    stack.pop()
        return known[start]
