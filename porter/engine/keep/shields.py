"""Keeping the headers' aliases from what the project itself declares under CUDA's names."""

from collections.abc import Sequence
from typing import NamedTuple

from porter.caches import per_project
from porter.engine.keep.aliases import holders, is_in_amd_branch, may_be_macro
from porter.engine.keep.local_macros import lines_around
from porter.engine.keep.supplies import toolkit_headers_in_sight
from porter.model import Change, Span, insertion
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.semantic.model import Semantic
from porter.syntax.source import Source
from porter.tables import Row
from porter.unit import Unit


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
        kept = [at for at in kept if _is_harmed(unit, row, at)]
        if kept and may_be_macro(unit, name) and _is_aliased(unit.project, name):
            places[name] = kept
    if not places or not (unit.files.compiled_by_nvcc or toolkit_headers_in_sight(unit)):
        return Shield()
    every = sorted(at for kept in places.values() for at in kept)
    lines = Span(lines_around(source, every[0]).start, lines_around(source, every[-1]).end)
    return Shield(list(places), _with_whole_conditionals(source, lines))


def _is_harmed(unit: Unit, row: Row, at: Span) -> bool:
    source = unit.source
    directive = source.directive_at(at.start)
    if directive and directive.name != "define":
        return False
    if unit.is_frozen(at.start) and not is_in_amd_branch(source, at):
        return False
    declared = [each for each in unit.semantic.declarations(row.cuda) if each.kind != "macro"]
    if not row.hip.isidentifier():
        return bool(declared) or source.is_member(at)
    # A local may as well go by HIP's name. All else may be linked with a unit that has no alias.
    return any(not each.reach for each in declared)


def _with_whole_conditionals(source: Source, lines: Span) -> Span:
    """Both ends must be compiled together, so neither may lie in a branch that lacks the other."""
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
