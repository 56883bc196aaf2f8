"""Macros that hold in a part of one file.

One makes a rename that no header may, such as that of `warpSize`. Another keeps a header's alias
from the project's own function of that name.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from porter.caches import per_project
from porter.engine.keep.aliases import holders, may_be_macro
from porter.engine.keep.supplies import RUNTIME, header_sharing, toolkit_headers_in_sight
from porter.languages import is_header
from porter.model import Alias, Change, Span, insertion
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.semantic.model import Semantic
from porter.syntax.additions import is_tagged
from porter.syntax.platforms import one_platform_branches
from porter.syntax.source import Source
from porter.unit import Unit


def by_local_macros(unit: Unit, alias: Alias, renames: Sequence[Change]) -> Iterator[Change]:
    """A macro around each run of the renames. Those that none can serve stay as they are."""
    source, name = unit.source, alias.name
    places = {change.at for change in renames}
    others = [at.start for at in source.occurrences(name) if at not in places]
    barriers = sorted([*others, *(include.span.start for include in source.includes)])
    is_free = not unit.semantic.declarations(name)
    runs: list[tuple[Span, Change]] = []
    for change in sorted(renames, key=lambda each: each.at):
        reach = _reach(source, change.at)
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


def _reach(source: Source, at: Span) -> Span:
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


class Shield(NamedTuple):
    """In these lines, the names do not mean their aliases."""

    names: Sequence[str] = ()
    lines: Span = Span(0, 0)

    def ends(self, name: str, offset: int) -> bool:
        return name in self.names and self.lines.start <= offset < self.lines.end

    @property
    def change(self) -> Change:
        before = "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in self.names)
        after = "".join(f'#pragma pop_macro("{name}")\n' for name in self.names)
        edits = [insertion(self.lines.start, before), insertion(self.lines.end, after)]
        reason = "Here these names are not the toolkit's, so their aliases must not apply."
        return Change(self.lines, reason, edits if self.names else ())


def shield_for(unit: Unit, renamed: set[Span]) -> Shield:
    source, places = unit.source, dict[str, list[Span]]()
    for name in sorted(source.names & unit.tables.name_set):
        row = unit.tables.names[name]
        if row.status == "none" or row.hip == name:
            continue
        kept = [at for at in source.occurrences(name) if at not in renamed]
        kept = [at for at in kept if _is_harmed(unit, Alias(name, row.hip, row.library), at)]
        if kept and may_be_macro(unit, name) and _is_aliased(unit.project, name):
            places[name] = kept
    if not places or not (unit.files.compiled_by_nvcc or toolkit_headers_in_sight(unit)):
        return Shield()
    every = sorted(at for kept in places.values() for at in kept)
    lines = Span(_reach(source, every[0]).start, _reach(source, every[-1]).end)
    return Shield(list(places), _whole(source, lines))


def _is_harmed(unit: Unit, alias: Alias, at: Span) -> bool:
    """A member or a local may as well go by HIP's name, if that is one word."""
    source = unit.source
    directive = source.directive_at(at.start)
    if directive and directive.name != "define":
        return False
    if source.is_for_one_platform(at):
        is_hips = header_sharing(alias.name) is not None and not unit.files.macros(alias.name)
        return is_hips and _is_written_for_amd(source, at)
    if unit.is_frozen(at.start):
        return False
    declared = [each for each in unit.semantic.declarations(alias.name) if each.kind != "macro"]
    if not alias.text.isidentifier():
        return bool(declared) or source.is_member(at)
    is_global = any(not each.home and not each.reach for each in declared)
    return is_global and alias.library in (RUNTIME, "driver")


def _is_written_for_amd(source: Source, at: Span) -> bool:
    """In HIP's spelling, that is. What a person made of porter's lines has CUDA's."""
    around = one_platform_branches([chain for chain, _ in source.branches_at(at.start)])
    sides = [(branch, side) for branch, side in around if branch.body.holds(at)]
    return bool(sides) and all(
        side == "amd" and not is_tagged(source.text, branch) for branch, side in sides
    )


def _whole(source: Source, lines: Span) -> Span:
    """With each conditional that only one end lies in."""
    start, end = lines
    first, last = (list(source.branches_at(offset)) for offset in (start, end - 1))
    for chain, branch in (*first, *last):
        if not branch.body.holds(lines):
            start = min(start, source.line_before(chain[0].directive.span.start))
            end = max(end, source.line_after(chain[-1].body.end))
    return Span(start, end)


@per_project
def _is_aliased(project: Project, name: str) -> bool:
    """Whether some file of the tree may use the toolkit's, and so put it into the headers."""
    for source in holders(project, name):
        semantic = Semantic(VisibleFiles(source, project))
        shared = (at for at in source.occurrences(name) if not source.is_for_one_platform(at))
        is_global = any(not each.home and not each.reach for each in semantic.declarations(name))
        if not is_global and any(not semantic.is_own(name, at) for at in shared):
            return True
    return False
