"""A project's global `real` or `count`, which `using namespace std` makes ambiguous under hipcc."""

from collections.abc import Iterator

from porter.analysis.host_compilers import host_units
from porter.caches import per_source
from porter.model import Change, Outcome, Span, insertion
from porter.project.visible import VisibleFiles
from porter.rules import rule
from porter.semantic.bindings import Binding, nonlocals_in
from porter.semantic.using import directives_in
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
        elif not host_units(unit, "c"):
            for at in source.occurrences(name):
                if _is_ambiguous(unit, name, at):
                    yield Change(at, reason, [insertion(at.start, "::")]).for_both()


def _opens_std(source: Source) -> bool:
    return any(each.namespace == "std" for each in directives_in(source))


@per_source
def _globals_in(source: Source, name: str) -> list[Binding]:
    """Functions only overload those of `std`."""
    return [
        each for each in nonlocals_in(source, name).get((), ()) if each.kind in ("type", "variable")
    ]


def _may_be_renamed(unit: Unit, declared: Binding) -> bool:
    """No symbol holds an alias's name. But a macro would also rename `z.real()`."""
    declaration = declared.declaration
    family = VisibleFiles(declared.source, unit.project).family
    is_alias = declared.kind == "type" and not declaration.record and bool(declaration.type)
    return is_alias and not family.has_any(_is_also_member, declaration.name)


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
    if semantic.declared_at(at) or f"std::{name}" not in semantic.full_names(at):
        return False
    meant = semantic.resolve(at)
    return bool(meant) and all(each in _globals_in(each.source, name) for each in meant)
