"""What functions lead to, by their names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

References = Mapping[str, set[str]]

INDIRECT = "<indirect>"  # stands for every function whose address is taken


def reachable(roots: Iterable[str], graph: References) -> set[str]:
    found = set(roots)
    pending = list(found)
    while pending:
        new = graph.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found


def leading_to(goals: Iterable[str], graph: References) -> set[str]:
    callers: dict[str, set[str]] = defaultdict(set)
    for caller, callees in graph.items():
        for callee in callees:
            callers[callee].add(caller)
    return reachable(goals, callers)
