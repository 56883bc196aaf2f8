"""Overloads that become one function, because the driver's and the runtime's types are one."""

import re
from collections.abc import Iterator

from porter.caches import per_unit
from porter.model import Change, FindingKind, Outcome, Span, insertion
from porter.rules import rule
from porter.semantic.branches import is_excluded
from porter.semantic.signatures import definitions_in
from porter.semantic.types import ParameterType
from porter.syntax.masking import words
from porter.syntax.outline import Function, Region
from porter.syntax.source import Source
from porter.unit import Unit

MERGED_OVERLOAD = FindingKind(
    "merged-overload",
    "warning",
    "Two overloads have the same parameters in HIP.",
    "HIP has one type where the driver and runtime APIs have two, such as CUresult and cudaError_t."
    " porter switches the driver's overload off, so its callers now reach the other.",
    "Check that the remaining overload suits both, then delete the one under `#if 0`.",
    "void check(cudaError_t status) { ... }\nvoid check(CUresult status) { ... }",
)

# Types that HIP merges. Handles such as CUstream are the runtime's own type already.
_DRIVER_TYPES = ("CUresult", "CUdevice_attribute", "CUlimit", "CUarray", "CUmemorytype")
# True wherever HIP's types are declared.
_RUNTIME_GUARD = re.compile(r"defined[\s(]*__(?:DRIVER_TYPES|CUDA_RUNTIME_API)_H__[\s)]*")


@rule()
def overloads(unit: Unit) -> Iterator[Outcome]:
    source, semantic = unit.source, unit.semantic
    if not unit.files.visible.holding(*_DRIVER_TYPES):
        return
    names = semantic.carriers_of(*_DRIVER_TYPES).types
    merged = list(_merged_classes(unit))
    for region, theirs in merged:
        message = f"in HIP, this `{region.name}` is the same specialisation as the one at line"
        message += f" {source.position(theirs.start)[0]}"
        whole = Span(region.start, region.body.end)
        yield from _under_if_0(
            source, whole, Span(region.start, region.body.start), region.name, message
        )
    for function in source.outline.functions:
        if any(region.body.holds(function.span) for region, _ in merged):
            continue
        if not function.body or names.isdisjoint(words(source.code_of(function.parameters))):
            continue
        ours = semantic.parameter_types(function)
        if not _has_driver_type(ours) or is_excluded(source, function.span.start):
            continue
        twin = _runtime_overloads(unit, function.name).get(_in_hip(unit, source, function))
        if twin:
            yield from _switch_off(source, function, *twin)


def _merged_classes(unit: Unit) -> Iterator[tuple[Region, Region]]:
    """Each specialisation for a type of the driver's, with its twin for the runtime's."""
    source, by_form = unit.source, dict[object, dict[bool, Region]]()
    for region in source.outline.regions:
        if region.is_specialisation and not is_excluded(source, region.start):
            head = words(source.code[region.start : region.body.start])
            named = head[head.index(region.name) :] if region.name in head else head
            form = tuple(row.hip if (row := unit.tables.name(word)) else word for word in named)
            branches = (branch.body for _, branch in source.branches_at(region.start))
            place = (*source.regions_at(region.start), *branches)
            is_drivers = not set(named).isdisjoint(_DRIVER_TYPES)
            by_form.setdefault((form, place), {})[is_drivers] = region
    return ((both[True], both[False]) for both in by_form.values() if len(both) == 2)


@per_unit
def _runtime_overloads(unit: Unit, name: str) -> dict[object, tuple[Source, Function]]:
    """The first for each form that they have in HIP."""
    found: dict[object, tuple[Source, Function]] = {}
    for home, other in unit.files.visible.gather(definitions_in, name):
        if not _has_driver_type(unit.semantic.parameter_types(other, home)):
            found.setdefault(_in_hip(unit, home, other), (home, other))
    return found


def _has_driver_type(parameters: tuple[ParameterType, ...]) -> bool:
    return any(parameter.name in _DRIVER_TYPES for parameter in parameters)


def _in_hip(unit: Unit, source: Source, function: Function) -> object:
    parameters = unit.semantic.parameter_types(function, source)
    rows = ((parameter, unit.tables.name(parameter.name)) for parameter in parameters)
    ported = (parameter._replace(name=row.hip) if row else parameter for parameter, row in rows)
    return tuple(_owner(source, function)), tuple(ported)


def _owner(source: Source, function: Function) -> list[str]:
    """The namespaces and classes around the function, or written before its name."""
    around = [region.name for region in source.regions_at(function.span.start) if region.name]
    start = function.name_span.start
    if source.follows(start, "::"):
        around.append(source.word_before(source.skip_space_back(start) - 2))
    return around


def _switch_off(
    source: Source, function: Function, home: Source, twin: Function
) -> Iterator[Outcome]:
    name, (line, _) = source.code_of(function.name_span), home.position(twin.span.start)
    message = f"in HIP, this `{name}` has the same parameters as the one at {home.path}:{line}"
    around = (branch for _, branch in home.branches_at(twin.span.start))
    conditions = [
        branch.body for branch in around if not _RUNTIME_GUARD.fullmatch(branch.condition)
    ]
    always_there = not conditions or (home is source and conditions[-1].holds(function.span))
    yield from _under_if_0(source, function.span, function.name_span, name, message, always_there)


def _under_if_0(
    source: Source, whole: Span, at: Span, name: str, message: str, is_safe: bool = True
) -> Iterator[Outcome]:
    lines = Span(source.line_at(whole.start).start, source.line_at(whole.end - 1).end)
    stands_alone = source.code_of(lines).strip(" \t\r\n;") == source.code_of(whole).strip()
    if not (stands_alone and is_safe and source.text[lines.end - 1] == "\n"):
        yield MERGED_OVERLOAD.at(at, f"{message}; where both are compiled, keep one")
        return
    opening = f"#if 0  // In HIP, the other {name} takes the same types.\n"
    edits = [insertion(lines.start, opening), insertion(lines.end, "#endif\n")]
    yield Change(at, "HIP would define this twice.", edits)
    yield MERGED_OVERLOAD.at(at, f"{message}; check that it suits these callers too")
