"""Renames that no header may make, such as that of `warpSize`, as macros for a part of one file."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from porter.languages import is_header
from porter.model import Alias, Change, Span, insertion
from porter.syntax.source import Source
from porter.unit import Unit


def by_local_macros(unit: Unit, alias: Alias, renames: Sequence[Change]) -> Iterator[Change]:
    """A macro around each run of the renames. Those that none can serve stay as they are."""
    source, name = unit.source, alias.name
    places = {change.at for change in renames}
    others = [at.start for at in source.occurrences(name) if at not in places]
    others += [at.start for macro in _naming_member(unit, name) for at in source.occurrences(macro)]
    barriers = sorted([*others, *(include.span.start for include in source.includes)])
    is_free = not unit.semantic.declarations(name)
    runs: list[tuple[Span, Change]] = []
    for change in sorted(renames, key=lambda each: each.at):
        reach = lines_around(source, change.at)
        joined = Span(runs[-1][0].start, reach.end) if runs else reach
        if not is_free or source.directive_at(change.at.start):
            yield change
        elif runs and _is_clear(source, joined, barriers):
            runs[-1] = joined, runs[-1][1]
        elif _is_clear(source, reach, barriers) and (not runs or runs[-1][0].end <= reach.start):
            runs.append((reach, change))
        else:
            yield change
    for reach, first in runs:
        edits = [insertion(reach.start, f"#define {name} {alias.text}\n")]
        is_last = reach == runs[-1][0] and not any(at >= reach.end for at in barriers)
        if not is_last or is_header(unit.path) or unit.files.includers:
            edits.append(insertion(reach.end, f"#undef {name}\n"))
        yield first._replace(edits=edits)


def _naming_member(unit: Unit, name: str) -> set[str]:
    """The macros in sight that may expand to a member of that name."""
    places = ((home, at) for home in unit.files.mentioning(name) for at in home.occurrences(name))
    macros = (home.macro_at(at.start) for home, at in places if home.is_member(at))
    return {macro.name for macro in macros if macro}


def lines_around(source: Source, at: Span) -> Span:
    """The lines of the function that holds the place, from the end of the code before it."""
    function = source.function_at(at.start)
    start, end = function.span if function else at
    before = source.skip_space_back(source.line_before(start))
    return Span(source.line_after(before) if before else 0, source.line_after(end))


def _is_clear(source: Source, reach: Span, barriers: list[int]) -> bool:
    if bisect_left(barriers, reach.start) != bisect_left(barriers, reach.end):
        return False
    return _branches(source, reach.start) == _branches(source, reach.end - 1)


def _branches(source: Source, offset: int) -> list[int]:
    return [branch.body.start for _, branch in source.branches_at(offset)]
