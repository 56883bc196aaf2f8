"""What the `#if` branches around two places say of one, given the other."""

from collections.abc import Iterator

from porter.caches import per_source
from porter.syntax.conditions import Assumptions
from porter.syntax.directives import Branch, Conditional
from porter.syntax.source import Source


def is_excluded(source: Source, declared: int, used: int = -1) -> bool:
    """Whether the preprocessor never keeps `declared`, or never together with `used`."""
    return any(
        chain[0].body.start <= used < chain[-1].body.end
        or _verdicts(source).get(branch.body.start) is False
        for chain, branch in _apart(source, declared, used)
    )


def is_conditional(source: Source, declared: int, used: int) -> bool:
    """Whether the preprocessor may keep `used` without `declared`."""
    apart = _apart(source, declared, used)
    return any(not _verdicts(source).get(branch.body.start) for _, branch in apart)


def _apart(source: Source, declared: int, used: int) -> Iterator[tuple[Conditional, Branch]]:
    around = source.branches_at(declared)
    return (each for each in around if not each[1].body.start <= used < each[1].body.end)


@per_source
def _verdicts(source: Source) -> dict[int, bool]:
    """Whether each branch is taken, by its start, where no macro can change that: `#if 0`."""
    plain, found = Assumptions(), {}
    for chain in source.conditionals:
        tests = (branch.condition for branch in chain if branch.directive.name != "else")
        if any(test.lstrip("(! ")[:1].isdigit() for test in tests):
            possible = {branch and branch.body.start for branch in plain.possible(chain)}
            for start in (branch.body.start for branch in chain):
                if start not in possible or len(possible) == 1:
                    found[start] = start in possible
    return found
