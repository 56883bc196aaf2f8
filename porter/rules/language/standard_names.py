"""A project's global `real` or `count`, which `using namespace std` makes ambiguous under hipcc."""

from collections.abc import Iterator

from porter.analysis.host_compilers import host_units
from porter.caches import per_source
from porter.languages import is_support_header
from porter.model import Change, Outcome, Span, insertion
from porter.project.index import Project, is_standard_header
from porter.project.visible import VisibleFiles, nearest_includers
from porter.rules import rule
from porter.semantic.bindings import Binding, nonlocals_in
from porter.semantic.using import directives_in
from porter.syntax.operands import call_around
from porter.syntax.source import Source
from porter.tables.api import STANDARD_NAMES
from porter.unit import Unit

_NAMES = frozenset(row.name for row in STANDARD_NAMES)


@rule(*_NAMES, languages=("cuda", "cpp"))
def standard_names(unit: Unit) -> Iterator[Outcome]:
    source, files = unit.source, unit.files
    if not files.compiled_by_nvcc or not files.family.holding("using").where(_opens_std):
        return
    for name in sorted(source.names & _NAMES):
        if not (declared := files.gather(_globals_in, name)):
            continue
        reason = f"hipcc also declares std::{name}."
        if all(_may_be_renamed(unit, each) for each in declared):
            yield from _renamed(source, name, reason)
        elif not host_units(unit, "c") and not _is_fragment(unit):
            for at in source.occurrences(name):
                if _is_ambiguous(unit, name, at):
                    yield Change(at, reason, [insertion(at.start, _colons(source, at))]).for_both()


def _opens_std(source: Source) -> bool:
    return any(each.namespace == "std" for each in directives_in(source))


@per_source
def _globals_in(source: Source, name: str) -> list[Binding]:
    """Functions only overload those of `std`."""
    return [
        each for each in nonlocals_in(source, name).get((), ()) if each.kind in ("type", "variable")
    ]


def _colons(source: Source, at: Span) -> str:
    return " ::" if source.code[at.start - 1] == ":" else "::"


def _is_fragment(unit: Unit) -> bool:
    """Whether the file is included inside a function, whose locals it may mean."""
    project = unit.project
    return any(
        reader.function_at(include.span.start)
        for reader in filter(None, map(project.source, nearest_includers(project, unit.path)))
        for include in project.includes_of(reader.path, unit.path)
    )


def _may_be_renamed(unit: Unit, declared: Binding) -> bool:
    """`real` has many uses, and an alias is in no symbol. But a macro renames `z.real()` too."""
    declaration = declared.declaration
    if declaration.name != "real" or declared.kind != "type" or declaration.record:
        return False
    family = VisibleFiles(declared.source, unit.project).family
    return not family.has_any(_is_also_member, "real") and not family.where(
        _reads_others, unit.project
    )


def _reads_others(source: Source, project: Project) -> bool:
    """Whether it includes a header from outside the tree, which may call `real()`."""
    headers = (project.ported_header(source.path, each) for each in source.includes)
    return any(
        not is_standard_header(header) and not header.startswith(("hip", "mpi.h"))
        for header in filter(None, headers)
        if not is_support_header(header)
    )


def _is_also_member(source: Source, name: str) -> bool:
    return any(source.follows(at.start, ".", "->", "::") for at in source.occurrences(name))


def _renamed(source: Source, name: str, reason: str) -> Iterator[Change]:
    for declared in () if name in source.macros else _globals_in(source, name):
        start = source.skip_space(source.statement_at(declared.at.start).start)
        while directive := source.directive_at(start):
            start = source.skip_space(directive.span.end)
        lines = f"#ifdef __HIP__\n#define {name} own_{name}  // beside std::{name}\n#endif\n"
        yield Change(declared.at, reason, [insertion(source.line_before(start), lines)]).for_both()


def _is_ambiguous(unit: Unit, name: str, at: Span) -> bool:
    source, semantic = unit.source, unit.semantic
    if not unit.is_free(at.start) or source.follows(at.start, ".", "->", "::", "#", "struct"):
        return False
    call = call_around(source, at.start)
    if call and at in call.arguments and unit.files.macros(source.code_of(call.name)):
        return False  # The macro may declare it.
    if source.precedes(at.end, "::") and source.word_before(at.start) not in ("", "return"):
        return False  # After a result's type, `::` would join the two.
    if semantic.declared_at(at) or f"std::{name}" not in semantic.full_names(at):
        return False
    meant = semantic.resolve(at)
    if source.precedes(at.end, "(") and any(each.kind == "variable" for each in meant):
        return False  # a method of a base from outside the tree
    return bool(meant) and all(each in _globals_in(each.source, name) for each in meant)
