"""The one place that decides how a change is written, in a tree that nvcc still compiles.

In order of preference: as an entry of a header; as an edit that means the same to both compilers;
as a macro for a part of the file; as lines for AMD beside the old ones.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from porter import support
from porter.analysis.host_compilers import reaches_host_compiler
from porter.analysis.pytorch import is_compiled_elsewhere
from porter.engine.includes import include_changes, top_of
from porter.engine.keep.aliases import is_used_unexpanded, is_written_for_amd, supply_for
from porter.engine.keep.lines import side_by_side
from porter.engine.keep.local_macros import by_local_macros
from porter.engine.keep.refresh import refreshed
from porter.engine.keep.shields import Shield, shield_for
from porter.engine.keep.supplies import (
    RUNTIME,
    Supplies,
    shadowed,
    shared_names,
)
from porter.languages import FORCED_HEADER, SUPPORT_FOLDER
from porter.model import Alias, Change, Edit, Span, insertion
from porter.support import unported
from porter.support.shadow import Section, retraction
from porter.unit import Unit


class Kept(NamedTuple):
    changes: list[Change]
    needs: frozenset[str]


def keep_cuda(unit: Unit, changes: Sequence[Change]) -> Kept:
    """`changes` are the rules'. Where no header of ours is within reach, all of them are edits."""
    supplies, source = Supplies(unit), unit.source
    if unit.embedded or is_compiled_elsewhere(unit):
        edits = [*include_changes(unit, list(changes)), *changes]
        edits = [change._replace(platform="amd") if change.needs else change for change in edits]
        if not unit.embedded:
            supplies.require(support.RUNTIME_HEADER)  # by which the tree remembers its mode
    else:
        edits = list(_beyond_headers(unit, changes, supplies))
        supplies.needs.update(_names_to_spare(unit))
    edits = [change for change in edits if change.edits]
    written = refreshed(source, edits) if source.additions else side_by_side(source, edits)
    return Kept(list(written), frozenset(supplies.needs))


def _names_to_spare(unit: Unit) -> Iterator[str]:
    """Those that the headers must not refuse, and those whose earlier aliases must go."""
    source = unit.source
    yield from (unported.PREFIX + name for name in source.names & unported.refused_names())
    for name in source.names & shared_names():
        if is_written_for_amd(source, name):
            yield retraction(name)


def _beyond_headers(unit: Unit, changes: Sequence[Change], supplies: Supplies) -> Iterator[Change]:
    if unit.language == "hip":
        return
    if unit.language == "cuda":
        supplies.require(support.RUNTIME_HEADER)
    shield = shield_for(unit, {edit.span for change in changes for edit in change.edits})
    yield shield.change
    # No header of ours stands for Thrust's, so one that rocThrust needs is included in the file.
    # Even one more include can reorder nvcc's PTX.
    of_thrust = list(filter(_needs_thrust, changes))
    yield from include_changes(unit, of_thrust)
    local: dict[Alias, list[Change]] = {}
    supplied: list[Span] = []
    for change in changes:
        aliases = [each for each in change.instead if isinstance(each, Alias)]
        if _needs_thrust(change):
            continue
        if header := _header_of(unit, change):
            _put_into_header(unit, change, header, supplies)
            continue
        if header := _header_by_path(unit, change):
            supplies.header(header)
            yield change._replace(edits=[Edit(change.at, f"<{header}>")], needs=())
            continue
        for need in change.needs:
            supplies.require(need, aliases[0].library if aliases else RUNTIME)
        if aliases and is_used_unexpanded(unit, change.at):
            yield change
        elif _is_supplied(unit, change, shield, supplies):
            supplied += [change.at] if aliases else []
        elif _is_rename(unit, change):
            local.setdefault(aliases[0], []).append(change)
        else:
            yield change
    for alias, renames in local.items():
        yield from by_local_macros(unit, alias, renames)
    yield from _empty_macros(unit, changes)
    yield from _include_for_aliases(unit, supplied)


def _include_for_aliases(unit: Unit, uses: list[Span]) -> Iterator[Change]:
    """`typedef struct CUstream_st* cudaStream_t;` spares a host compiler CUDA's header. Without
    ours, that type would be another than in the units that hipcc compiles.
    """
    source = unit.source
    is_first = not any(shadowed(unit.project, include.header) for include in source.includes)
    if not uses or not is_first or not reaches_host_compiler(unit):
        return
    if at := next((at for at in uses if _declares_type(unit, at)), None):
        line = insertion(_before(unit, at), f"#include <{FORCED_HEADER}>\n")
        yield Change(at, "Every unit must mean the same type by this name.", [line])


def _declares_type(unit: Unit, at: Span) -> bool:
    source, declared = unit.source, unit.semantic.declared_at(at)
    is_ahead = source.word_before(at.start) == "struct" and source.precedes(at.end, ";")
    return is_ahead or bool(declared and declared.kind == "type")


def _needs_thrust(change: Change) -> bool:
    return not change.edits and any(need.startswith("<thrust/") for need in change.needs)


def _is_supplied(unit: Unit, change: Change, shield: Shield, supplies: Supplies) -> bool:
    aliases = [each for each in change.instead if isinstance(each, Alias)]
    ways = [supply_for(unit, alias, change.at) for alias in aliases]
    if any(shield.ends(alias.name, change.at.start) for alias in aliases):
        return False
    if not change.instead or None in ways:
        return False
    for supply in filter(None, ways):
        supply(supplies)
    for piece in change.instead:
        if isinstance(piece, str):
            supplies.require(piece)
    return True


def _is_rename(unit: Unit, change: Change) -> bool:
    if len(change.instead) != 1 or not isinstance(alias := change.instead[0], Alias):
        return False
    is_word = alias.name.isidentifier() and not unit.tables.name(f"{alias.name}::")
    return is_word and list(change.edits) == [(change.at, alias.text)]


def _header_of(unit: Unit, change: Change) -> str | None:
    """The toolkit's header that a change is about, if porter can stand in for it."""
    source = unit.source
    if not source.code.startswith(("<", '"'), change.at.start):
        return None
    header = source.text_of(change.at)[1:-1].strip()
    return header if shadowed(unit.project, header) else None


def _header_by_path(unit: Unit, change: Change) -> str | None:
    """The same, for an include that names the toolkit's folder and so would pass ours by."""
    written = unit.source.text_of(change.at) if unit.source.directive_at(change.at.start) else ""
    row = unit.tables.header(written[1:-1]) if written[:1] in ("<", '"') else None
    return row.cuda if row and shadowed(unit.project, row.cuda) else None


def _put_into_header(unit: Unit, change: Change, header: str, supplies: Supplies) -> None:
    """What a plain port writes around the include goes around HIP's in the header."""
    row = shadowed(unit.project, header)
    supplies.header(header)
    for need in change.needs:
        supplies.require(need, row.library if row else RUNTIME)
    for span, text in change.edits:
        if span.start == span.end and isinstance(text, str):
            section = Section.BEFORE if span.start <= change.at.start else Section.AFTER
            supplies.add(header, section, "\n".join(map(str.strip, text.strip().splitlines())))


def _empty_macros(unit: Unit, changes: Sequence[Change]) -> Iterator[Change]:
    """An edit for both may use a macro of porter's, which for nvcc stands for nothing."""
    source, first = unit.source, dict[str, Span]()
    for change in changes:
        for need in change.needs if change.platform == "both" else ():
            name = need.partition(":")[2]
            first[name] = min(change.at, first.get(name, change.at))
    for name, at in first.items():
        if name not in source.macros:
            note = f"/* defined for AMD in {SUPPORT_FOLDER}/ */"
            text = f"#ifndef {name} {note}\n#define {name}\n#endif\n"
            edit = insertion(_before(unit, at), text)
            yield Change(at, f"For nvcc, {name} is nothing.", [edit]).for_both()


def _before(unit: Unit, at: Span) -> int:
    """The line after the last include that comes before `at` in every build."""
    source = unit.source
    earlier = (include.span for include in source.includes if include.span.end < at.start)
    ends = (span.end + 1 for span in earlier if not any(source.branches_at(span.start)))
    return max(ends, default=top_of(source))
