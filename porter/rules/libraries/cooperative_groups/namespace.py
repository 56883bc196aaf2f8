"""Cooperative groups: HIP's own where a program uses only blocks, porter's otherwise.

The two sets of types do not mix, so all files that can meet in one unit choose together.
"""

from collections.abc import Iterator
from functools import lru_cache

from porter.caches import per_project
from porter.model import Alias, Change, Claim, Edit, Outcome, Span, replace, requirement
from porter.project.index import Project
from porter.project.visible import VisibleFiles
from porter.rules import Stage, rule
from porter.rules.rows import remark_on
from porter.semantic.bindings import bindings_in
from porter.syntax.directives import Include
from porter.syntax.source import Source
from porter.tables import Row, Tables
from porter.unit import Unit

NAMESPACE = "cooperative_groups"
_BASE = f"{NAMESPACE}:thread_group"
_REASON = "HIP's cooperative groups lack parts of CUDA's, and their masks span a whole wavefront."
_ALIAS = Alias(NAMESPACE, f"porter::{NAMESPACE}", NAMESPACE)
_OTHER_LIBRARIES = frozenset({"std", "thrust", "cub", "hipcub", "cuda", "porter"})


@rule(stage=Stage.CONTEXT)
def namespace(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    # An include's name is no word of the code, so it cannot be a trigger.
    if NAMESPACE not in source.text or unit.tables.name(f"{NAMESPACE}::"):
        return  # A row for the namespace is the user's own choice.
    needs = sorted(_program_needs(unit.files))
    for include in _library_includes(source, unit.project):
        if needs and include.header == f"{NAMESPACE}.h":
            line = _include_line(source, include)
            yield Change(include.written, _REASON, [Edit(line, "")], needs)
    for at in _namespace_uses(unit):
        if needs and unit.is_free(at.start):
            yield replace(at, _ALIAS.text, _REASON, needs).unless(_ALIAS)
        else:
            # Where code can be added with no new port, HIP's own groups must not be within reach.
            yield requirement(at).unless(_ALIAS, _BASE)
            yield Claim(at)


@rule("cluster_group", "this_cluster", "details", "experimental", stage=Stage.SURVEY)
def missing_names(unit: Unit) -> Iterator[Outcome]:
    source = unit.source
    rows = [row for row in _rows(unit.tables) if not row.hip and _word(row) in source.names]
    if not unit.files.mentioning(NAMESPACE):
        return
    for row in rows:
        for at in unit.uses(_word(row)):
            if source.qualifier_of(at):
                is_ours = f"{NAMESPACE}::{_word(row)}" in unit.semantic.full_names(at)
            else:
                is_ours = not source.precedes(at.end, "::")
            if is_ours and (remark := remark_on(row, at)):
                yield remark


def _namespace_uses(unit: Unit) -> Iterator[Span]:
    source = unit.source
    for at in source.occurrences(NAMESPACE):
        macro = source.macro_at(at.start)
        is_alias = macro and macro.text.lstrip(": ") == NAMESPACE
        is_namespace = source.precedes(at.end, "::") or unit.semantic.names_namespace(at)
        if (is_namespace or is_alias) and not source.qualifier_of(at):
            yield at


def _include_line(source: Source, include: Include) -> Span:
    span = Span(include.span.start, include.written.end)
    line = source.line_at(span.start)
    return line if source.text_of(line).strip() == source.text_of(span) else span


def _library_includes(source: Source, project: Project) -> Iterator[Include]:
    for include in source.includes:
        if include.header.startswith(NAMESPACE) and not project.resolve(source.path, include):
            yield include


def _program_needs(files: VisibleFiles) -> frozenset[str]:
    """The support pieces that this file and the files that it must agree with use."""
    project = files.project
    known = _needs_by_path(project)
    if files.source.path not in known:
        program, members = files.family, files.itself
        pending = [files.source.path]
        while fresh := program.holding(NAMESPACE) - members:
            members |= fresh
            for source in fresh:
                pending.append(source.path)
                program |= VisibleFiles(source, project).family
        answers = program.by_answer(_pieces_used, project)
        needs = {piece for pieces, _ in answers for piece in pieces}
        pieces = frozenset({_BASE, *needs} if needs else ())
        # A file that names the namespace is in the family of each file in its own family.
        shares = pending if NAMESPACE in files.source.names else pending[:1]
        known.update(dict.fromkeys(shares, pieces))
    return known[files.source.path]


@per_project
def _needs_by_path(project: Project) -> dict[str, frozenset[str]]:
    return {}


def _pieces_used(source: Source, project: Project) -> frozenset[str]:
    headers = (project.tables.header(i.header) for i in _library_includes(source, project))
    rows = [row for row in headers if row]
    for row in _rows(project.tables):
        if row.needs and any(_is_use(source, row, at) for at in source.occurrences(_word(row))):
            rows.append(row)
    return frozenset(need for row in rows for need in row.needs)


def _is_use(source: Source, row: Row, at: Span) -> bool:
    """Errs towards yes: a piece too many costs nothing but length."""
    if source.is_for_one_platform(at):
        return False
    is_member = source.follows(at.start, ".", "->")
    if row.cuda.count("::") > 1:
        return (is_member or source.follows(at.start, "::")) and source.precedes(at.end, "(")
    if qualifier := source.qualifier_of(at):
        return qualifier not in _OTHER_LIBRARIES
    is_common_word = "_" not in _word(row)  # These come with a header of their own.
    return not (is_member or is_common_word or bindings_in(source, _word(row)))


@lru_cache(maxsize=4)
def _rows(tables: Tables) -> list[Row]:
    return [tables.names[key] for key in tables.name_set if key.startswith(f"{NAMESPACE}::")]


def _word(row: Row) -> str:
    return row.cuda.rpartition("::")[2]
